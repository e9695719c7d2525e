// picture_draws.c: follows a renderer's state and its draws. As in SDL itself, whole numbers count
// as floats.
#include <string.h>

#include "subject/play/frames.h"
#include "subject/play/pixels.h"
#include "subject/play/sdl2/picture.h"

// Recordings store hashes of these numbers.
typedef enum shape { CLEAR, POINTS, LINES, OUTLINES, FILLS, COPY, TRIANGLES } shape;

// A canvas that this many frames in a row have covered is likely to be covered in the next.
enum { STEADY_STREAK = 3 };

static rtk_canvas *target_of(long renderer) {
    rtk_canvas *own = rtk_canvas_of(renderer);
    return own->renderer.target ? rtk_canvas_of(own->renderer.target) : own;
}

static bool is_opaque_copy_over_all(const rtk_device_call *call, const rtk_canvas *source) {
    static const rtk_view plain;
    return !call->words[3] && !source->look.blend_mode &&
           memcmp(&target_of(call->words[0])->view, &plain, sizeof plain) == 0;
}

// Whether the target's real pixels may go without this draw.
static bool may_leave_out(rtk_canvas *target, bool covers) {
    uint32_t frame = rtk_frames_under_way();
    if (covers && target->covered_frame != frame) {
        target->covered_streak =
            target->covered_frame + 1 == frame ? target->covered_streak + 1 : 1;
        target->covered_frame = frame;
    }
    return target->covered_frame == frame && target->covered_streak >= STEADY_STREAK &&
           rtk_tape_plays() && !rtk_device_draws && !rtk_pixels_are_due();
}

// Answers a draw, and folds in all that bears on it but its own numbers. `source` is the texture
// that it shows, or NULL. Returns the content for those numbers, or NULL if nothing is hashed.
static uint64_t *draw(rtk_device_call *call, shape what, const rtk_canvas *source, bool covers) {
    if (!rtk_frames_hash_pictures()) return rtk_device_answer(call), NULL;
    rtk_canvas *target = target_of(call->words[0]);
    bool draws = rtk_pixels_are_wanted() && !may_leave_out(target, covers);
    if (!rtk_picture_answer(call, draws)) return NULL;
    target->is_stale = !draws || (target->is_stale && !covers) || (source && source->is_stale);

    __typeof__(target->look) look = (source ? source : rtk_canvas_of(call->words[0]))->look;
    if (what == CLEAR) look.blend_mode = 0;
    if (what == TRIANGLES) memset(look.colour, 0, sizeof look.colour); // Each vertex has its own.
    uint64_t content =
        RTK_FOLD(covers ? 0 : target->content, uint64_t, what, source ? source->content : 0,
                 source ? (uint64_t)source->width : 0, source ? (uint64_t)source->height : 0);
    if (what != CLEAR) content = rtk_digest(content, &target->view, sizeof target->view);
    target->content = rtk_digest(content, &look, sizeof look);
    return &target->content;
}

// NULL stands for all of a canvas, or for its centre.
static uint64_t fold_numbers(uint64_t earlier, const void *numbers, int count, bool are_floats) {
    float values[4] = {0};
    for (int i = 0; numbers && i < count; i++)
        values[i] = are_floats ? ((const float *)numbers)[i] : (float)((const int *)numbers)[i];
    return rtk_digest(earlier, values, numbers ? (size_t)count * sizeof *values : 0);
}

// SDL's functions for floats end in F.
static bool takes_floats(const rtk_device_call *call) {
    const char *name = call->function->name;
    return name[strlen(name) - 1] == 'F';
}

static float float_at(const rtk_device_call *call, int index) {
    float value;
    memcpy(&value, &call->reals[index], sizeof value);
    return value;
}

static void draw_items(rtk_device_call *call, shape what, const void *items, int count) {
    uint64_t *content = draw(call, what, NULL, false);
    if (!content) return;
    int numbers = what == POINTS || what == LINES ? 2 : 4;
    bool are_floats = takes_floats(call);
    for (long i = 0; i < count; i++)
        *content = fold_numbers(*content, items ? (const int *)items + i * numbers : NULL, numbers,
                                are_floats);
}

