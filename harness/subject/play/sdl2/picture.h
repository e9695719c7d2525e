// picture.h: follows what a game draws with SDL, to hash each frame and to have its pixels.
//
// A frame's hash can't come from its pixels: those differ by driver, and most replays draw none. So
// retake keeps a hash of the *content* of each texture and of each renderer's window, which are
// both *canvases*. An upload hashes the game's pixels. A draw folds into its target's content the
// shape, the state that bears on it, and the content of the texture that it shows. Whatever covers
// a whole canvas starts its content afresh. The window's content, as it is presented, is the
// frame's picture.
//
// So a texture counts in the frames that show it, and not in the one that loaded it. The order in
// which textures were made doesn't count, nor does state that no draw used.
//
// Unless rtk_frames_hash_pictures, nothing here does more than answer the call.
#ifndef RTK_PLAY_SDL2_PICTURE_H
#define RTK_PLAY_SDL2_PICTURE_H

#include "subject/base/digest.h"
#include "subject/play/sdl2/device.h"

typedef struct rtk_rectangle {
    int x, y, width, height;
} rtk_rectangle;

// The start of an SDL_Surface.
typedef struct rtk_sdl_surface {
    uint32_t flags;
    const struct {
        uint32_t format;
        const struct {
            int count;
            const uint32_t *colours;
        } * palette;
    } * format;
    int width, height, pitch;
    char *pixels;
} rtk_sdl_surface;

// Where a renderer's draws land. Each is a hash of what was set, or 0 for the default.
typedef struct rtk_view {
    uint64_t logical_size, integer_scale, viewport, scale, clip;
} rtk_view;

// What is known of a texture, a renderer or a window. A renderer stands for its window's content.
typedef struct rtk_canvas {
    uint64_t content;
    int width, height; // As the game asked for them.
    // A texture's modulation, or a renderer's drawing colour; and how either is blended.
    struct {
        uint8_t colour[4];
        uint32_t blend_mode, scale_mode;
    } look;
    rtk_view view; // For drawing onto it.

    // For leaving out draws, as pixels.h allows.
    uint32_t covered_frame,
        covered_streak; // The last frame to cover it, and how many in a row did.
    bool is_stale;      // Its real pixels lack a draw.

    struct {
        long renderer;
        uint32_t format;
        bool is_streaming;
        rtk_rectangle locked;
        const char *locked_pixels; // NULL unless it is locked.
        int locked_pitch;
    } texture;
    struct {
        long window, target; // Handles, or 0.
        rtk_source *sizes;
    } renderer;
    struct {
        const void *pixels;
        int width, height;
    } surface; // A window's, as the game last got it.
} rtk_canvas;

// From picture.c. A word that is no live handle, such as 0, gets a blank canvas too.
rtk_canvas *rtk_canvas_of(long handle) __attribute__((returns_nonnull));
void rtk_canvas_forget(long handle);
// As rtk_device_answer. With `draws`, a replay really makes a call that only draws. True if the
// call succeeded and is to be hashed.
bool rtk_picture_answer(rtk_device_call *call, bool draws);

// Folds some numbers of one type into a hash.
#define RTK_FOLD(earlier, type, ...) \
    rtk_digest(earlier, (type[]){__VA_ARGS__}, sizeof((type[]){__VA_ARGS__}))

// From picture_pixels.c. Each leaves out the rows' padding, and the bits that a format doesn't use.
uint64_t rtk_digest_plane(uint64_t earlier, const char *pixels, int pitch, int bytes, int rows);
uint64_t rtk_digest_pixels(uint64_t earlier, uint32_t format, const char *pixels, int pitch,
                           int width, int height);
// Cuts an area down to a canvas of this size. NULL is all of it.
rtk_rectangle rtk_area_within(const rtk_rectangle *area, int width, int height);

// From picture_screen.c, for windows.c. Each comes after the real call.
void rtk_picture_add_window(long window, int width, int height);
void rtk_picture_add_renderer(const rtk_device_call *call, long renderer, long window);
void rtk_picture_add_surface(long window, rtk_sdl_surface *surface);
// `areas` may be NULL, for all of the surface.
void rtk_picture_show_surface(const rtk_device_call *call, const rtk_rectangle *areas, int count);
// These two come before the real SDL_RenderPresent, and after the frame that it ends.
void rtk_picture_present(const rtk_device_call *call);
void rtk_picture_fit_window(const rtk_device_call *call, long renderer);

#endif
