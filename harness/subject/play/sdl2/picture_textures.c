// picture_textures.c: follows each texture's pixels, and how it is to be drawn.
#include "subject/play/frames.h"
#include "subject/play/pixels.h"
#include "subject/play/sdl2/picture.h"

enum { STREAMING = 1, RUN_LENGTH_ENCODED = 2, BLEND = 1, ARGB_8888 = 0x16362004 };

static rtk_canvas *add_texture(rtk_device_call *call, uint32_t format, int width, int height) {
    rtk_canvas *texture = rtk_canvas_of(call->result.low);
    *texture = (rtk_canvas){.width = width,
                            .height = height,
                            .look.colour = {255, 255, 255, 255},
                            .texture = {call->words[0], .format = format}};
    // A hint chooses this.
    RTK_SDL_DO(call, GetTextureScaleMode, call->result.low, &texture->look.scale_mode);
    return texture;
}

static void create(rtk_device_call *call) {
    rtk_device_answer(call);
    if (!rtk_frames_hash_pictures() || !call->result.low) return;
    uint32_t format = (uint32_t)call->words[1];
    add_texture(call, format ? format : ARGB_8888, (int)call->words[3], (int)call->words[4])
        ->texture.is_streaming = (int)call->words[2] == STREAMING;
}

static uint64_t digest_surface(rtk_device_call *call, const rtk_sdl_surface *surface) {
    uint64_t content = 0;
    const __typeof__(*surface->format) *format = surface->format;
    if (format->palette)
        content = rtk_digest(content, format->palette->colours,
                             (size_t)format->palette->count * sizeof(uint32_t));
    bool is_encoded = surface->flags & RUN_LENGTH_ENCODED;
    if (is_encoded) RTK_SDL_DO(call, LockSurface, surface);
    content = rtk_digest_pixels(content, format->format, surface->pixels, surface->pitch,
                                surface->width, surface->height);
    if (is_encoded) RTK_SDL_DO(call, UnlockSurface, surface);
    return content;
}

// The driver chooses the texture's format, so the surface's stands for it.
static void create_from_surface(rtk_device_call *call) {
    rtk_device_answer(call);
    if (!rtk_frames_hash_pictures() || !call->result.low) return;
    const rtk_sdl_surface *surface = (const rtk_sdl_surface *)call->words[1];
    rtk_canvas *texture = add_texture(call, ARGB_8888, surface->width, surface->height);
    uint8_t *colour = texture->look.colour;
    RTK_SDL_DO(call, GetSurfaceColorMod, surface, &colour[0], &colour[1], &colour[2]);
    RTK_SDL_DO(call, GetSurfaceAlphaMod, surface, &colour[3]);
    RTK_SDL_DO(call, GetSurfaceBlendMode, surface, &texture->look.blend_mode);
    uint32_t key = 0, has_key = (uint32_t)RTK_SDL_DO(call, HasColorKey, surface);
    if (has_key) {
        RTK_SDL_DO(call, GetColorKey, surface, &key);
        texture->look.blend_mode = BLEND;
    }
    texture->content =
        RTK_FOLD(digest_surface(call, surface), uint32_t, surface->format->format, has_key, key);
    // Later uploads come in the texture's own format.
    RTK_SDL_DO(call, QueryTexture, call->result.low, &texture->texture.format);
}

static void destroy(rtk_device_call *call) {
    rtk_device_answer(call);
    if (!rtk_frames_hash_pictures()) return;
    long *target = &rtk_canvas_of(rtk_canvas_of(call->words[0])->texture.renderer)->renderer.target;
    if (*target == call->words[0]) *target = 0;
    rtk_canvas_forget(call->words[0]);
}

// The content that pixels for this area are to be folded into.
static uint64_t begin_upload(rtk_canvas *texture, rtk_rectangle area) {
    bool is_whole = area.width == texture->width && area.height == texture->height;
    texture->is_stale &= !is_whole;
    return RTK_FOLD(is_whole ? 0 : texture->content, int, (int)texture->texture.format, area.x,
                    area.y, area.width, area.height);
}

static void upload(rtk_canvas *texture, rtk_rectangle area, const char *pixels, int pitch) {
    texture->content = rtk_digest_pixels(begin_upload(texture, area), texture->texture.format,
                                         pixels, pitch, area.width, area.height);
}

static rtk_rectangle area_of(const rtk_device_call *call, const rtk_canvas *texture) {
    return rtk_area_within((const rtk_rectangle *)call->words[1], texture->width, texture->height);
}

