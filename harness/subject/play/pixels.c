// pixels.c: keeps the last picture that was shown, and sends it in parts as a wanted frame ends.
#include "subject/play/pixels.h"

#include <stdlib.h>
#include <string.h>

#include "subject/base/system.h"
#include "subject/play/frames.h"

// Drawing resumes this many frames before a wanted one, which may show what those drew.
enum { LEAD = 2 };

static struct {
    uint32_t *pixels;
    uint32_t width, height;
    bool is_missed;
} shown;

static bool is_wanted(uint64_t frame) {
    const rtk_picture_wish *wish = &rtk_run.request->pictures;
    return frame == wish->also || (wish->every && frame >= wish->first && frame <= wish->last &&
                                   (frame - wish->first) % wish->every == 0);
}

bool rtk_pixels_are_due(void) {
    if (!rtk_pixels_are_wanted()) return false;
    uint64_t frame = rtk_frames_under_way();
    for (uint64_t soon = frame; soon <= frame + LEAD; soon++)
        if (is_wanted(soon)) return true;
    return rtk_run.request->pictures.draws_all;
}

static size_t shown_size(void) {
    return (size_t)shown.width * shown.height * sizeof *shown.pixels;
}

// The memory comes from outside control, as a driver's does. So it moves none of the run's
// addresses, and doesn't count toward --max-memory.
static void resize(uint32_t width, uint32_t height) {
    rtk_thread *self = rtk_leave_control();
    free(shown.pixels);
    shown.width = width;
    shown.height = height;
    shown.pixels = calloc(1, shown_size());
    rtk_self = self;
}

uint32_t *rtk_pixels_room(int width, int height) {
    shown.is_missed = !rtk_pixels_are_due();
    return shown.is_missed ? NULL : rtk_pixels_room_always(width, height);
}

uint32_t *rtk_pixels_room_always(int width, int height) {
    shown.is_missed = false;
    if (width < 1 || height < 1 || width > RTK_LONGEST_SIDE || height > RTK_LONGEST_SIDE)
        return NULL;
    if ((uint32_t)width != shown.width || (uint32_t)height != shown.height)
        resize((uint32_t)width, (uint32_t)height);
    return shown.pixels;
}

void rtk_pixels_flip(void) {
    for (size_t y = 0; shown.pixels && y < shown.height / 2; y++) {
        uint32_t *upper = shown.pixels + y * shown.width;
        uint32_t *lower = shown.pixels + (shown.height - 1 - y) * shown.width;
        for (size_t x = 0; x < shown.width; x++) {
            uint32_t pixel = upper[x];
            upper[x] = lower[x];
            lower[x] = pixel;
        }
    }
}

void rtk_pixels_miss(void) {
    shown.is_missed = true;
}

void rtk_pixels_send(uint32_t frame) {
    if (!is_wanted(frame)) return;
    RTK_APART static rtk_pixels_record record; // Too large for a small stack.
    const size_t head = offsetof(rtk_pixels_record, pixels);
    record.frame = frame;
    record.width = shown.is_missed ? 0 : shown.width;
    record.height = shown.height;
    if (shown.is_missed) return rtk_run_send(RTK_RECORD_PIXELS, &record, head);
    for (size_t done = 0, size = shown.pixels ? shown_size() : 0; done < size;) {
        size_t part = size - done < sizeof record.pixels ? size - done : sizeof record.pixels;
        memcpy(record.pixels, (const char *)shown.pixels + done, part);
        rtk_run_send(RTK_RECORD_PIXELS, &record, head + part);
        done += part;
    }
}
