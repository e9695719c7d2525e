// headless.h: the display of a run that is no play. It has one screen and no player, and it is the
// same in every run, so a search needs no X server and opens no real window.
//
// It answers what platform layers and simple games ask, and sends the events that their own
// requests cause. Any other question makes the run inconclusive.
#ifndef RTK_PLAY_X11_HEADLESS_H
#define RTK_PLAY_X11_HEADLESS_H

#include "subject/play/x11/connection.h"

// The IDs of the server's own objects, and the screen's size.
enum { RTK_X_COLORMAP = 0x20, RTK_X_VISUAL, RTK_X_VISUAL_WITH_ALPHA, RTK_X_ROOT = 0x100 };
enum { RTK_X_SCREEN_WIDTH = 1920, RTK_X_SCREEN_HEIGHT = 1080 };

// Starts the answer to the request at hand: zeros, but for its type and its length.
uint8_t *rtk_x_reply(size_t size);

static inline void rtk_x_set_16(uint8_t *bytes, size_t offset, unsigned value) {
    memcpy(bytes + offset, &(uint16_t){(uint16_t)value}, sizeof(uint16_t));
}

static inline void rtk_x_set_32(uint8_t *bytes, size_t offset, uint32_t value) {
    memcpy(bytes + offset, &value, sizeof value);
}

// Each is false if the request is none of its own. The second takes XKEYBOARD's with `is_xkb`.
bool rtk_x_serve_windows(rtk_x_connection *from, const rtk_x_request *request);
bool rtk_x_serve_keyboard(const rtk_x_request *request, bool is_xkb);
bool rtk_x_serve_properties(const rtk_x_request *request);

// Sends an event to whoever made the window, if they have selected any of `mask`, or if that is 0.
void rtk_x_tell_window(uint32_t window, uint32_t mask, const uint8_t event[RTK_X_PACKET]);
// The server's time.
uint32_t rtk_x_time_ms(void);

#endif