// NULL unless the upload is to be hashed. A lock may show a streaming texture's earlier pixels, as
// the player's did, so a replay really uploads those.
static rtk_canvas *answer_upload(rtk_device_call *call) {
    rtk_canvas *texture = rtk_frames_hash_pictures() ? rtk_canvas_of(call->words[0]) : NULL;
    bool draws = texture && (rtk_pixels_are_wanted() || texture->texture.is_streaming);
    return rtk_picture_answer(call, draws) ? texture : NULL;
}

static void update(rtk_device_call *call) {
    rtk_canvas *texture = answer_upload(call);
    if (texture)
        upload(texture, area_of(call, texture), (const char *)call->words[2], (int)call->words[3]);
}

// The arguments end with a pointer and a pitch for brightness, and for each plane of colour.
static void update_planes(rtk_device_call *call, int colour_planes) {
    rtk_canvas *texture = answer_upload(call);
    if (!texture) return;
    rtk_rectangle area = area_of(call, texture);
    const long *plane = &call->words[2];
    texture->content = rtk_digest_plane(begin_upload(texture, area), (const char *)plane[0],
                                        (int)plane[1], area.width, area.height);
    for (int i = 0; i < colour_planes; i++) {
        plane += 2;
        texture->content =
            rtk_digest_plane(texture->content, (const char *)plane[0], (int)plane[1],
                             (area.width + 1) / 2 * 2 / colour_planes, (area.height + 1) / 2);
    }
}

static void update_yuv(rtk_device_call *call) {
    update_planes(call, 2);
}

static void update_nv(rtk_device_call *call) {
    update_planes(call, 1);
}

static void note_lock(const rtk_device_call *call, const char *pixels, int pitch) {
    rtk_canvas *texture = rtk_canvas_of(call->words[0]);
    texture->texture.locked = area_of(call, texture);
    texture->texture.locked_pixels = pixels;
    texture->texture.locked_pitch = pitch;
}

static void lock(rtk_device_call *call) {
    if (rtk_picture_answer(call, false))
        note_lock(call, *(const char **)call->words[2], *(const int *)call->words[3]);
}

static void lock_to_surface(rtk_device_call *call) {
    if (!rtk_picture_answer(call, false)) return;
    const rtk_sdl_surface *surface = *(const rtk_sdl_surface **)call->words[2];
    note_lock(call, surface->pixels, surface->pitch);
}

static void unlock(rtk_device_call *call) {
    rtk_canvas *it = rtk_frames_hash_pictures() ? rtk_canvas_of(call->words[0]) : NULL;
    if (it && it->texture.locked_pixels) {
        upload(it, it->texture.locked, it->texture.locked_pixels, it->texture.locked_pitch);
        it->texture.locked_pixels = NULL;
    }
    rtk_device_answer(call);
}

static void set_colour(rtk_device_call *call) {
    if (!rtk_picture_answer(call, false)) return;
    uint8_t *colour = rtk_canvas_of(call->words[0])->look.colour;
    for (int i = 0; i < 3; i++) colour[i] = (uint8_t)call->words[1 + i];
}

static void set_alpha(rtk_device_call *call) {
    if (rtk_picture_answer(call, false))
        rtk_canvas_of(call->words[0])->look.colour[3] = (uint8_t)call->words[1];
}

static void set_blend_mode(rtk_device_call *call) {
    if (rtk_picture_answer(call, false))
        rtk_canvas_of(call->words[0])->look.blend_mode = (uint32_t)call->words[1];
}

static void set_scale_mode(rtk_device_call *call) {
    if (rtk_picture_answer(call, false))
        rtk_canvas_of(call->words[0])->look.scale_mode = (uint32_t)call->words[1];
}

RTK_SDL_BY(CreateTexture, create, "m");
RTK_SDL_BY(CreateTextureFromSurface, create_from_surface, "m");
RTK_SDL_BY(DestroyTexture, destroy, "p");
RTK_SDL_BY(UpdateTexture, update, "r");
RTK_SDL_BY(UpdateYUVTexture, update_yuv, "r");
RTK_SDL_BY(UpdateNVTexture, update_nv, "r");
RTK_SDL_BY(LockTexture, lock, "p");
RTK_SDL_BY(LockTextureToSurface, lock_to_surface, "p");
RTK_SDL_BY(UnlockTexture, unlock, "p");
RTK_SDL_BY(SetTextureColorMod, set_colour, "p");
RTK_SDL_BY(SetTextureAlphaMod, set_alpha, "p");
RTK_SDL_BY(SetTextureBlendMode, set_blend_mode, "d");
RTK_SDL_BY(SetRenderDrawBlendMode, set_blend_mode, "d"); // A renderer has a look too.
RTK_SDL_BY(SetTextureScaleMode, set_scale_mode, "p");