// The points are the call's own arguments.
static void draw_through(rtk_device_call *call, shape what, int count) {
    uint32_t numbers[4];
    for (int i = 0; i < 2 * count; i++)
        memcpy(&numbers[i], takes_floats(call) ? (void *)&call->reals[i] : &call->words[1 + i], 4);
    draw_items(call, what, numbers, count);
}

static void draw_point(rtk_device_call *call) {
    draw_through(call, POINTS, 1);
}

static void draw_line(rtk_device_call *call) {
    draw_through(call, LINES, 2);
}

#define DRAWS(name, what, count)                                            \
    static void name(rtk_device_call *call) {                               \
        draw_items(call, what, (const void *)call->words[1], (int)(count)); \
    }
DRAWS(draw_points, POINTS, call->words[2])
DRAWS(draw_lines, LINES, call->words[2])
DRAWS(draw_outline, OUTLINES, 1)
DRAWS(draw_outlines, OUTLINES, call->words[2])
DRAWS(fill, FILLS, 1)
DRAWS(fill_each, FILLS, call->words[2])

static void clear(rtk_device_call *call) {
    draw(call, CLEAR, NULL, true);
}

static const rtk_canvas *source_of(const rtk_device_call *call) {
    return rtk_frames_hash_pictures() && call->words[1] ? rtk_canvas_of(call->words[1]) : NULL;
}

static void copy_turned(rtk_device_call *call, double angle, const void *centre, int flip) {
    const rtk_canvas *source = source_of(call);
    bool covers = source && angle == 0 && is_opaque_copy_over_all(call, source);
    uint64_t *content = draw(call, COPY, source, covers);
    if (!content || !source) return;
    rtk_rectangle all = {0, 0, source->width, source->height};
    *content = fold_numbers(*content, call->words[2] ? (void *)call->words[2] : &all, 4, false);
    *content = fold_numbers(*content, (const void *)call->words[3], 4, takes_floats(call));
    if (angle != 0 || flip)
        *content = fold_numbers(RTK_FOLD(*content, double, angle, flip), angle != 0 ? centre : NULL,
                                2, takes_floats(call));
}

static void copy(rtk_device_call *call) {
    copy_turned(call, 0, NULL, 0);
}

static void copy_ex(rtk_device_call *call) {
    copy_turned(call, call->reals[0], (const void *)call->words[4], (int)call->words[5]);
}

// Each vertex's place, colour and place in the texture; and the order in which they are taken.
typedef struct mesh {
    struct {
        const char *first;
        int stride;
    } fields[3];
    int count;
    const char *indices; // May be NULL.
    int index_count, index_size;
} mesh;

// Only the vertices that are drawn count, and with no texture only two of their fields.
static void draw_mesh(rtk_device_call *call, const mesh *it) {
    static const size_t sizes[] = {8, 4, 8};
    const rtk_canvas *source = source_of(call);
    uint64_t *content = draw(call, TRIANGLES, source, false);
    for (long i = 0; content && i < (it->indices ? it->index_count : it->count); i++) {
        uint32_t index = it->indices ? 0 : (uint32_t)i;
        if (it->indices && (unsigned)it->index_size <= sizeof index)
            memcpy(&index, it->indices + i * it->index_size, (size_t)it->index_size);
        char vertex[20], *end = vertex;
        for (int f = 0; f < (source ? 3 : 2) && index < (uint32_t)it->count; f++)
            end = mempcpy(end, it->fields[f].first + (long)index * it->fields[f].stride, sizes[f]);
        *content = rtk_digest(*content, vertex, (size_t)(end - vertex));
    }
}

static void draw_geometry(rtk_device_call *call) {
    const long *w = call->words;
    draw_mesh(call,
              &(mesh){{{(char *)w[2], 20}, {(char *)(w[2] + 8), 20}, {(char *)(w[2] + 12), 20}},
                      (int)w[3],
                      (char *)w[4],
                      (int)w[5],
                      sizeof(int)});
}

static void draw_raw_geometry(rtk_device_call *call) {
    const long *w = call->words;
    draw_mesh(
        call,
        &(mesh){{{(char *)w[2], (int)w[3]}, {(char *)w[4], (int)w[5]}, {(char *)w[6], (int)w[7]}},
                (int)w[8],
                (char *)w[9],
                (int)w[10],
                (int)w[11]});
}

