// canvas.c: each drawable gets its pixels when it is first drawn on.
#include "subject/play/x11/canvas.h"

#include <stdlib.h>

#include "subject/play/pixels.h"

enum { MOST_PIXELS = 1 << 26, RELATIVE = 1 };

typedef struct point {
    int x, y;
} point;

static int least(int a, int b) {
    return a < b ? a : b;
}

static int most(int a, int b) {
    return a > b ? a : b;
}

static uint32_t *pixel(const rtk_x_object *it, int x, int y) {
    return it->pixels + (size_t)y * it->pixels_wide + x;
}

void rtk_x_canvas_free(rtk_x_object *it) {
    if (!it) return;
    rtk_give(it->pixels, sizeof *it->pixels * it->pixels_wide * it->pixels_high);
    it->pixels = NULL;
}

// As on the server, a window that has changed its size starts afresh.
static bool prepare(rtk_x_object *it) {
    size_t count = it ? (size_t)it->width * it->height : 0;
    if (!rtk_pixels_are_wanted() || !count || count > MOST_PIXELS) return false;
    if (it->pixels && it->pixels_wide == it->width && it->pixels_high == it->height) return true;
    rtk_x_canvas_free(it);
    it->pixels = rtk_take(count * sizeof *it->pixels);
    it->pixels_wide = it->width;
    it->pixels_high = it->height;
    for (size_t i = 0; i < count; i++) it->pixels[i] = it->colour;
    return true;
}

static rtk_x_area clipped(rtk_x_area area, const rtk_x_object *it) {
    int x = most(area.x, 0), y = most(area.y, 0);
    int width = least(area.x + area.width, it->width) - x;
    int height = least(area.y + area.height, it->height) - y;
    return width > 0 && height > 0 ? (rtk_x_area){x, y, width, height} : (rtk_x_area){0};
}

static void fill(const rtk_x_object *target, rtk_x_area area, uint32_t colour) {
    area = clipped(area, target);
    for (int y = area.y; y < area.y + area.height; y++)
        for (int x = area.x; x < area.x + area.width; x++) *pixel(target, x, y) = colour;
}

void rtk_x_canvas_put(rtk_x_object *target, rtk_x_area area, const void *pixels, size_t pitch) {
    if (!prepare(target)) return;
    rtk_x_area seen = clipped(area, target);
    const char *first = (const char *)pixels + (size_t)(seen.y - area.y) * pitch +
                        (size_t)(seen.x - area.x) * sizeof(uint32_t);
    // A drawable may be copied onto itself.
    bool goes_up = (const char *)pixel(target, seen.x, seen.y) > first;
    for (int i = 0; i < seen.height; i++) {
        int row = goes_up ? seen.height - 1 - i : i;
        memmove(pixel(target, seen.x, seen.y + row), first + (size_t)row * pitch,
                (size_t)seen.width * sizeof(uint32_t));
    }
}

void rtk_x_canvas_copy(rtk_x_object *target, rtk_x_area area, rtk_x_object *source, int x, int y) {
    if (!prepare(target) || !prepare(source)) return;
    size_t pitch = source->width * sizeof(uint32_t);
    if (source->shared.size == pitch * source->height)
        memcpy(source->pixels, source->shared.bytes, source->shared.size);
    rtk_x_area from = clipped((rtk_x_area){x, y, area.width, area.height}, source);
    rtk_x_area to = {area.x + from.x - x, area.y + from.y - y, from.width, from.height};
    rtk_x_canvas_put(target, to, pixel(source, from.x, from.y), pitch);
}

void rtk_x_canvas_clear(rtk_x_object *target, rtk_x_area area) {
    if (!prepare(target)) return;
    if (!area.width) area.width = target->width - area.x;
    if (!area.height) area.height = target->height - area.y;
    fill(target, area, target->colour);
}

static void draw_line(const rtk_x_object *target, point from, point to, uint32_t colour) {
    long across = to.x - from.x, down = to.y - from.y;
    long steps = most(most(abs((int)across), abs((int)down)), 1);
    for (long i = 0; i <= steps; i++)
        fill(target,
             (rtk_x_area){from.x + (int)(across * i / steps), from.y + (int)(down * i / steps), 1,
                          1},
             colour);
}

static void draw_frame(const rtk_x_object *target, rtk_x_area it, uint32_t colour) {
    fill(target, (rtk_x_area){it.x, it.y, it.width + 1, 1}, colour);
    fill(target, (rtk_x_area){it.x, it.y + it.height, it.width + 1, 1}, colour);
    fill(target, (rtk_x_area){it.x, it.y, 1, it.height}, colour);
    fill(target, (rtk_x_area){it.x + it.width, it.y, 1, it.height}, colour);
}

