// difference.h: shows two builds' pictures of one frame, and where they differ.
#ifndef RTK_PICTURE_DIFFERENCE_H
#define RTK_PICTURE_DIFFERENCE_H

#include <stdbool.h>

#include "common/base/text.h"
#include "host/model/image.h"

// Writes one PNG with the old picture, the new one and their difference side by side. Appends
// whole lines that tell of the difference and of the file, or of why that couldn't be written.
// Returns whether it was.
bool rtk_difference_show(const rtk_image *before, const rtk_image *after, uint32_t frame,
                         const char *path, rtk_text *out);

#endif
