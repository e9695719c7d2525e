// surfaces.h: ties GLX's and EGL's contexts and surfaces to GL's own functions, and to frames.
#ifndef RTK_PLAY_X11_SURFACES_H
#define RTK_PLAY_X11_SURFACES_H

#include "subject/play/x11/gl_calls.h"

// What a thread has made current, as the game knows it.
typedef struct rtk_x_current {
    long display, draw, read, context;
} rtk_x_current;

extern _Thread_local rtk_x_current rtk_x_gl_current;

// Each comes after its call has been served, and does nothing if that failed.
void rtk_x_gl_context_made(const rtk_device_call *call, long shared, bool is_es);
void rtk_x_gl_surface_made(const rtk_device_call *call, uint32_t window, int width, int height);
void rtk_x_gl_made_current(rtk_device_call *call, rtk_x_current current);

void rtk_x_gl_find_size(long surface, int *width, int *height);

// Serves a swap, whose second word is the surface. It ends a frame.
void rtk_x_gl_swap(rtk_device_call *call);
// Serves a question about what is current, whose answer is `own`.
void rtk_x_gl_tell_current(rtk_device_call *call, long own);

#endif
