// drawing.c: follows the requests that draw: the core's, and those of MIT-SHM, RENDER,
// DOUBLE-BUFFER and Present. A hash has an object's digest in place of its ID, and no padding.
#include "subject/play/x11/drawing.h"

#include "subject/base/digest.h"
#include "subject/base/system.h"
#include "subject/play/frames.h"
#include "subject/play/x11/canvas.h"
#include "subject/play/x11/segments.h"

enum {
    FOREGROUND = 1 << 2,
    IDS_IN_A_GC = 1 << 10 | 1 << 11 | 1 << 14 | 1 << 19, // Tile, stipple, font and clip mask.
    Z_PIXMAP = 2,
    XLIB_BUFFER = 16384,
    NEARLY_FULL = XLIB_BUFFER - 1024,
    LONGEST_PLAIN_REQUEST = 65535 * 4,
};

typedef struct stroke {
    const rtk_x_request *request;
    uint64_t digest;
} stroke;

typedef void follower(stroke *it);

static struct {
    follower *extensions[256];
    uint32_t window;                   // The latest that was drawn on in this frame.
    enum { OTHER, SHAPE, STRIP } last; // What the latest request was.
    size_t doubtful_size;              // Of the latest flush, if that may have ended a frame.
} drawing;

static void add(stroke *it, rtk_bytes part) {
    if (rtk_frames_hash_pictures()) it->digest = rtk_digest(it->digest, part.bytes, part.size);
}

static void add_part(stroke *it, size_t offset, size_t size) {
    add(it, rtk_x_part(it->request, offset, size));
}

static void add_detail(stroke *it) {
    add(it, (rtk_bytes){&it->request->detail, 1});
}

static rtk_x_object *object_at(const stroke *it, size_t offset) {
    rtk_x_object *object = rtk_x_object_of(rtk_x_word(it->request, offset));
    return object && object->behind ? rtk_x_object_of(object->behind) : object;
}

static void add_object(stroke *it, size_t offset) {
    const rtk_x_object *object = object_at(it, offset);
    if (object) add(it, (rtk_bytes){&object->digest, sizeof object->digest});
    if (object && object->shared.bytes) add(it, object->shared);
}

static void draw_on_id(const stroke *it, uint32_t id) {
    rtk_x_object *target = rtk_x_object_of(id);
    if (target && target->behind) target = rtk_x_object_of(id = target->behind);
    if (!target) return;
    if (!target->is_window) {
        target->digest = rtk_digest(target->digest, &it->digest, sizeof it->digest);
        return;
    }
    if (rtk_frames_hash_pictures()) rtk_frames_add_picture(&it->digest, sizeof it->digest);
    drawing.window = id;
}

static void draw_on(const stroke *it, size_t offset) {
    draw_on_id(it, rtk_x_word(it->request, offset));
}

static rtk_x_object *make_pixmap(const rtk_x_request *request) {
    rtk_x_object *pixmap = rtk_x_object_make(rtk_x_word(request, 4));
    pixmap->width = rtk_x_half(request, 12);
    pixmap->height = rtk_x_half(request, 14);
    return pixmap;
}

static void set_values(stroke *it, size_t offset) {
    uint32_t mask = rtk_x_word(it->request, offset);
    rtk_x_object *context = object_at(it, 4);
    if (context) rtk_x_listed_value(it->request, offset, FOREGROUND, &context->colour);
    add_part(it, offset, 4);
    for (; mask; mask &= mask - 1) {
        offset += 4;
        if (mask & -mask & IDS_IN_A_GC)
            add_object(it, offset);
        else
            add_part(it, offset, 4);
    }
    draw_on(it, 4);
}

// Each item is a length, a shift and that many characters, or else 255 and a font.
static void add_text_items(stroke *it, size_t width) {
    for (size_t at = 16; at + 2 < it->request->size;) {
        const uint8_t *item = it->request->bytes + at;
        if (item[0] == UINT8_MAX) {
            uint32_t font = __builtin_bswap32(rtk_x_word(it->request, at + 1));
            const rtk_x_object *object = rtk_x_object_of(font);
            if (object) add(it, (rtk_bytes){&object->digest, sizeof object->digest});
            at += 5;
            continue;
        }
        if (!item[0] && at + 4 > it->request->size) return; // The padding.
        add_part(it, at, 2 + item[0] * width);
        at += 2 + item[0] * width;
    }
}