// Whether the pixel's centre lies in the ellipse that fills the area, less a margin.
static bool is_in_ellipse(rtk_x_area it, int margin, int x, int y) {
    if (it.width <= 2 * margin || it.height <= 2 * margin) return false;
    double across = (2.0 * (x - it.x) + 1 - it.width) / (it.width - 2 * margin);
    double down = (2.0 * (y - it.y) + 1 - it.height) / (it.height - 2 * margin);
    return across * across + down * down <= 1;
}

// Any arc is drawn as its whole ellipse.
static void draw_arc(const rtk_x_object *target, rtk_x_area it, bool is_filled, uint32_t colour) {
    rtk_x_area seen = clipped(it, target);
    for (int y = seen.y; y < seen.y + seen.height; y++)
        for (int x = seen.x; x < seen.x + seen.width; x++)
            if (is_in_ellipse(it, 0, x, y) && (is_filled || !is_in_ellipse(it, 1, x, y)))
                *pixel(target, x, y) = colour;
}

// A pixel is inside if an odd number of edges cross its row to the left of it.
static void fill_polygon(const rtk_x_object *target, const point *points, size_t count,
                         uint32_t colour) {
    bool *crossed = rtk_take(target->width);
    for (int y = 0; y < target->height; y++) {
        bool is_met = false, is_inside = false;
        for (size_t i = 0; i < count; i++) {
            point a = points[i], b = points[(i + 1) % count];
            if ((a.y <= y) == (b.y <= y)) continue;
            int x = most(a.x + (int)((long)(b.x - a.x) * (y - a.y) / (b.y - a.y)), 0);
            if (x < target->width) crossed[x] = !crossed[x];
            is_met = true;
        }
        for (int x = 0; is_met && x < target->width; crossed[x++] = false)
            if ((is_inside ^= crossed[x])) *pixel(target, x, y) = colour;
    }
    rtk_give(crossed, target->width);
}

static void draw_points(const rtk_x_object *target, const rtk_x_request *request, uint32_t colour) {
    uint8_t opcode = request->opcode;
    size_t start = opcode == RTK_X_FILL_POLY ? 16 : 12;
    if (request->size <= start) return;
    uint8_t mode = opcode == RTK_X_FILL_POLY ? request->bytes[13] : request->detail;
    size_t count = (request->size - start) / 4;
    point *points = rtk_take(count * sizeof *points);
    for (size_t i = 0; i < count; i++) {
        point base =
            i && mode == RELATIVE && opcode != RTK_X_POLY_SEGMENT ? points[i - 1] : (point){0};
        points[i] = (point){(int16_t)(base.x + rtk_x_half(request, start + 4 * i)),
                            (int16_t)(base.y + rtk_x_half(request, start + 4 * i + 2))};
        if (opcode == RTK_X_POLY_POINT) draw_line(target, points[i], points[i], colour);
        if ((opcode == RTK_X_POLY_LINE && i) || (opcode == RTK_X_POLY_SEGMENT && i % 2))
            draw_line(target, points[i - 1], points[i], colour);
    }
    if (opcode == RTK_X_FILL_POLY) fill_polygon(target, points, count, colour);
    rtk_give(points, count * sizeof *points);
}

void rtk_x_canvas_draw(rtk_x_object *target, const rtk_x_request *request, uint32_t colour) {
    uint8_t opcode = request->opcode;
    if (opcode >= RTK_X_PUT_IMAGE || !prepare(target)) return;
    if (opcode <= RTK_X_POLY_SEGMENT || opcode == RTK_X_FILL_POLY) {
        draw_points(target, request, colour);
        return;
    }
    bool is_arc = opcode == RTK_X_POLY_ARC || opcode == RTK_X_POLY_FILL_ARC;
    for (size_t at = 12; at < request->size; at += is_arc ? 12 : 8) {
        rtk_x_area area = rtk_x_area_at(request, at);
        if (is_arc) draw_arc(target, area, opcode == RTK_X_POLY_FILL_ARC, colour);
        if (opcode == RTK_X_POLY_RECTANGLE) draw_frame(target, area, colour);
        if (opcode == RTK_X_POLY_FILL_RECTANGLE) fill(target, area, colour);
    }
}

void rtk_x_canvas_show(rtk_x_object *window) {
    uint32_t *room = prepare(window) ? rtk_pixels_room(window->width, window->height) : NULL;
    if (room) memcpy(room, window->pixels, sizeof *room * window->width * window->height);
}
