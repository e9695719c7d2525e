// picture.c: keeps a canvas for each handle.
#include "subject/play/sdl2/picture.h"

#include "subject/base/map.h"
#include "subject/base/memory.h"
#include "subject/play/frames.h"

static rtk_map canvases;

// A map has no key 0.
static uint64_t *place_of(long handle) {
    return rtk_map_at(&canvases, (uint64_t)handle | 1);
}

rtk_canvas *rtk_canvas_of(long handle) {
    uint64_t *known = place_of(handle);
    if (!*known) *known = (uintptr_t)rtk_take(sizeof(rtk_canvas));
    return (rtk_canvas *)*known;
}

void rtk_canvas_forget(long handle) {
    rtk_give(rtk_canvas_of(handle), sizeof(rtk_canvas));
    *place_of(handle) = 0;
}

bool rtk_picture_answer(rtk_device_call *call, bool draws) {
    bool always_draws = rtk_device_draws;
    rtk_device_draws |= draws;
    rtk_device_answer(call);
    rtk_device_draws = always_draws;
    return rtk_frames_hash_pictures() && (int)call->result.low == 0;
}