static size_t bytes_in_a_pixel(uint8_t depth) {
    return depth > 16 ? 4 : depth > 8 ? 2 : 1;
}

// Xlib cuts a large image into strips, each as high as fits in one request.
static void put_image(stroke *it) {
    const rtk_x_request *request = it->request;
    add_detail(it);
    add_object(it, 8);
    add_part(it, 12, 10);
    uint16_t width = rtk_x_half(request, 12), height = rtk_x_half(request, 14);
    uint8_t depth = (uint8_t)(rtk_x_half(request, 20) >> 8);
    rtk_bytes data = rtk_x_part(request, 24, SIZE_MAX);
    size_t pitch = height ? data.size / height : 0;
    size_t used = request->detail == Z_PIXMAP && depth > 1 ? width * bytes_in_a_pixel(depth)
                  : depth == 1                             ? width / 8
                                                           : pitch;
    if (used >= pitch) add(it, data);
    for (size_t row = 0; used < pitch && row < height; row++) add_part(it, 24 + row * pitch, used);
    draw_on(it, 4);

    rtk_x_object *target = object_at(it, 4);
    int16_t x = (int16_t)rtk_x_half(request, 16), y = (int16_t)rtk_x_half(request, 18);
    if (request->detail == Z_PIXMAP && depth > 16 && used <= pitch)
        rtk_x_canvas_put(target, (rtk_x_area){x, y, width, height}, data.bytes, pitch);
    bool is_full =
        request->size <= LONGEST_PLAIN_REQUEST && request->size + pitch > LONGEST_PLAIN_REQUEST;
    drawing.last = is_full && target && y + height < target->height ? STRIP : OTHER;
}

static void copy_area(stroke *it) {
    const rtk_x_request *request = it->request;
    add_object(it, 4);
    add_object(it, 12);
    add_part(it, 16, SIZE_MAX);
    draw_on(it, 8);
    const rtk_x_object *target = object_at(it, 8);
    if (target && rtk_x_half(request, 26) >= target->height) drawing.last = OTHER; // A back buffer.
    if (request->opcode == RTK_X_COPY_AREA)
        rtk_x_canvas_copy(object_at(it, 8), rtk_x_area_at(request, 20), object_at(it, 4),
                          (int16_t)rtk_x_half(request, 16), (int16_t)rtk_x_half(request, 18));
}

static void draw_shape(stroke *it) {
    const rtk_x_request *request = it->request;
    uint8_t opcode = request->opcode;
    add_object(it, 8);
    if (opcode <= RTK_X_POLY_LINE) add_detail(it);
    if (opcode == RTK_X_FILL_POLY) add_part(it, 12, 2);
    if (opcode < RTK_X_PUT_IMAGE) add_part(it, opcode == RTK_X_FILL_POLY ? 16 : 12, SIZE_MAX);
    if (opcode > RTK_X_PUT_IMAGE) add_part(it, 12, 4);
    if (opcode == RTK_X_POLY_TEXT_8 || opcode == RTK_X_POLY_TEXT_16)
        add_text_items(it, opcode == RTK_X_POLY_TEXT_8 ? 1 : 2);
    if (opcode >= RTK_X_IMAGE_TEXT_8)
        add_part(it, 16, (size_t)request->detail << (opcode - RTK_X_IMAGE_TEXT_8));
    draw_on(it, 4);
    const rtk_x_object *context = object_at(it, 8);
    if (context) rtk_x_canvas_draw(object_at(it, 4), request, context->colour);
}

