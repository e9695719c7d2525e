// image.h: the pixels of one picture.
#ifndef RTK_MODEL_IMAGE_H
#define RTK_MODEL_IMAGE_H

#include <stddef.h>
#include <stdint.h>

// Zero is empty.
typedef struct rtk_image {
    uint32_t width, height;
    uint32_t *pixels; // 0x00RRGGBB, in rows from the top with no padding.
} rtk_image;

static inline size_t rtk_image_count(const rtk_image *image) {
    return (size_t)image->width * image->height;
}

// The caller frees each result. The first is black.
rtk_image rtk_image_make(uint32_t width, uint32_t height);
rtk_image rtk_image_copy(const rtk_image *image);
// As large as fits in the box, with its shape kept.
rtk_image rtk_image_fit(const rtk_image *image, uint32_t width, uint32_t height);
// `part` must fit in `onto` at that place.
void rtk_image_paste(rtk_image *onto, const rtk_image *part, uint32_t left, uint32_t top);
void rtk_image_free(rtk_image *image);

#endif
