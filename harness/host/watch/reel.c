// reel.c: packs each picture as runs of one colour. A run is a pixel, with the count of its repeats
// in the unused top byte, so a still is never larger than its picture.
#include "host/watch/reel.h"

#include <string.h>

enum { COUNT_SHIFT = 24, MOST_REPEATS = 255, COLOUR = 0xffffff };

static rtk_still pack(const rtk_frame *frame, const rtk_image *image) {
    size_t count = rtk_image_count(image), used = 0;
    uint32_t *runs = rtk_alloc(count * sizeof *runs);
    for (size_t i = 0; i < count; i++) {
        uint32_t colour = image->pixels[i], repeats = 0;
        for (; repeats < MOST_REPEATS && i + 1 < count && image->pixels[i + 1] == colour; i++)
            repeats++;
        runs[used++] = repeats << COUNT_SHIFT | colour;
    }
    uint32_t *kept = memcpy(rtk_alloc(used * sizeof *runs), runs, used * sizeof *runs);
    free(runs);
    return (rtk_still){frame->frame, image->width, image->height, frame->time_ns, kept, used};
}

rtk_image rtk_still_image(const rtk_still *still) {
    rtk_image image = rtk_image_make(still->width, still->height);
    uint32_t *pixel = image.pixels;
    for (size_t i = 0; i < still->run_count; i++)
        for (uint32_t left = (still->runs[i] >> COUNT_SHIFT) + 1; left > 0; left--)
            *pixel++ = still->runs[i] & COLOUR;
    return image;
}

static size_t size_of(const rtk_still *still) {
    return sizeof *still + still->run_count * sizeof *still->runs;
}

void rtk_reel_add(rtk_reel *reel, const rtk_frame *frame, const rtk_image *image, uint32_t needed) {
    RTK_PUSH(&reel->stills, pack(frame, image));
    rtk_still *stills = reel->stills.items;
    reel->bytes += size_of(&stills[reel->stills.count - 1]);
    size_t dropped = 0;
    while (reel->bytes > RTK_REEL_BUDGET && dropped + 1 < reel->stills.count &&
           stills[dropped].frame < needed) {
        reel->bytes -= size_of(&stills[dropped]);
        free(stills[dropped++].runs);
    }
    reel->stills.count -= dropped;
    if (dropped) memmove(stills, stills + dropped, reel->stills.count * sizeof *stills);
}

const rtk_still *rtk_reel_at(const rtk_reel *reel, uint32_t frame) {
    if (!reel->stills.count) return NULL;
    const rtk_still *it = &reel->stills.items[reel->stills.count - 1];
    while (it > reel->stills.items && it->frame > frame) it--;
    return it;
}

void rtk_reel_clear(rtk_reel *reel) {
    for (size_t i = 0; i < reel->stills.count; i++) free(reel->stills.items[i].runs);
    free(reel->stills.items);
    *reel = (rtk_reel){0};
}
