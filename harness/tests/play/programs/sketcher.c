// sketcher.c: draws in each of SDL's ways, one way to a frame, and prints each way's name.
//
// `sketcher ways seen` changes something visible in every frame, and `sketcher ways unseen`
// something that can't be seen. `sketcher walk N [HOW]` moves a square for N frames, and `sketcher
// surface` paints on the window's own surface. -DSTRIDE=-1 makes the square walk backwards.
#include <SDL2/SDL.h>
#include <stdlib.h>
#include <string.h>

#ifndef STRIDE
#define STRIDE 1
#endif

enum { WIDTH = 64, HEIGHT = 48, SIDE = 8, ROOM = 2 * SIDE * SIDE };

static SDL_Window *window;
static SDL_Renderer *screen;
static int seen, unseen;
static const SDL_Rect box = {4, 4, 24, 24};

static SDL_Texture *make(Uint32 format, int access) {
    return SDL_CreateTexture(screen, format, access, SIDE, SIDE);
}

// With `unseen`, the rows are padded with other bytes.
static int paint(Uint32 pixels[ROOM], int change) {
    int stride = SIDE + unseen * SIDE;
    memset(pixels, 0x55, ROOM * sizeof *pixels);
    for (int i = 0; i < SIDE * SIDE; i++)
        pixels[i / SIDE * stride + i % SIDE] = 0xff204000 + (Uint32)i * 4;
    pixels[(SIDE - 1) * stride + SIDE - 1] ^= (Uint32)change << 23;
    return stride * (int)sizeof *pixels;
}

static SDL_Texture *painted(int change) {
    Uint32 pixels[ROOM];
    SDL_Texture *it = make(SDL_PIXELFORMAT_ARGB8888, SDL_TEXTUREACCESS_STATIC);
    int pitch = paint(pixels, change);
    SDL_UpdateTexture(it, NULL, pixels, pitch);
    return it;
}

static void show(SDL_Texture *it) {
    SDL_RenderCopy(screen, it, NULL, &box);
    SDL_DestroyTexture(it);
}

static void upload(void) {
    if (unseen) painted(1); // No draw shows it, but later textures get other handles.
    show(painted(seen));
}

static void upload_part(void) {
    SDL_Texture *it = painted(0);
    SDL_UpdateTexture(it, &(SDL_Rect){seen, 0, 1, 1}, &(Uint32){0xffffffff}, 4);
    show(it);
}

static void unused_channel(void) {
    Uint32 pixels[ROOM];
    int pitch = paint(pixels, seen);
    pixels[0] ^= (Uint32)unseen << 24;
    SDL_Texture *it = make(SDL_PIXELFORMAT_RGB888, SDL_TEXTUREACCESS_STATIC);
    SDL_UpdateTexture(it, NULL, pixels, pitch);
    show(it);
}

static void locked(void) {
    SDL_Texture *it = make(SDL_PIXELFORMAT_RGB565, SDL_TEXTUREACCESS_STREAMING);
    char *pixels;
    int pitch;
    SDL_LockTexture(it, &(SDL_Rect){1, 1, 3, 3}, (void **)&pixels, &pitch);
    for (long y = 0; y < 3; y++) memset(pixels + y * pitch, y == 2 && seen ? 0xff : 0x33, 6);
    SDL_UnlockTexture(it);
    show(it);
}

static void locked_surface(void) {
    SDL_Texture *it = make(SDL_PIXELFORMAT_ARGB8888, SDL_TEXTUREACCESS_STREAMING);
    SDL_Surface *surface;
    SDL_LockTextureToSurface(it, NULL, &surface);
    SDL_FillRect(surface, NULL, seen ? 0xffff0000 : 0xff00ff00);
    SDL_UnlockTexture(it);
    show(it);
}

static void planes(int way) {
    Uint8 bytes[SIDE * SIDE * 3 / 2], *colour = bytes + sizeof bytes * 2 / 3;
    memset(bytes, 128, sizeof bytes);
    bytes[sizeof bytes - 1] += seen * 100;
    SDL_Texture *it = make(way == 2 ? SDL_PIXELFORMAT_NV12 : SDL_PIXELFORMAT_IYUV, 0);
    if (way == 0) SDL_UpdateTexture(it, NULL, bytes, SIDE);
    if (way == 1) SDL_UpdateYUVTexture(it, NULL, bytes, SIDE, colour, 4, colour + 16, 4);
    if (way == 2) SDL_UpdateNVTexture(it, NULL, bytes, SIDE, colour, SIDE);
    show(it);
}

