// window.h: the window of --watch: a picture, a bar that shows how far the play is, and the keys.
#ifndef RTK_WATCH_WINDOW_H
#define RTK_WATCH_WINDOW_H

#include "common/base/error.h"
#include "host/model/image.h"

typedef struct rtk_window rtk_window;

typedef enum rtk_control {
    RTK_CONTROL_NONE,
    RTK_CONTROL_CLOSE,
    RTK_CONTROL_PAUSE,
    RTK_CONTROL_STEP,  // By `amount` frames.
    RTK_CONTROL_SKIP,  // By `amount` seconds.
    RTK_CONTROL_SPEED, // Times `amount`.
    RTK_CONTROL_SEEK,  // To the fraction `amount` of the play.
} rtk_control;

// It takes the size of its first picture. NULL on an error.
rtk_window *rtk_window_open(rtk_error *error);
void rtk_window_close(rtk_window *window);
// The next thing that the user has asked for, if any.
rtk_control rtk_window_poll(rtk_window *window, double *amount);
void rtk_window_show(rtk_window *window, const rtk_image *image);
// Draws the window again, if its title or its picture has changed.
void rtk_window_update(rtk_window *window, const char *title, double fraction);

#endif
