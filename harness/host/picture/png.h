// png.h: images as PNG, in memory and in files.
#ifndef RTK_PICTURE_PNG_H
#define RTK_PICTURE_PNG_H

#include "common/base/error.h"
#include "common/base/text.h"
#include "host/model/image.h"

// Appends the file's bytes.
void rtk_png_encode(const rtk_image *image, rtk_text *out);
// Both write the file whole or not at all, and make its folders.
bool rtk_png_save_bytes(const char *path, const char *bytes, size_t size, rtk_error *error);
bool rtk_png_save(const char *path, const rtk_image *image, rtk_error *error);
// Empty if the file can't be read. The caller frees the result.
rtk_image rtk_png_load(const char *path);

#endif