static void indexed(int way) {
    SDL_Surface *it = SDL_CreateRGBSurfaceWithFormat(0, 6, 6, 8, SDL_PIXELFORMAT_INDEX8);
    SDL_Color colours[] = {{200, 0, 0, 255}, {0, (Uint8)(way == 0 && seen ? 90 : 200), 0, 255}};
    SDL_SetPaletteColors(it->format->palette, colours, 0, 2);
    Uint8 *pixels = it->pixels;
    pixels[way == 1 ? seen : 0] = 1;
    pixels[7] = (Uint8)unseen; // In the first row's padding.
    if (way == 2) SDL_SetColorKey(it, SDL_TRUE, (Uint32)seen);
    if (way == 3) SDL_SetSurfaceColorMod(it, (Uint8)(255 - seen * 100), 255, 255);
    show(SDL_CreateTextureFromSurface(screen, it));
    SDL_FreeSurface(it);
}

static void modulated(int way) {
    SDL_Texture *it = painted(0);
    if (unseen) SDL_SetTextureColorMod(it, 1, 2, 3);
    SDL_SetTextureColorMod(it, 255, way == 0 && seen ? 0 : 255, 255);
    SDL_SetTextureAlphaMod(it, way == 1 && seen ? 50 : 200);
    SDL_SetTextureBlendMode(it, way == 2 && seen ? SDL_BLENDMODE_ADD : SDL_BLENDMODE_BLEND);
    SDL_SetTextureScaleMode(it, way == 3 && seen ? SDL_ScaleModeLinear : SDL_ScaleModeNearest);
    show(it);
}

static void copied(int way) {
    SDL_Texture *it = painted(0);
    if (way == 0) SDL_RenderCopy(screen, it, &(SDL_Rect){seen, 0, 4, 4}, NULL);
    if (way == 1 && unseen) SDL_RenderCopyF(screen, it, NULL, &(SDL_FRect){0, 0, 9, 9});
    if (way == 1 && !unseen) SDL_RenderCopy(screen, it, NULL, &(SDL_Rect){seen, 0, 9, 9});
    if (way == 2) SDL_RenderCopyEx(screen, it, NULL, &box, 30 + seen * 30, NULL, 0);
    if (way == 3) SDL_RenderCopyEx(screen, it, NULL, &box, 0, NULL, (SDL_RendererFlip)seen);
    if (way == 4) SDL_RenderCopyEx(screen, it, NULL, &box, 30, &(SDL_Point){seen * 9, 0}, 0);
    SDL_DestroyTexture(it);
}

static void targeted(void) {
    SDL_Texture *it = make(SDL_PIXELFORMAT_ARGB8888, SDL_TEXTUREACCESS_TARGET);
    SDL_SetRenderTarget(screen, it);
    if (unseen) SDL_RenderDrawPoint(screen, 3, 3);
    SDL_RenderClear(screen);
    SDL_SetRenderDrawColor(screen, 0, 0, 255, 255);
    SDL_RenderDrawPoint(screen, seen, 0);
    SDL_SetRenderTarget(screen, NULL);
    show(it);
}

static void meshed(int way) {
    SDL_Vertex corners[] = {{{0, 0}, {255, 0, 0, 255}, {0, 0}},
                            {{40, 0}, {0, (Uint8)(way == 0 && seen ? 0 : 255), 0, 255}, {1, 0}},
                            {{0, 40}, {0, 0, 255, 255}, {0, way == 2 && seen ? 0.5f : 1}},
                            {{40, 40}, {255, 255, (Uint8)unseen, 255}, {1, 1}}};
    SDL_Texture *it = way == 2 ? painted(0) : NULL;
    if (way != 1) SDL_RenderGeometry(screen, it, corners, 4, (int[]){0, 1, 2}, 3);
    if (way == 1)
        SDL_RenderGeometryRaw(screen, NULL, &corners->position.x, sizeof *corners, &corners->color,
                              sizeof *corners, NULL, 0, 4, (Uint16[]){0, 1, (Uint16)(2 + seen)}, 3,
                              2);
    if (it) SDL_DestroyTexture(it);
}

