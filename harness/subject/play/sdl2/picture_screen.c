// picture_screen.c: adds what a window shows to the frame's hash, and hands its pixels over.
#include <string.h>

#include "subject/base/format.h"
#include "subject/base/memory.h"
#include "subject/play/frames.h"
#include "subject/play/pixels.h"
#include "subject/play/sdl2/picture.h"

enum { XRGB_8888 = 0x16161804, ARGB_8888 = 0x16362004 };

typedef struct size {
    int width, height;
} size;

void rtk_picture_add_window(long window, int width, int height) {
    if (!rtk_frames_hash_pictures()) return;
    rtk_canvas *it = rtk_canvas_of(window);
    it->width = width;
    it->height = height;
}

void rtk_picture_add_renderer(const rtk_device_call *call, long renderer, long window) {
    if (!rtk_frames_hash_pictures() || !renderer) return;
    char name[RTK_MAX_NAME];
    rtk_format(name, sizeof name, "screen size %ld", rtk_handle_number(renderer));
    rtk_canvas *it = rtk_canvas_of(renderer);
    it->renderer.window = window;
    it->renderer.sizes = rtk_source_named(name);
    rtk_picture_fit_window(call, renderer);
}

// A window manager, or the player, may give a window another size than the game asked for. The tape
// has that size, or zeros once it is the game's own again.
static void note_size(const rtk_device_call *call, const rtk_canvas *renderer,
                      const rtk_canvas *window) {
    static bool has_differed;
    size real = {0};
    RTK_SDL_DO(call, GetRendererOutputSize, call->words[0], &real.width, &real.height);
    if (real.width == window->width && real.height == window->height) real = (size){0};
    has_differed |= real.width != 0;
    rtk_tape_turn(renderer->renderer.sizes);
    if (has_differed) rtk_tape_note(renderer->renderer.sizes, &real, sizeof real);
}

void rtk_picture_fit_window(const rtk_device_call *call, long renderer) {
    const rtk_canvas *it = rtk_pixels_are_wanted() ? rtk_canvas_of(renderer) : NULL;
    if (!it || !it->renderer.window) return;
    const rtk_canvas *window = rtk_canvas_of(it->renderer.window);
    for (const rtk_tape_entry *entry;
         (entry = rtk_tape_peek(it->renderer.sizes)) && entry->frame <= rtk_frames_under_way();
         rtk_tape_skip(it->renderer.sizes)) {
        size real = {0};
        rtk_entry_copy(entry, &real, sizeof real);
        if (!real.width) real = (size){window->width, window->height};
        RTK_SDL_DO(call, SetWindowSize, it->renderer.window, real.width, real.height);
    }
}

static const char *corner_of(const rtk_sdl_surface *surface, rtk_rectangle area) {
    return surface->pixels + (long)area.y * surface->pitch +
           (long)area.x * (surface->format->format & 255);
}

// `out` is where the area's first pixel goes.
static void convert(const rtk_device_call *call, const rtk_sdl_surface *surface, rtk_rectangle area,
                    uint32_t *out, int out_width) {
    RTK_SDL_DO(call, ConvertPixels, area.width, area.height, surface->format->format,
               corner_of(surface, area), surface->pitch, XRGB_8888, out, out_width * sizeof *out);
}

// SDL_RenderReadPixels gives only the viewport. With no display the renderer draws on the window's
// surface, which has the rest too.
static void read_back(const rtk_device_call *call, long window) {
    long renderer = call->words[0];
    RTK_SDL_DO(call, RenderFlush, renderer);
    const rtk_sdl_surface *surface =
        rtk_device_is_headless ? (void *)RTK_SDL_DO(call, GetWindowSurface, window) : NULL;
    rtk_rectangle all = {0, 0, surface ? surface->width : 0, surface ? surface->height : 0};
    if (!surface) RTK_SDL_DO(call, GetRendererOutputSize, renderer, &all.width, &all.height);
    uint32_t *room = rtk_pixels_room(all.width, all.height);
    if (room && surface)
        convert(call, surface, all, room, all.width);
    else if (room)
        RTK_SDL_DO(call, RenderReadPixels, renderer, &all, XRGB_8888, room,
                   all.width * sizeof *room);
}

void rtk_picture_present(const rtk_device_call *call) {
    if (!rtk_frames_hash_pictures()) return;
    rtk_canvas *it = rtk_canvas_of(call->words[0]);
    const rtk_canvas *window = rtk_canvas_of(it->renderer.window);
    uint64_t shown = RTK_FOLD(it->content, int, window->width, window->height);
    rtk_frames_add_picture(&shown, sizeof shown);
    it->content = 0;                  // SDL promises nothing of what the next frame starts with.
    if (!it->renderer.window) return; // It draws on a surface, which counts once that is shown.
    if (rtk_run.is_live && !it->renderer.target) note_size(call, it, window);
    if (!rtk_pixels_are_wanted()) return;
    if (it->is_stale || !rtk_pixels_are_due())
        rtk_pixels_miss();
    else
        read_back(call, it->renderer.window);
}

// Some drivers leave a new surface's pixels unset, and the game need not paint them all.
void rtk_picture_add_surface(long window, rtk_sdl_surface *surface) {
    if (!rtk_frames_hash_pictures() || !surface) return;
    __typeof__(rtk_canvas_of(window)->surface) *known = &rtk_canvas_of(window)->surface;
    __typeof__(*known) now = {surface->pixels, surface->width, surface->height};
    if (memcmp(known, &now, sizeof now) != 0)
        memset(surface->pixels, 0, (size_t)surface->pitch * (size_t)surface->height);
    *known = now;
}

// The display chooses the surface's format, so its colours are hashed as XRGB.
static uint64_t digest_area(const rtk_device_call *call, uint64_t earlier,
                            const rtk_sdl_surface *surface, rtk_rectangle area) {
    uint32_t format = surface->format->format;
    earlier = rtk_digest(earlier, &area, sizeof area);
    if (format == XRGB_8888 || format == ARGB_8888 || !area.width)
        return rtk_digest_pixels(earlier, XRGB_8888, corner_of(surface, area), surface->pitch,
                                 area.width, area.height);
    size_t row_size = (size_t)area.width * sizeof(uint32_t);
    uint32_t *row = rtk_take(row_size);
    for (int y = area.y; y < area.y + area.height; y++) {
        convert(call, surface, (rtk_rectangle){area.x, y, area.width, 1}, row, area.width);
        earlier = rtk_digest_pixels(earlier, XRGB_8888, (const char *)row, 0, area.width, 1);
    }
    rtk_give(row, row_size);
    return earlier;
}

void rtk_picture_show_surface(const rtk_device_call *call, const rtk_rectangle *areas, int count) {
    if (!rtk_frames_hash_pictures() || (int)call->result.low != 0) return;
    const rtk_sdl_surface *surface = (void *)RTK_SDL_DO(call, GetWindowSurface, call->words[0]);
    if (!surface) return;
    // The screen keeps what lies outside the areas, so even an unwanted frame is copied.
    uint32_t *room =
        rtk_pixels_are_wanted() ? rtk_pixels_room_always(surface->width, surface->height) : NULL;
    uint64_t shown = RTK_FOLD(0, int, surface->width, surface->height);
    for (int i = 0; i < count; i++) {
        rtk_rectangle area =
            rtk_area_within(areas ? &areas[i] : NULL, surface->width, surface->height);
        shown = digest_area(call, shown, surface, area);
        if (room && area.width && area.height)
            convert(call, surface, area, room + (long)area.y * surface->width + area.x,
                    surface->width);
    }
    rtk_frames_add_picture(&shown, sizeof shown);
}
