// driver_display.h: the connection that the GL driver has in place of the game's, and how the
// errors on it reach the game.
#ifndef RTK_PLAY_X11_DRIVER_DISPLAY_H
#define RTK_PLAY_X11_DRIVER_DISPLAY_H

#include "subject/play/x11/connection.h"

// The start of an XVisualInfo.
typedef struct rtk_x_visual {
    void *visual;
    unsigned long id;
} rtk_x_visual;

// `code` is 0 for none.
typedef struct rtk_x_error {
    uint8_t code, opcode, detail, padding;
    uint32_t id;
} rtk_x_error;

// These four are called outside control. The first returns the driver's Xlib display for the game's
// own, or for its xcb connection if `kind` is 'X'.
void *rtk_x_driver_display(char kind, void *games_own);
void *rtk_x_xcb_of(void *display);
// They go around a real call. With `waits`, the server has dealt with the call once the second
// returns. `display` may be NULL.
void rtk_x_driver_begin(void);
rtk_x_error rtk_x_driver_end(void *display, bool waits);

// Under control: the game has closed its connection, and so the driver's goes too.
void rtk_x_driver_close(rtk_x_connection *it);
// Calls the handler that the game has set with XSetErrorHandler.
void rtk_x_report_error(void *display, rtk_x_error error);
// From XGetVisualInfo, for either side's display. The caller frees it.
rtk_x_visual *rtk_x_visual_on(void *display, unsigned long id);

#endif