static void shaped(int way) {
    if (unseen) SDL_SetRenderDrawColor(screen, 9, 9, 9, 9);
    SDL_SetRenderDrawColor(screen, 255, way == 0 && seen ? 0 : 255, 0, 128);
    SDL_SetRenderDrawBlendMode(screen, way == 1 && seen ? SDL_BLENDMODE_BLEND : SDL_BLENDMODE_NONE);
    if (way == 2) SDL_RenderSetClipRect(screen, &(SDL_Rect){0, 0, 10 + seen, 10});
    if (way == 3) SDL_RenderSetViewport(screen, &(SDL_Rect){seen, 0, 50, 40});
    if (way == 4) SDL_RenderSetScale(screen, 2, (float)(1 + seen));
    if (way == 5) SDL_RenderSetLogicalSize(screen, 32 + seen * 32, 32);
    if (way == 6) SDL_RenderDrawLineF(screen, 40, 0, 60, (float)(9 + seen * 9));
    (way == 7 && seen ? SDL_RenderDrawRect : SDL_RenderFillRect)(screen, &box);
    SDL_RenderSetLogicalSize(screen, 0, 0);
    SDL_RenderSetClipRect(screen, NULL);
}

static void begin(void) {
    for (SDL_Event event; SDL_PollEvent(&event);) continue;
    SDL_SetRenderDrawColor(screen, 30, 30, 30, 255);
    SDL_RenderClear(screen);
}

#define FRAME(draw) (begin(), draw, puts(#draw), SDL_RenderPresent(screen))

static void draw_each_way(void) {
    FRAME(upload());
    FRAME(upload_part());
    FRAME(unused_channel());
    FRAME(locked());
    FRAME(locked_surface());
    FRAME(targeted());
    for (int way = 0; way < 3; way++) FRAME(planes(way));
    for (int way = 0; way < 4; way++) FRAME(indexed(way));
    for (int way = 0; way < 4; way++) FRAME(modulated(way));
    for (int way = 0; way < 5; way++) FRAME(copied(way));
    for (int way = 0; way < 3; way++) FRAME(meshed(way));
    for (int way = 0; way < 8; way++) FRAME(shaped(way));
}

// The square starts to walk in frame 5. With `trail`, the screen is cleared only up to frame 10.
static void walk(int frames, const char *how) {
    for (int frame = 1; frame <= frames; frame++) {
        if (strcmp(how, "trail") != 0 || frame <= 10) begin();
        int x = frame < 5 ? 30 : 30 + STRIDE * ((frame - 4) % 25);
        SDL_SetRenderDrawColor(screen, 0, 255, 0, 255);
        SDL_RenderFillRect(screen, &(SDL_Rect){x, frame % HEIGHT, 2, 2});
        SDL_RenderPresent(screen);
        if (strcmp(how, "paced") == 0) SDL_Delay(frame == 10 ? 300 : 20);
        if (strcmp(how, "grow") == 0 && frame == 5) puts("growing"), fflush(stdout);
        for (int width = WIDTH; strcmp(how, "grow") == 0 && frame == 5 && width == WIDTH;)
            SDL_Delay(5), SDL_PumpEvents(), SDL_GetWindowSize(window, &width, NULL);
    }
    if (strcmp(how, "crash") == 0) abort();
}

// Only the first frame shows all of the surface.
static void paint_surface(void) {
    SDL_Surface *it = SDL_GetWindowSurface(window);
    for (int frame = 1; frame <= 9; frame++) {
        SDL_FillRect(it, NULL, (Uint32)unseen << 24 | (Uint32)(frame * 20 + seen));
        SDL_Rect area = {frame * 4, 0, 4, 4};
        (void)(frame == 1 ? SDL_UpdateWindowSurface(window)
                          : SDL_UpdateWindowSurfaceRects(window, &area, 1));
    }
}

int main(int argc, char **argv) {
    seen = strcmp(argv[argc - 1], "seen") == 0;
    unseen = strcmp(argv[argc - 1], "unseen") == 0;
    SDL_Init(SDL_INIT_VIDEO);
    window = SDL_CreateWindow("sketcher", 0, 0, WIDTH, HEIGHT, SDL_WINDOW_RESIZABLE);
    if (strcmp(argv[1], "surface") == 0) return paint_surface(), SDL_Quit(), 0;
    screen = SDL_CreateRenderer(window, -1, 0);
    if (strcmp(argv[1], "ways") == 0) draw_each_way();
    if (strcmp(argv[1], "walk") == 0) walk(atoi(argv[2]), argv[argc - 1]);
    SDL_Quit();
    return 0;
}
