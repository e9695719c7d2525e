// png.c: libpng's simplified calls, which take three bytes for each pixel.
#include "host/picture/png.h"

#include <errno.h>
#include <png.h>
#include <string.h>
#include <unistd.h>

#include "common/base/alloc.h"
#include "host/store/folders.h"

void rtk_png_encode(const rtk_image *image, rtk_text *out) {
    png_image png = {.version = PNG_IMAGE_VERSION,
                     .width = image->width,
                     .height = image->height,
                     .format = PNG_FORMAT_RGB,
                     .flags = PNG_IMAGE_FLAG_FAST};
    size_t count = rtk_image_count(image);
    uint8_t *bytes = rtk_alloc(3 * count);
    for (size_t i = 0; i < count; i++)
        for (size_t c = 0; c < 3; c++)
            bytes[3 * i + c] = (uint8_t)(image->pixels[i] >> (16 - 8 * c));
    png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(png);
    char *encoded = rtk_alloc(size);
    // With room for the largest result, only a lack of memory can fail it.
    if (!png_image_write_to_memory(&png, encoded, &size, 0, bytes, 0, NULL)) abort();
    rtk_text_add(out, encoded, size);
    free(encoded);
    free(bytes);
}

bool rtk_png_save_bytes(const char *path, const char *bytes, size_t size, rtk_error *error) {
    if (!rtk_make_folders_for(path, error)) return false;
    rtk_text draft = {0};
    rtk_text_printf(&draft, "%s.%d.tmp", path, (int)gettid());
    FILE *out = fopen(draft.bytes, "wxe");
    bool ok = out && fwrite(bytes, 1, size, out) == size;
    ok = out && fclose(out) == 0 && ok && rename(draft.bytes, path) == 0;
    if (!ok) {
        rtk_fail(error, path, RTK_NOWHERE, "can't write the picture: %s", strerror(errno));
        rtk_hint(error, "check the folder's permissions and free space");
    }
    if (out && !ok) unlink(draft.bytes);
    rtk_text_free(&draft);
    return ok;
}

bool rtk_png_save(const char *path, const rtk_image *image, rtk_error *error) {
    rtk_text png = {0};
    rtk_png_encode(image, &png);
    bool ok = rtk_png_save_bytes(path, png.bytes, png.size, error);
    rtk_text_free(&png);
    return ok;
}

rtk_image rtk_png_load(const char *path) {
    png_image png = {.version = PNG_IMAGE_VERSION};
    if (!png_image_begin_read_from_file(&png, path)) return (rtk_image){0};
    png.format = PNG_FORMAT_RGB;
    rtk_image image = rtk_image_make(png.width, png.height);
    uint8_t *bytes = rtk_alloc(3 * rtk_image_count(&image));
    if (!png_image_finish_read(&png, NULL, bytes, 0, NULL)) rtk_image_free(&image);
    for (size_t i = 0; i < rtk_image_count(&image); i++)
        image.pixels[i] = (uint32_t)(bytes[3 * i] << 16 | bytes[3 * i + 1] << 8 | bytes[3 * i + 2]);
    free(bytes);
    return image;
}