static void set_colour(rtk_device_call *call) {
    if (!rtk_picture_answer(call, false)) return;
    uint8_t *colour = rtk_canvas_of(call->words[0])->look.colour;
    for (int i = 0; i < 4; i++) colour[i] = (uint8_t)call->words[1 + i];
}

// SDL gives a texture the default view each time that it becomes the target.
static void set_target(rtk_device_call *call) {
    if (!rtk_picture_answer(call, false)) return;
    long *target = &rtk_canvas_of(call->words[0])->renderer.target, next = call->words[1];
    if (next && next != *target) rtk_canvas_of(next)->view = (rtk_view){0};
    *target = next;
}

// NULL unless the call has changed the view, and that is to be hashed.
static rtk_view *answer_for_view(rtk_device_call *call) {
    return rtk_picture_answer(call, false) ? &target_of(call->words[0])->view : NULL;
}

static uint64_t digest_area(long area) {
    return area ? rtk_digest(0, (const void *)area, sizeof(rtk_rectangle)) : 0;
}

static void set_viewport(rtk_device_call *call) {
    rtk_view *view = answer_for_view(call);
    if (view) view->viewport = digest_area(call->words[1]);
}

static void set_clip(rtk_device_call *call) {
    rtk_view *view = answer_for_view(call);
    if (view) view->clip = digest_area(call->words[1]);
}

static void set_scale(rtk_device_call *call) {
    rtk_view *view = answer_for_view(call);
    float x = float_at(call, 0), y = float_at(call, 1);
    if (view) view->scale = x == 1 && y == 1 && !view->logical_size ? 0 : RTK_FOLD(0, float, x, y);
}

// SDL works out the viewport and the scale from this.
static void set_logical_size(rtk_device_call *call) {
    rtk_view *view = answer_for_view(call);
    if (!view) return;
    int width = (int)call->words[1], height = (int)call->words[2];
    view->logical_size = width && height ? RTK_FOLD(0, int, width, height) : 0;
    view->viewport = view->scale = 0;
}

static void set_integer_scale(rtk_device_call *call) {
    rtk_view *view = answer_for_view(call);
    if (view) view->integer_scale = (int)call->words[1] != 0;
}

RTK_SDL_BY(SetRenderDrawColor, set_colour, "p");
RTK_SDL_BY(SetRenderTarget, set_target, "p");
RTK_SDL_BY(RenderSetViewport, set_viewport, "p");
RTK_SDL_BY(RenderSetClipRect, set_clip, "p");
RTK_SDL_BY(RenderSetScale, set_scale, "p");
RTK_SDL_BY(RenderSetLogicalSize, set_logical_size, "p");
RTK_SDL_BY(RenderSetIntegerScale, set_integer_scale, "p");
RTK_SDL_BY(RenderClear, clear, "r");
RTK_SDL_BY(RenderDrawPoint, draw_point, "r");
RTK_SDL_BY(RenderDrawPointF, draw_point, "r");
RTK_SDL_BY(RenderDrawPoints, draw_points, "r");
RTK_SDL_BY(RenderDrawPointsF, draw_points, "r");
RTK_SDL_BY(RenderDrawLine, draw_line, "r");
RTK_SDL_BY(RenderDrawLineF, draw_line, "r");
RTK_SDL_BY(RenderDrawLines, draw_lines, "r");
RTK_SDL_BY(RenderDrawLinesF, draw_lines, "r");
RTK_SDL_BY(RenderDrawRect, draw_outline, "r");
RTK_SDL_BY(RenderDrawRectF, draw_outline, "r");
RTK_SDL_BY(RenderDrawRects, draw_outlines, "r");
RTK_SDL_BY(RenderDrawRectsF, draw_outlines, "r");
RTK_SDL_BY(RenderFillRect, fill, "r");
RTK_SDL_BY(RenderFillRectF, fill, "r");
RTK_SDL_BY(RenderFillRects, fill_each, "r");
RTK_SDL_BY(RenderFillRectsF, fill_each, "r");
RTK_SDL_BY(RenderCopy, copy, "r");
RTK_SDL_BY(RenderCopyF, copy, "r");
RTK_SDL_BY(RenderCopyEx, copy_ex, "r");
RTK_SDL_BY(RenderCopyExF, copy_ex, "r");
RTK_SDL_BY(RenderGeometry, draw_geometry, "r");
RTK_SDL_BY(RenderGeometryRaw, draw_raw_geometry, "r");
