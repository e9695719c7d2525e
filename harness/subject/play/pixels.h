// pixels.h: takes the pictures that the host wishes for from a platform layer, and sends them.
//
// Most runs want none, and draw nothing. In one that does, a layer really draws. Just before it
// ends a frame with rtk_frames_shown, it copies the window's pixels:
//
//     uint32_t *room = rtk_pixels_room(width, height);
//     if (room) read_back(room); // And rtk_pixels_flip(), if the rows came from the bottom up.
//
// Drawing is slow, and the host may want one frame in thousands. So while no picture is due, a
// layer may leave out drawing that it expects to be painted over. If that proves wrong, it calls
// rtk_pixels_miss, and the host asks again with `draws_all`.
#ifndef RTK_PLAY_PIXELS_H
#define RTK_PLAY_PIXELS_H

#include "subject/run/run.h"

// Whether the host wishes for any picture of this run. Never in a live one.
static inline bool rtk_pixels_are_wanted(void) {
    return rtk_run.request->pictures.every || rtk_run.request->pictures.also;
}

// Whether it wishes for that of the frame under way, or of one soon after.
bool rtk_pixels_are_due(void);
// Where to put what the window is about to show: rows from the top with no padding, and 0x??RRGGBB
// for each pixel. It holds the last picture, if that had this size. NULL if no picture is due.
uint32_t *rtk_pixels_room(int width, int height);
// The same even if none is due, for a window that is shown a part at a time.
uint32_t *rtk_pixels_room_always(int width, int height);
void rtk_pixels_flip(void);
// The window is about to show what some drawing is missing from.
void rtk_pixels_miss(void);

// For frames.c: this frame has ended. Its picture is the last that was shown.
void rtk_pixels_send(uint32_t frame);

#endif
