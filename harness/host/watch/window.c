// window.c: on SDL2, which is loaded only now, so that retake builds and runs where there is none.
#include "host/watch/window.h"

#include <dlfcn.h>
#include <string.h>

#include "common/base/alloc.h"

typedef struct rectangle {
    int x, y, width, height;
} rectangle;

// The fields of SDL_Event that are read here.
typedef union event {
    uint32_t type;
    struct {
        uint32_t type, time, window, state;
        int32_t scancode, symbol;
    } key;
    struct {
        uint32_t type, time, window, which, buttons;
        int32_t x, y;
    } mouse;
    uint64_t size[7];
} event;

// SDL's numbers: for its calls, its events and its keys.
enum { VIDEO = 0x20, RESIZABLE = 0x20, CENTRED = 0x2fff0000, XRGB = 0x16161804, STREAMING = 1 };
enum { QUIT = 0x100, WINDOW = 0x200, KEY = 0x300, MOTION = 0x400, PRESS = 0x401, RELEASE = 0x402 };
enum { HOME = 0x4000004a, PAGE_UP = 0x4000004b, END = 0x4000004d, PAGE_DOWN = 0x4000004e };
enum { RIGHT = 0x4000004f, LEFT = 0x40000050, DOWN = 0x40000051, UP = 0x40000052 };

enum { BAR = 14, LEAST_WIDTH = 480, LONGEST_TITLE = 160 };

#define FUNCTIONS(F)                                                         \
    F(int, SetHint, const char *, const char *)                              \
    F(int, Init, uint32_t)                                                   \
    F(void, Quit, void)                                                      \
    F(const char *, GetError, void)                                          \
    F(const char *, GetCurrentVideoDriver, void)                             \
    F(void *, CreateWindow, const char *, int, int, int, int, uint32_t)      \
    F(void, SetWindowTitle, void *, const char *)                            \
    F(void, SetWindowSize, void *, int, int)                                 \
    F(void, SetWindowPosition, void *, int, int)                             \
    F(int, GetDisplayUsableBounds, int, rectangle *)                         \
    F(void, GetWindowSize, void *, int *, int *)                             \
    F(void *, CreateRenderer, void *, int, uint32_t)                         \
    F(void *, CreateTexture, void *, uint32_t, int, int, int)                \
    F(void, DestroyTexture, void *)                                          \
    F(int, UpdateTexture, void *, const rectangle *, const void *, int)      \
    F(int, SetRenderDrawColor, void *, uint8_t, uint8_t, uint8_t, uint8_t)   \
    F(int, RenderClear, void *)                                              \
    F(int, RenderFillRect, void *, const rectangle *)                        \
    F(int, RenderCopy, void *, void *, const rectangle *, const rectangle *) \
    F(void, RenderPresent, void *)                                           \
    F(int, PollEvent, event *)

// NOLINTNEXTLINE(bugprone-macro-parentheses): it declares a field.
#define DECLARE(result, name, ...) result (*name)(__VA_ARGS__);
static struct { FUNCTIONS(DECLARE) } sdl;

struct rtk_window {
    void *window, *renderer, *texture;
    int width, height; // Of the texture.
    char title[LONGEST_TITLE];
    bool is_stale, is_dragging;
};

static bool load_sdl(rtk_error *error) {
    void *library = dlopen("libSDL2-2.0.so.0", RTLD_NOW);
    bool ok = library != NULL;
#define FIND(result, name, ...) ok = ok && (*(void **)&sdl.name = dlsym(library, "SDL_" #name));
    FUNCTIONS(FIND)
    if (ok) return true;
    rtk_fail(error, NULL, RTK_NOWHERE, "--watch needs SDL2 for its window: %s", dlerror());
    rtk_hint(error, "install it, as with `apt-get install libsdl2-2.0-0`, or use --video");
    return false;
}

// With no display, SDL falls back on a driver that shows nothing.
static bool is_unseen(void) {
    const char *driver = sdl.GetCurrentVideoDriver();
    return !getenv("SDL_VIDEODRIVER") &&
           (strcmp(driver, "offscreen") == 0 || strcmp(driver, "dummy") == 0);
}

rtk_window *rtk_window_open(rtk_error *error) {
    if (!load_sdl(error)) return NULL;
    sdl.SetHint("SDL_NO_SIGNAL_HANDLERS", "1");
    rtk_window it = {0};
    bool has_started = sdl.Init(VIDEO) == 0, has_display = has_started && !is_unseen();
    if (has_display)
        it.window = sdl.CreateWindow("retake", CENTRED, CENTRED, LEAST_WIDTH, 360, RESIZABLE);
    if (it.window) it.renderer = sdl.CreateRenderer(it.window, -1, 0);
    if (it.renderer) return memcpy(rtk_alloc(sizeof it), &it, sizeof it);
    rtk_fail(error, NULL, RTK_NOWHERE, "--watch can't open a window: %s",
             has_started && !has_display ? "there is no display" : sdl.GetError());
    rtk_hint(error, "--pictures DIR and --video FILE need none");
    sdl.Quit();
    return NULL;
}

