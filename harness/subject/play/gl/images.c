// images.c: finds an image's rows in memory, to hash those that a game gives GL and to record those
// that it reads back. The padding between them is neither read nor written.
#include <string.h>

#include "subject/base/format.h"
#include "subject/base/memory.h"
#include "subject/play/gl/call.h"

typedef struct image {
    size_t offset, row_size, row_stride, layer_stride, rows, layers;
} image;

size_t rtk_gl_type_size(uint32_t type) {
    switch (type) {
    case GL_BYTE:
    case GL_UNSIGNED_BYTE: return 1;
    case GL_SHORT:
    case GL_UNSIGNED_SHORT:
    case GL_HALF_FLOAT:
    case GL_HALF_FLOAT_OES: return 2;
    case GL_INT:
    case GL_UNSIGNED_INT:
    case GL_FLOAT:
    case GL_FIXED: return 4;
    case GL_DOUBLE: return 8;
    default: return 0;
    }
}

static size_t components_of(long format) {
    switch (format) {
    case GL_RGBA:
    case GL_BGRA:
    case GL_RGBA_INTEGER:
    case GL_BGRA_INTEGER:
    case GL_ABGR_EXT:
    case GL_SRGB_ALPHA: return 4;
    case GL_RGB:
    case GL_BGR:
    case GL_RGB_INTEGER:
    case GL_BGR_INTEGER:
    case GL_SRGB: return 3;
    case GL_RG:
    case GL_RG_INTEGER:
    case GL_LUMINANCE_ALPHA: return 2;
    default: return 1;
    }
}

static size_t pixel_bits(long format, long type) {
    switch (type) {
    case GL_BITMAP: return 1;
    case GL_UNSIGNED_BYTE_3_3_2:
    case GL_UNSIGNED_BYTE_2_3_3_REV: return 8;
    case GL_UNSIGNED_SHORT_5_6_5:
    case GL_UNSIGNED_SHORT_5_6_5_REV:
    case GL_UNSIGNED_SHORT_4_4_4_4:
    case GL_UNSIGNED_SHORT_4_4_4_4_REV:
    case GL_UNSIGNED_SHORT_5_5_5_1:
    case GL_UNSIGNED_SHORT_1_5_5_5_REV: return 16;
    case GL_UNSIGNED_INT_8_8_8_8:
    case GL_UNSIGNED_INT_8_8_8_8_REV:
    case GL_UNSIGNED_INT_10_10_10_2:
    case GL_UNSIGNED_INT_2_10_10_10_REV:
    case GL_UNSIGNED_INT_24_8:
    case GL_UNSIGNED_INT_5_9_9_9_REV:
    case GL_UNSIGNED_INT_10F_11F_11F_REV: return 32;
    case GL_FLOAT_32_UNSIGNED_INT_24_8_REV: return 64;
    default: return 8 * components_of(format) * rtk_gl_type_size((uint32_t)type);
    }
}

