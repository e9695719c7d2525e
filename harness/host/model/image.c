// image.c: makes, scales and joins images.
#include "host/model/image.h"

#include <assert.h>
#include <string.h>

#include "common/base/alloc.h"

rtk_image rtk_image_make(uint32_t width, uint32_t height) {
    assert(width && height);
    return (rtk_image){width, height, rtk_alloc((size_t)width * height * sizeof(uint32_t))};
}

rtk_image rtk_image_copy(const rtk_image *image) {
    rtk_image copy = rtk_image_make(image->width, image->height);
    rtk_image_paste(&copy, image, 0, 0);
    return copy;
}

// Of the pixels from (left, top) to before (right, bottom), and at least of the first.
static uint32_t mean_of(const rtk_image *image, size_t left, size_t top, size_t right,
                        size_t bottom) {
    size_t width = right > left ? right - left : 1, height = bottom > top ? bottom - top : 1;
    uint64_t sums[3] = {0};
    for (size_t y = top; y < top + height; y++)
        for (size_t x = left; x < left + width; x++)
            for (int i = 0; i < 3; i++)
                sums[i] += image->pixels[y * image->width + x] >> 8 * i & 255;
    uint32_t mean = 0;
    for (int i = 0; i < 3; i++) mean |= (uint32_t)(sums[i] / (width * height)) << 8 * i;
    return mean;
}

rtk_image rtk_image_fit(const rtk_image *image, uint32_t width, uint32_t height) {
    size_t across = image->width, down = image->height;
    if (across * height > down * width)
        height = (uint32_t)(down * width / across);
    else
        width = (uint32_t)(across * height / down);
    rtk_image fitted = rtk_image_make(width ? width : 1, height ? height : 1);
    uint32_t *pixel = fitted.pixels;
    for (size_t y = 0; y < fitted.height; y++)
        for (size_t x = 0; x < fitted.width; x++)
            *pixel++ = mean_of(image, x * across / fitted.width, y * down / fitted.height,
                               (x + 1) * across / fitted.width, (y + 1) * down / fitted.height);
    return fitted;
}

void rtk_image_paste(rtk_image *onto, const rtk_image *part, uint32_t left, uint32_t top) {
    assert(left + part->width <= onto->width && top + part->height <= onto->height);
    for (size_t y = 0; y < part->height; y++)
        memcpy(onto->pixels + (top + y) * onto->width + left, part->pixels + y * part->width,
               part->width * sizeof *part->pixels);
}

void rtk_image_free(rtk_image *image) {
    free(image->pixels);
    *image = (rtk_image){0};
}