static void follow_core(stroke *it) {
    const rtk_x_request *request = it->request;
    uint32_t id = rtk_x_word(request, 4);
    switch (request->opcode) {
    case RTK_X_OPEN_FONT:
        add_part(it, 12, rtk_x_half(request, 8));
        rtk_x_object_make(id)->digest = it->digest;
        break;
    case RTK_X_CREATE_PIXMAP: make_pixmap(request); break;
    case RTK_X_FREE_PIXMAP: // A picture may outlive its pixmap's ID, so only the pixels go.
        rtk_x_canvas_free(rtk_x_object_of(id));
        break;
    case RTK_X_FREE_GC: rtk_x_object_free(id); break;
    case RTK_X_CREATE_GC:
        rtk_x_object_make(id);
        set_values(it, 12);
        break;
    case RTK_X_CHANGE_GC: set_values(it, 8); break;
    case RTK_X_COPY_GC:
        add_object(it, 4);
        add_part(it, 12, 4);
        draw_on(it, 8);
        break;
    case RTK_X_SET_DASHES:
    case RTK_X_SET_CLIP_RECTANGLES:
        add_part(it, 8,
                 request->opcode == RTK_X_SET_DASHES ? 4u + rtk_x_half(request, 10) : SIZE_MAX);
        draw_on(it, 4);
        break;
    case RTK_X_CLEAR_AREA: {
        rtk_x_object *window = rtk_x_object_of(id);
        if (!window || !window->was_shown) break;
        add(it, (rtk_bytes){&window->colour, sizeof window->colour});
        add_part(it, 8, 8);
        // A GL game's layer may clear its window too, so that alone makes no frame.
        if (rtk_frames_hash_pictures()) rtk_frames_add_picture(&it->digest, sizeof it->digest);
        rtk_x_canvas_clear(window, rtk_x_area_at(request, 8));
        break;
    }
    case RTK_X_COPY_AREA:
    case RTK_X_COPY_PLANE: copy_area(it); break;
    case RTK_X_PUT_IMAGE: put_image(it); break;
    case RTK_X_GET_IMAGE: break;
    default:
        if (request->opcode >= RTK_X_POLY_POINT && request->opcode <= RTK_X_IMAGE_TEXT_16)
            draw_shape(it);
    }
}

static void attach_segment(const rtk_x_request *request) {
    rtk_x_object *segment = rtk_x_object_make(rtk_x_word(request, 4));
    segment->shared = rtk_x_segment_attach((int)rtk_x_word(request, 8));
}

// Empty unless the segment holds all of it.
static rtk_bytes part_of_segment(const stroke *it, size_t at, size_t skipped, size_t size) {
    const rtk_x_object *segment = object_at(it, at);
    size_t offset = rtk_x_word(it->request, at + 4) + skipped;
    if (!segment || offset + size > segment->shared.size) return (rtk_bytes){0};
    return (rtk_bytes){(const char *)segment->shared.bytes + offset, size};
}

static void put_shared_image(stroke *it) {
    const rtk_x_request *request = it->request;
    uint8_t depth = (uint8_t)rtk_x_half(request, 28);
    rtk_x_area from = rtk_x_area_at(request, 16);
    size_t size = bytes_in_a_pixel(depth), pitch = (rtk_x_half(request, 12) * size + 3) / 4 * 4;
    if (from.x < 0 || from.y < 0 || !from.height) return;
    rtk_bytes data = part_of_segment(it, 32, (size_t)from.y * pitch + (size_t)from.x * size,
                                     (size_t)(from.height - 1) * pitch + (size_t)from.width * size);
    add_object(it, 8);
    add_part(it, 20, 10);
    for (size_t row = 0; data.bytes && row < (size_t)from.height; row++)
        add(it, (rtk_bytes){(const char *)data.bytes + row * pitch, (size_t)from.width * size});
    draw_on(it, 4);
    rtk_x_area to = {(int16_t)rtk_x_half(request, 24), (int16_t)rtk_x_half(request, 26), from.width,
                     from.height};
    if (data.bytes && depth > 16) rtk_x_canvas_put(object_at(it, 4), to, data.bytes, pitch);
}

