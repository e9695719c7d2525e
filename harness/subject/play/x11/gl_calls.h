// gl_calls.h: what GLX and EGL share. Each call is a question, whose answer is on the tape.
//
// While someone plays, the call is made outside control, on a second connection that only
// the driver uses. IDs hold for the whole server, so the driver can draw on the game's windows. The
// game holds handles in place of the driver's contexts, surfaces and configurations.
//
// A signature has a letter for the result, and then one for each parameter.
//
// Result: v none; i a number; b one that is true, and z one that is 0, if the play never asked;
//         s a text; x one that may list extensions; C a new context; S a new surface; W a new
//         drawable of GLX's; E a display of EGL's; L a list of configurations; V an XVisualInfo;
//         F something that SDL2 has made current.
// Others: . passed on; i a number; k one that says what is asked; o a number that is filled;
//         D an Xlib display; X an xcb connection; V an XVisualInfo; f a configuration; l a list of
//         those that is filled; h any other handle, or a window; p a pointer to a window;
//         A, B and P pairs of attributes, as GLX, EGL and EGL 1.5 have them; U glXChooseVisual's.
#ifndef RTK_PLAY_X11_GL_CALLS_H
#define RTK_PLAY_X11_GL_CALLS_H

#include "subject/play/device/library.h"
#include "subject/play/x11/driver_display.h"

// What a handle stands for.
typedef struct rtk_x_gl_object {
    long real;
    uint32_t number; // Among those of the run.
    long connection; // Of an EGL display: the game's own, as `kind` says.
    char kind;       // 'D' or 'X'.
    struct rtk_gl_context *context;
    uint32_t window;   // Of a surface.
    int width, height; // Of one that has no window.
} rtk_x_gl_object;

// NULL for a word that is no handle.
rtk_x_gl_object *rtk_x_gl_object_of(long handle);

static inline bool rtk_x_gl_is_real(void) {
    return rtk_run.is_live;
}

// On the tape, its text or the indices of its configurations follow it.
typedef struct rtk_x_gl_answer {
    int32_t result, filled[2];
    rtk_x_error error;
} rtk_x_gl_answer;

// Adds the answer that a run with no play gets. `configuration` is the index of the second word's.
void rtk_x_gl_make_up(const rtk_device_call *call, const char *signature, uint32_t configuration,
                      rtk_x_queue *out);

// Serves a call by its function's signature, or by another.
void rtk_x_gl_serve(rtk_device_call *call);
void rtk_x_gl_serve_as(rtk_device_call *call, const char *signature);
// Serves glXGetFBConfigAttrib or eglGetConfigAttrib. A layer asks a dozen of each of 800
// configurations, so the tape has one entry for all of these attributes of one.
void rtk_x_gl_describe(rtk_device_call *call, const int *attributes, size_t count, int success);
// Serves a GetProcAddress.
void rtk_x_gl_find_function(rtk_device_call *call);

// Sends what the game's connection holds, as a driver that shared it would.
void rtk_x_gl_flush(char kind, long connection);

// The value in a list of pairs of ints, which ends at `end`.
int rtk_x_gl_attribute(const int *list, int end, int name, int otherwise);

#endif
