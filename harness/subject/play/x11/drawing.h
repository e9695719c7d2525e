// drawing.h: frames and their hashes, for a game that draws through the X server and not with GL.
//
// A frame ends when the game has drawn on a window, and flushes its requests. Its hash covers what
// was drawn there. What is drawn on a pixmap counts once that is copied to a window, so a cursor or
// an icon, which come from the player's theme, never do.
#ifndef RTK_PLAY_X11_DRAWING_H
#define RTK_PLAY_X11_DRAWING_H

#include "subject/play/x11/wire.h"

// For each request, with its answer.
void rtk_x_drawing_follow(const rtk_x_request *request, rtk_bytes answer);
// The game has sent this many bytes at once, and all are served.
void rtk_x_drawing_flushed(rtk_thread *self, size_t size, uintptr_t pc);
// Before that, as it sends again. `size` is that of the first request.
void rtk_x_drawing_resumed(rtk_thread *self, size_t size, uintptr_t pc);
// Changes a real server's reply, so that it offers no way to draw that retake can't see.
void rtk_x_drawing_limit_offer(const rtk_x_request *request, uint8_t *reply);

#endif