static void follow_shared_memory(stroke *it) {
    enum { ATTACH = 1, DETACH, PUT_IMAGE, GET_IMAGE, CREATE_PIXMAP };
    const rtk_x_request *request = it->request;
    rtk_x_object *segment = object_at(it, 4);
    if (request->detail == ATTACH) attach_segment(request);
    // A pixmap keeps its segment attached, and marks that by a width.
    if (request->detail == DETACH && segment && segment->shared.bytes && !segment->width) {
        const void *memory = segment->shared.bytes;
        if (!rtk_x_segment_release(memory)) RTK_SYSCALL(SYS_shmdt, memory);
        rtk_x_object_free(rtk_x_word(request, 4));
    }
    if (request->detail == PUT_IMAGE) put_shared_image(it);
    if (request->detail == GET_IMAGE && rtk_run.is_play)
        rtk_run_give_up("the game reads the screen with XShmGetImage, which retake can't record");
    if (request->detail == CREATE_PIXMAP && (segment = object_at(it, 20))) {
        segment->width = 1;
        rtk_x_object *pixmap = make_pixmap(request);
        size_t size = bytes_in_a_pixel((uint8_t)rtk_x_half(request, 16));
        pixmap->shared = part_of_segment(it, 20, 0, size * pixmap->width * pixmap->height);
    }
}

// Each item is a count, 3 bytes of padding, a shift and that many glyphs, or else 255 and a set.
static void add_glyph_items(stroke *it, size_t width) {
    for (size_t at = 28; at + 8 < it->request->size;) {
        size_t count = it->request->bytes[at];
        if (count == UINT8_MAX) add_object(it, at + 8);
        if (count != UINT8_MAX) add_part(it, at + 4, 4 + count * width);
        at += 8 + (count == UINT8_MAX ? 4 : (count * width + 3) / 4 * 4);
    }
}

static void follow_render(stroke *it) {
    enum { CREATE_PICTURE = 4, FREE_PICTURE = 7, COMPOSITE, TRAPEZOIDS = 10, TRIANGLE_FAN = 13 };
    enum { CREATE_GLYPH_SET = 17, ADD_GLYPHS = 20, GLYPHS_8 = 23, GLYPHS_32 = 25, RECTANGLES };
    enum { SET_TRANSFORM = 28, SOLID_FILL = 33, CONICAL_GRADIENT = 36 };
    const rtk_x_request *request = it->request;
    uint8_t kind = request->detail;
    uint32_t id = rtk_x_word(request, 4);
    bool is_source = kind >= SOLID_FILL && kind <= CONICAL_GRADIENT;
    bool has_glyphs = kind >= GLYPHS_8 && kind <= GLYPHS_32;
    add_detail(it);
    if (kind == CREATE_PICTURE) rtk_x_object_make(id)->behind = rtk_x_word(request, 8);
    if (kind == FREE_PICTURE) rtk_x_object_free(id);
    if (kind == CREATE_GLYPH_SET || is_source) rtk_x_object_make(id);
    if (kind == ADD_GLYPHS || kind == SET_TRANSFORM || is_source) {
        add_part(it, 8, SIZE_MAX);
        draw_on(it, 4);
    } else if (kind == RECTANGLES) {
        add_part(it, 4, 1);
        add_part(it, 12, SIZE_MAX);
        draw_on(it, 8);
    } else if (kind == COMPOSITE || (kind >= TRAPEZOIDS && kind <= TRIANGLE_FAN) || has_glyphs) {
        add_part(it, 4, 1);
        add_object(it, 8);
        if (kind == COMPOSITE || has_glyphs) add_object(it, has_glyphs ? 20 : 12);
        if (has_glyphs) add_glyph_items(it, (size_t)1 << (kind - GLYPHS_8));
        if (!has_glyphs) add_part(it, 20, SIZE_MAX);
        draw_on(it, kind == COMPOSITE ? 16 : 12);
    }
}

static void show_whole(stroke *it, uint32_t window, rtk_x_object *source) {
    if (!source) return;
    add(it, (rtk_bytes){&source->digest, sizeof source->digest});
    if (source->shared.bytes) add(it, source->shared);
    draw_on_id(it, window);
    rtk_x_canvas_copy(rtk_x_object_of(window), (rtk_x_area){0, 0, source->width, source->height},
                      source, 0, 0);
}

