// difference.c: the third panel is the new picture in dim grey, with each changed pixel in magenta.
#include "host/picture/difference.h"

#include <inttypes.h>

#include "host/base/words.h"
#include "host/picture/png.h"

enum { GAP = 8, WHITE = 0xffffff, MAGENTA = 0xff00ff };

#define OUTSIDE UINT32_MAX // No pixel has this colour.

typedef struct changes {
    uint64_t count;
    uint32_t left, top, right, bottom; // The last two are inside the box too.
} changes;

static uint32_t larger(uint32_t a, uint32_t b) {
    return a > b ? a : b;
}

static uint32_t pixel_at(const rtk_image *image, uint32_t x, uint32_t y) {
    return x < image->width && y < image->height ? image->pixels[(size_t)y * image->width + x]
                                                 : OUTSIDE;
}

static uint32_t dimmed(uint32_t pixel) {
    return ((pixel >> 16 & 255) + (pixel >> 8 & 255) + (pixel & 255)) / 9 * 0x010101;
}

static changes mark_changes(const rtk_image *before, const rtk_image *after, rtk_image *marks) {
    changes found = {.left = UINT32_MAX};
    uint32_t *mark = marks->pixels;
    for (uint32_t y = 0; y < marks->height; y++)
        for (uint32_t x = 0; x < marks->width; x++) {
            uint32_t pixel = pixel_at(after, x, y);
            bool is_same = pixel == pixel_at(before, x, y);
            *mark++ = is_same ? dimmed(pixel) : MAGENTA;
            if (is_same) continue;
            if (!found.count++) found.top = y;
            if (x < found.left) found.left = x;
            found.right = larger(found.right, x);
            found.bottom = y;
        }
    return found;
}

static void describe(const rtk_image *before, const rtk_image *after, changes found,
                     rtk_text *out) {
    if (before->width != after->width || before->height != after->height) {
        rtk_text_printf(out, "the window is now %u by %u, not %u by %u", after->width,
                        after->height, before->width, before->height);
    } else if (!found.count) {
        rtk_text_puts(out, "it is drawn in another way, but to the same pixels");
    } else {
        rtk_put_count(out, found.count, "pixel");
        rtk_text_printf(out, " %s, from (%u, %u) to (%u, %u)",
                        found.count == 1 ? "differs" : "differ", found.left, found.top, found.right,
                        found.bottom);
    }
}

bool rtk_difference_show(const rtk_image *before, const rtk_image *after, uint32_t frame,
                         const char *path, rtk_text *out) {
    rtk_image marks =
        rtk_image_make(larger(before->width, after->width), larger(before->height, after->height));
    rtk_text_printf(out, "frame %" PRIu32 ": ", frame);
    describe(before, after, mark_changes(before, after, &marks), out);
    rtk_text_puts(out, "\n");

    rtk_image all = rtk_image_make(3 * marks.width + 2 * GAP, marks.height);
    for (size_t i = 0; i < rtk_image_count(&all); i++) all.pixels[i] = WHITE;
    const rtk_image *panels[] = {before, after, &marks};
    for (uint32_t i = 0; i < 3; i++) rtk_image_paste(&all, panels[i], i * (marks.width + GAP), 0);
    rtk_error error;
    bool ok = rtk_png_save(path, &all, &error);
    if (ok) {
        rtk_text_puts(out, "picture: ");
        rtk_put_printable(out, path);
        rtk_text_puts(out, " (before, after, and their difference)\n");
    } else {
        rtk_put_error(out, &error);
    }
    rtk_image_free(&all);
    rtk_image_free(&marks);
    return ok;
}
