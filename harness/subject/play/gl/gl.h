// gl.h: what a window layer, such as SDL2 or GLX, tells the GL layer of its contexts.
//
// A context is *real* if the window layer has made one on a display. Each call then goes to it, and
// a live play puts its answers on the tape. Any other context has no driver behind it: its answers
// come from the tape, or else are made up from the state that the game has set. If the pictures are
// needed, this layer also draws such a context's calls off screen, which changes no answer.
#ifndef RTK_PLAY_GL_GL_H
#define RTK_PLAY_GL_GL_H

#include "subject/play/device/call.h"

typedef struct rtk_gl_context rtk_gl_context;

// It lasts for the run. `shared` may be NULL.
rtk_gl_context *rtk_gl_context_make(rtk_gl_context *shared, bool is_real);
// The game asked for OpenGL ES, which a version that is made up must then say.
void rtk_gl_context_set_es(rtk_gl_context *context);
// For this thread. NULL for none.
void rtk_gl_make_current(rtk_gl_context *context);
bool rtk_gl_has_current(void);
// The current context draws to this window, which any word but 0 stands for.
void rtk_gl_set_window(long window, int width, int height);
// Whether a context with no driver and no tape says that it has the extension.
bool rtk_gl_claims_extension(const char *name);
// Just before a swap: gives the window's pixels to pixels.h, if they are due.
void rtk_gl_hand_over(rtk_device_call *call, int width, int height);

#endif