static void follow_double_buffer(stroke *it) {
    enum { ALLOCATE = 1, SWAP = 3, TO_BACKGROUND = 1 };
    const rtk_x_request *request = it->request;
    rtk_x_object *window = object_at(it, 4);
    if (request->detail == ALLOCATE && window) {
        window->back_buffer = rtk_x_word(request, 8);
        *rtk_x_object_make(window->back_buffer) =
            (rtk_x_object){.width = window->width, window->height, window->colour};
    }
    for (size_t at = 8; request->detail == SWAP && at + 8 <= request->size; at += 8) {
        rtk_x_object *back =
            (window = object_at(it, at)) ? rtk_x_object_of(window->back_buffer) : NULL;
        if (!back) continue;
        back->width = window->width, back->height = window->height;
        show_whole(it, rtk_x_word(request, at), back);
        if (request->bytes[at + 4] == TO_BACKGROUND) rtk_x_canvas_clear(back, (rtk_x_area){0});
    }
}

static void follow_present(stroke *it) {
    enum { PIXMAP = 1 };
    if (it->request->detail == PIXMAP) show_whole(it, rtk_x_word(it->request, 4), object_at(it, 8));
}

static void learn_extension(rtk_bytes name, const uint8_t *reply) {
    if (reply[0] != RTK_X_REPLY || !reply[8]) return;
    drawing.extensions[reply[9]] = rtk_x_is_named(name, "MIT-SHM")         ? follow_shared_memory
                                   : rtk_x_is_named(name, "RENDER")        ? follow_render
                                   : rtk_x_is_named(name, "DOUBLE-BUFFER") ? follow_double_buffer
                                   : rtk_x_is_named(name, "Present")       ? follow_present
                                                                           : NULL;
}

void rtk_x_drawing_follow(const rtk_x_request *request, rtk_bytes answer) {
    if (request->opcode == RTK_X_QUERY_EXTENSION && answer.size >= RTK_X_PACKET)
        learn_extension(rtk_x_asked_name(request), answer.bytes);
    follower *follow =
        request->opcode < RTK_X_FIRST_EXTENSION ? follow_core : drawing.extensions[request->opcode];
    drawing.last = follow && !answer.size ? SHAPE : OTHER;
    stroke it = {request, request->opcode < RTK_X_FIRST_EXTENSION ? request->opcode : 0};
    if (follow) follow(&it);
}

static void end_frame(rtk_thread *self, uintptr_t pc) {
    rtk_x_canvas_show(rtk_x_object_of(drawing.window));
    drawing.window = 0;
    rtk_frames_wait_for_display(self, pc);
    rtk_frames_shown(self, pc);
}

// Xlib also flushes by itself, in the middle of a picture, when a request doesn't fit in its
// buffer. If the buffer was nearly full, only the next request shows which kind of flush this was.
void rtk_x_drawing_flushed(rtk_thread *self, size_t size, uintptr_t pc) {
    if (!drawing.window || drawing.last == STRIP) return;
    if (drawing.last == SHAPE && size >= NEARLY_FULL && size <= XLIB_BUFFER)
        drawing.doubtful_size = size;
    else
        end_frame(self, pc);
}

void rtk_x_drawing_resumed(rtk_thread *self, size_t size, uintptr_t pc) {
    size_t before = drawing.doubtful_size;
    drawing.doubtful_size = 0;
    if (before && drawing.window && before + size <= XLIB_BUFFER) end_frame(self, pc);
}

void rtk_x_drawing_limit_offer(const rtk_x_request *request, uint8_t *reply) {
    if (reply[0] != RTK_X_REPLY) return;
    rtk_bytes name = rtk_x_asked_name(request);
    if (request->opcode == RTK_X_QUERY_EXTENSION &&
        (rtk_x_is_named(name, "DRI2") || rtk_x_is_named(name, "DRI3") ||
         rtk_x_is_named(name, "XVideo")))
        memset(reply + 8, 0, 4);
    // Version 1.2 passes descriptors.
    if (drawing.extensions[request->opcode] == follow_shared_memory && request->detail == 0)
        memcpy(reply + 8, (uint16_t[]){1, 1}, 4);
}