// `size` has a depth of 0 for a function that takes no layers.
static image lay_out(const rtk_gl_call *it, bool is_packed, const long size[3]) {
    if (size[0] <= 0 || size[1] <= 0 || size[2] < 0) return (image){0};
#define SETTING(name) \
    (size_t) rtk_gl_get(it->context, is_packed ? GL_PACK_##name : GL_UNPACK_##name, 0)
    size_t bits = pixel_bits(rtk_gl_argument(it, 'm', 0), rtk_gl_argument(it, 't', GL_BITMAP));
    size_t length = SETTING(ROW_LENGTH), height = SETTING(IMAGE_HEIGHT),
           alignment = SETTING(ALIGNMENT);
    size_t skipped_bits = SETTING(SKIP_PIXELS) * bits;
    image out = {.row_size = (skipped_bits % 8 + (size_t)size[0] * bits + 7) / 8,
                 .rows = (size_t)size[1],
                 .layers = size[2] ? (size_t)size[2] : 1};
    out.row_stride =
        (((length ? length : (size_t)size[0]) * bits + 7) / 8 + alignment - 1) & -alignment;
    out.layer_stride = out.row_stride * (height ? height : out.rows);
    out.offset = skipped_bits / 8 + SETTING(SKIP_ROWS) * out.row_stride +
                 (size[2] ? SETTING(SKIP_IMAGES) * out.layer_stride : 0);
#undef SETTING
    return out;
}

static image lay_out_call(const rtk_gl_call *it, bool is_packed) {
    long depth = rtk_gl_argument(it, 'k', 0);
    if (!depth && rtk_gl_place_of(it->plan, 'k') >= 0) return (image){0};
    return lay_out(it, is_packed,
                   (long[]){rtk_gl_argument(it, 'w', 0), rtk_gl_argument(it, 'h', 1), depth});
}

// Rows are counted through all the layers.
static size_t row_offset(const image *it, size_t row) {
    return it->offset + row / it->rows * it->layer_stride + row % it->rows * it->row_stride;
}

// The pointer is an offset if a buffer is bound.
static const uint8_t *unpacked(const rtk_gl_call *it, long pointer, size_t size) {
    rtk_gl_object *buffer = rtk_gl_bound_buffer(it->context, GL_PIXEL_UNPACK_BUFFER);
    return buffer ? rtk_gl_buffer_read(buffer, (size_t)pointer, size) : (const uint8_t *)pointer;
}

void rtk_gl_hash_image(const rtk_gl_call *it, int index) {
    long pointer = it->args[index];
    if (it->plan->parameters[index].letter == 'c') {
        size_t size = rtk_gl_length_of(it, index);
        rtk_gl_hash_bytes(unpacked(it, pointer, size), size);
        return;
    }
    if (strncmp(it->plan->name, "glClear", strlen("glClear")) == 0) { // It takes one pixel.
        size_t bits = pixel_bits(rtk_gl_argument(it, 'm', 0), rtk_gl_argument(it, 't', 0));
        rtk_gl_hash_bytes((const void *)pointer, bits / 8);
        return;
    }
    image layout = lay_out_call(it, false);
    size_t rows = layout.rows * layout.layers;
    const uint8_t *pixels =
        rows ? unpacked(it, pointer, row_offset(&layout, rows - 1) + layout.row_size) : NULL;
    for (size_t row = 0; pixels && row < rows; row++)
        rtk_gl_hash_bytes(pixels + row_offset(&layout, row), layout.row_size);
}

static void draw_bitmap(rtk_gl_call *it) {
    rtk_gl_command(it);
    rtk_gl_hash_image(it, it->plan->count - 1);
}

// A proxy target has no texture, and all of them share that of name 0.
static int *size_of_texture(const rtk_gl_call *it) {
    uint32_t name = (uint32_t)it->args[0];
    if (!rtk_gl_is_direct(it, 'T')) {
        uint32_t binding = rtk_gl_binding_of(name);
        name = binding == name ? 0
                               : (uint32_t)rtk_gl_get(it->context, binding,
                                                      rtk_gl_part_of(it->context, binding));
    }
    return rtk_gl_object_of(it->context, 'T', name)->texture_size;
}

// With the variant, the function makes all levels at once.
static void define_texture(rtk_gl_call *it) {
    rtk_gl_command(it);
    if (!it->variant && it->args[1] != 0) return;
    int *size = size_of_texture(it);
    for (int i = 0; i < 3; i++) size[i] = (int)rtk_gl_argument(it, "whk"[i], i == 1);
}

static long size_at_level(const rtk_gl_call *it, int axis) {
    long size = size_of_texture(it)[axis], level = it->args[1];
    if (axis == 2 && it->args[0] == GL_TEXTURE_2D_ARRAY) return size;
    return !size || level < 0 || level > 30 ? 0 : size >> level ? size >> level : 1;
}

static void guess_level(const rtk_gl_call *it, rtk_gl_guess *out) {
    long name = it->args[2];
    if (name == GL_TEXTURE_INTERNAL_FORMAT) out->values[0] = GL_RGBA8;
    if (name != GL_TEXTURE_WIDTH && name != GL_TEXTURE_HEIGHT && name != GL_TEXTURE_DEPTH) return;
    out->kind = RTK_GL_TRACKED;
    out->values[0] = (double)size_at_level(it, name == GL_TEXTURE_WIDTH    ? 0
                                               : name == GL_TEXTURE_HEIGHT ? 1
                                                                           : 2);
    if (name == GL_TEXTURE_DEPTH && !out->values[0]) out->values[0] = 1;
}

static void record_rows(rtk_source *source, const uint8_t *pixels, const image *layout) {
    size_t rows = layout->rows * layout->layers, size = rows * layout->row_size;
    uint8_t *joined = rtk_take(size + 1);
    for (size_t row = 0; row < rows; row++)
        memcpy(joined + row * layout->row_size, pixels + row_offset(layout, row), layout->row_size);
    rtk_tape_note(source, joined, size);
    rtk_give(joined, size + 1);
}

static void read_back(rtk_gl_call *it, image layout) {
    uint8_t *pixels = (uint8_t *)it->args[it->plan->count - 1];
    size_t rows = layout.rows * layout.layers;
    if (rtk_gl_bound_buffer(it->context, GL_PIXEL_PACK_BUFFER) || !rows || !pixels) {
        rtk_gl_command(it);
        return;
    }
    char name[RTK_MAX_NAME];
    rtk_format(name, sizeof name, "%s %lx %lx %lu %lu", it->plan->name, rtk_gl_argument(it, 'm', 0),
               rtk_gl_argument(it, 't', 0), layout.row_size, rows);
    rtk_source *source = rtk_source_named(name);
    rtk_tape_turn(source);
    const rtk_tape_entry *entry = rtk_tape_state(source);
    if (entry && entry->size == rows * layout.row_size) {
        const uint8_t *joined = rtk_entry_bytes(entry);
        for (size_t row = 0; row < rows; row++)
            memcpy(pixels + row_offset(&layout, row), joined + row * layout.row_size,
                   layout.row_size);
        return;
    }
    rtk_gl_require_driver(it);
    rtk_gl_invoke(it);
    if (rtk_run.is_live) record_rows(source, pixels, &layout);
}

static void read_pixels(rtk_gl_call *it) {
    read_back(it, lay_out_call(it, true));
}

static void read_texture(rtk_gl_call *it) {
    long size[3];
    for (int i = 0; i < 3; i++) size[i] = size_at_level(it, i);
    image layout = lay_out(it, true, size);
    if (!layout.rows) rtk_refuse_call(it->plan->name, "retake doesn't know that texture's size");
    size_t needed = row_offset(&layout, layout.rows * layout.layers - 1) + layout.row_size;
    read_back(it, needed <= (size_t)rtk_gl_argument(it, 'z', INT64_MAX) ? layout : (image){0});
}

const rtk_gl_handler rtk_gl_image_handlers[] = {
    {"glTexImage1D glTexImage2D glTexImage3D glCompressedTexImage1D glCompressedTexImage2D "
     "glCompressedTexImage3D glCopyTexImage1D glCopyTexImage2D",
     .serve = define_texture},
    {"glTexStorage1D glTexStorage2D glTexStorage3D glTextureStorage1D glTextureStorage2D "
     "glTextureStorage3D",
     define_texture, .variant = true},
    {"glBitmap", .serve = draw_bitmap},
    {"glGetTexLevelParameteriv glGetTexLevelParameterfv glGetTextureLevelParameteriv",
     .guess = guess_level},
    {"glReadPixels glReadnPixels glGetTextureSubImage", .serve = read_pixels},
    {"glGetTexImage glGetnTexImage glGetTextureImage", .serve = read_texture},
    {0},
};