void rtk_window_close(rtk_window *it) {
    sdl.Quit();
    free(it);
}

static rtk_control control_of_key(int32_t symbol, double *amount) {
    static const struct {
        int32_t symbol;
        rtk_control control;
        double amount;
    } keys[] = {
        {'q', RTK_CONTROL_CLOSE, 0},      {'\033', RTK_CONTROL_CLOSE, 0},
        {' ', RTK_CONTROL_PAUSE, 0},      {LEFT, RTK_CONTROL_STEP, -1},
        {RIGHT, RTK_CONTROL_STEP, 1},     {PAGE_UP, RTK_CONTROL_SKIP, -5},
        {PAGE_DOWN, RTK_CONTROL_SKIP, 5}, {DOWN, RTK_CONTROL_SPEED, 0.5},
        {UP, RTK_CONTROL_SPEED, 2},       {HOME, RTK_CONTROL_SEEK, 0},
        {END, RTK_CONTROL_SEEK, 1},
    };
    for (size_t i = 0; i < RTK_COUNT(keys); i++)
        if (keys[i].symbol == symbol) return *amount = keys[i].amount, keys[i].control;
    return RTK_CONTROL_NONE;
}

static rtk_control control_of_mouse(rtk_window *it, const event *moved, double *amount) {
    int width, height;
    sdl.GetWindowSize(it->window, &width, &height);
    if (moved->type != MOTION)
        it->is_dragging = moved->type == PRESS && moved->mouse.y >= height - BAR;
    *amount = (double)moved->mouse.x / width;
    return it->is_dragging ? RTK_CONTROL_SEEK : RTK_CONTROL_NONE;
}

rtk_control rtk_window_poll(rtk_window *it, double *amount) {
    rtk_control control = RTK_CONTROL_NONE;
    for (event next; !control && sdl.PollEvent(&next);) {
        it->is_stale |= next.type == WINDOW;
        if (next.type == QUIT) control = RTK_CONTROL_CLOSE;
        if (next.type == KEY) control = control_of_key(next.key.symbol, amount);
        if (next.type >= MOTION && next.type <= RELEASE)
            control = control_of_mouse(it, &next, amount);
    }
    return control;
}

// A small picture is enlarged by a whole factor. The bar stays on the screen, however large it is.
static void fit_to_picture(const rtk_window *it, int width, int height) {
    int scale = 1;
    while (width * scale < LEAST_WIDTH && height * scale < LEAST_WIDTH) scale++;
    width *= scale;
    height = height * scale + BAR;
    rectangle room = {0, 0, width, height};
    sdl.GetDisplayUsableBounds(0, &room);
    sdl.SetWindowSize(it->window, width < room.width ? width : room.width,
                      height < room.height ? height : room.height);
    sdl.SetWindowPosition(it->window, CENTRED, CENTRED);
}

void rtk_window_show(rtk_window *it, const rtk_image *image) {
    int width = (int)image->width, height = (int)image->height;
    if (!it->width) fit_to_picture(it, width, height);
    if (width != it->width || height != it->height) {
        if (it->texture) sdl.DestroyTexture(it->texture);
        it->texture = sdl.CreateTexture(it->renderer, XRGB, STREAMING, width, height);
        it->width = width;
        it->height = height;
    }
    sdl.UpdateTexture(it->texture, NULL, image->pixels, width * (int)sizeof *image->pixels);
    it->is_stale = true;
}

static void fill(const rtk_window *it, rectangle area, uint8_t red, uint8_t green, uint8_t blue) {
    sdl.SetRenderDrawColor(it->renderer, red, green, blue, UINT8_MAX);
    sdl.RenderFillRect(it->renderer, &area);
}

// As large as fits, with its shape kept.
static rectangle place_of_picture(const rtk_window *it, int width, int height) {
    rectangle place = {0, 0, width, (int)((long)it->height * width / it->width)};
    if (place.height > height)
        place = (rectangle){0, 0, (int)((long)it->width * height / it->height), height};
    place.x = (width - place.width) / 2;
    place.y = (height - place.height) / 2;
    return place;
}

void rtk_window_update(rtk_window *it, const char *title, double fraction) {
    bool has_new_title = strncmp(title, it->title, sizeof it->title - 1) != 0;
    if (!has_new_title && !it->is_stale) return;
    it->is_stale = false;
    int width, height;
    sdl.GetWindowSize(it->window, &width, &height);
    sdl.SetRenderDrawColor(it->renderer, 0, 0, 0, UINT8_MAX);
    sdl.RenderClear(it->renderer);
    if (it->texture) {
        rectangle place = place_of_picture(it, width, height - BAR);
        sdl.RenderCopy(it->renderer, it->texture, NULL, &place);
    }
    fill(it, (rectangle){0, height - BAR, width, BAR}, 52, 61, 73);
    fill(it, (rectangle){0, height - BAR, (int)(width * fraction), BAR}, 121, 174, 255);
    sdl.RenderPresent(it->renderer);
    snprintf(it->title, sizeof it->title, "%s", title);
    if (has_new_title) sdl.SetWindowTitle(it->window, it->title);
}
