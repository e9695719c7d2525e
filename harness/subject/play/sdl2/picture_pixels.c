// picture_pixels.c: hashes pixels in any of SDL's formats. Drivers pad rows as they like, and SDL's
// blitters leave an unused channel as each processor finds quickest, so neither may count.
#include <string.h>

#include "subject/play/sdl2/picture.h"

#define FOURCC(a, b, c, d) ((uint32_t)(a) | (b) << 8 | (c) << 16 | (uint32_t)(d) << 24)

// The fields of any other format, as SDL_pixels.h packs them.
enum { PACKED_16 = 5, PACKED_32 = 6, XRGB = 1, RGBX = 2, XBGR = 5, BGRX = 6 };

uint64_t rtk_digest_plane(uint64_t earlier, const char *pixels, int pitch, int bytes, int rows) {
    for (long row = 0; row < rows && bytes > 0; row++)
        earlier = rtk_digest(earlier, pixels + row * pitch, (size_t)bytes);
    return earlier;
}

// The bits that mean something, in eight bytes of pixels.
static uint64_t used_bits(uint32_t format) {
    uint32_t type = format >> 24 & 15, order = format >> 20 & 15, bits = format >> 8 & 255;
    if (type != PACKED_16 && type != PACKED_32) return UINT64_MAX;
    uint32_t size = type == PACKED_16 ? 16 : 32;
    uint64_t each_pixel = UINT64_MAX / ((UINT64_C(1) << size) - 1), low = (UINT64_C(1) << bits) - 1;
    if (order == XRGB || order == XBGR) return low * each_pixel;
    return order == RGBX || order == BGRX ? (low << (size - bits)) * each_pixel : UINT64_MAX;
}

static uint64_t digest_masked_row(uint64_t earlier, const char *row, size_t size, uint64_t mask) {
    // A live game pays for this in each frame, and gcc wouldn't vectorise it at -O2.
    typedef uint64_t block __attribute__((vector_size(16), aligned(1), may_alias));
    RTK_APART static block masked[512];
    for (size_t done = 0; done < size; done += sizeof masked) {
        size_t part = size - done < sizeof masked ? size - done : sizeof masked;
        size_t whole = part / sizeof(block), rest = part % sizeof(block);
        const block *blocks = (const block *)(row + done);
        for (size_t i = 0; i < whole; i++) masked[i] = blocks[i] & mask;
        if (rest) {
            memcpy(&masked[whole], &blocks[whole], rest);
            masked[whole] &= mask;
        }
        earlier = rtk_digest(earlier, masked, part);
    }
    return earlier;
}

// The planes of colour follow that of brightness, at half its size each way.
static uint64_t digest_yuv(uint64_t earlier, uint32_t format, const char *pixels, int pitch,
                           int width, int height) {
    int pairs = (width + 1) / 2, half_pitch = (pitch + 1) / 2, rows = (height + 1) / 2;
    bool has_three = format == FOURCC('Y', 'V', '1', '2') || format == FOURCC('I', 'Y', 'U', 'V');
    bool has_two = format == FOURCC('N', 'V', '1', '2') || format == FOURCC('N', 'V', '2', '1');
    if (!has_three && !has_two) return rtk_digest_plane(earlier, pixels, pitch, 4 * pairs, height);
    earlier = rtk_digest_plane(earlier, pixels, pitch, width, height);
    pixels += (long)pitch * height;
    return has_three ? rtk_digest_plane(earlier, pixels, half_pitch, pairs, 2 * rows)
                     : rtk_digest_plane(earlier, pixels, 2 * half_pitch, 2 * pairs, rows);
}

uint64_t rtk_digest_pixels(uint64_t earlier, uint32_t format, const char *pixels, int pitch,
                           int width, int height) {
    if (!pixels || width < 1) return earlier;
    if (format >> 28 != 1) return digest_yuv(earlier, format, pixels, pitch, width, height);
    int bits = (int)(format >> 8 & 255);
    int bytes = bits < 8 ? (width * bits + 7) / 8 : width * (int)(format & 255);
    uint64_t mask = used_bits(format);
    if (mask == UINT64_MAX) return rtk_digest_plane(earlier, pixels, pitch, bytes, height);
    for (long row = 0; row < height; row++)
        earlier = digest_masked_row(earlier, pixels + row * pitch, (size_t)bytes, mask);
    return earlier;
}

static int clamp(long value, int most) {
    return value < 0 ? 0 : value > most ? most : (int)value;
}

rtk_rectangle rtk_area_within(const rtk_rectangle *area, int width, int height) {
    if (!area) return (rtk_rectangle){0, 0, width, height};
    int left = clamp(area->x, width), top = clamp(area->y, height);
    return (rtk_rectangle){left, top, clamp((long)area->x + area->width - left, width - left),
                           clamp((long)area->y + area->height - top, height - top)};
}
