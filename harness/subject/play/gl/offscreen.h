// offscreen.h: a driver's context that needs no display, to draw what a context that isn't real
// gets.
#ifndef RTK_PLAY_GL_OFFSCREEN_H
#define RTK_PLAY_GL_OFFSCREEN_H

#include "subject/play/gl/context.h"

// Sets the current context's `offscreen`, unless this machine has no such driver.
void rtk_gl_offscreen_start(const rtk_device_call *call, rtk_gl_context *context);
// Makes it this thread's, with a surface that is as large as its window. NULL for none.
void rtk_gl_offscreen_bind(const rtk_gl_context *context);
// Outside control: one of the driver's functions, or NULL.
void *rtk_gl_offscreen_find(const char *name);

#endif
