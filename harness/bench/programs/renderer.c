// renderer.c: a game that draws every pixel itself, and mixes its own sound in a callback. It plays
// for as many frames as its argument says, at 60 a second.
#include <SDL2/SDL.h>
#include <math.h>
#include <stdatomic.h>

enum {
    WIDTH = 640,
    HEIGHT = 480,
    SIDE = 64,
    SPRITES = 200,
    VOICES = 16,
    RATE = 44100,
    WAVE = 1024
};

static Uint32 pixels[WIDTH * HEIGHT], texture[SIDE * SIDE];
static float depths[WIDTH * HEIGHT];
static Sint16 wave[WAVE];
static struct { Uint32 phase, step; } voices[VOICES];
static atomic_int loudness;

static void mix(void *unused, Uint8 *bytes, int size) {
    (void)unused;
    Sint16 *samples = (Sint16 *)bytes;
    int volume = loudness;
    for (int i = 0; i < size / 2; i += 2) {
        int sum = 0;
        for (int v = 0; v < VOICES; v++) sum += wave[(voices[v].phase += voices[v].step) >> 22];
        samples[i] = samples[i + 1] = (Sint16)(sum / VOICES * volume / 64);
    }
}

static Uint32 shade(Uint32 colour, Uint32 light) {
    return ((colour & 0xff00ff) * light >> 8 & 0xff00ff) |
           ((colour & 0xff00) * light >> 8 & 0xff00);
}

static void plot(int x, int y, float depth, Uint32 colour) {
    if (depth >= depths[y * WIDTH + x]) return;
    depths[y * WIDTH + x] = depth;
    pixels[y * WIDTH + x] = colour;
}

static void draw_floor(float angle) {
    float along = cosf(angle), across = sinf(angle);
    for (int y = 0; y < HEIGHT; y++) {
        float depth = 8000.0f / (float)(y + 16);
        for (int x = 0; x < WIDTH; x++) {
            float side = ((float)x - WIDTH / 2.0f) * depth / WIDTH;
            int u = (int)(depth * along - side * across), v = (int)(depth * across + side * along);
            depths[y * WIDTH + x] = depth;
            pixels[y * WIDTH + x] =
                shade(texture[(v & (SIDE - 1)) * SIDE + (u & (SIDE - 1))], y / 2);
        }
    }
}

static void draw_sprite(int number, int frame) {
    int left = (number * 97 + frame * (number % 5)) % (WIDTH - SIDE);
    int top = number * 53 % (HEIGHT - SIDE);
    for (int y = 0; y < SIDE; y++)
        for (int x = 0; x < SIDE; x++)
            plot(left + x, top + y, 8000.0f / (float)(top + 80),
                 shade(texture[y * SIDE + x], number));
}

int main(int count, char **words) {
    for (Uint32 i = 0; i < SIDE * SIDE; i++) texture[i] = i * 2654435761u >> 8;
    for (int i = 0; i < WAVE; i++) wave[i] = (Sint16)(sin(i * 2 * M_PI / WAVE) * 30000);
    SDL_Init(SDL_INIT_VIDEO | SDL_INIT_AUDIO);
    SDL_Window *window = SDL_CreateWindow("renderer", 0, 0, WIDTH, HEIGHT, 0);
    SDL_Renderer *screen = SDL_CreateRenderer(window, -1, SDL_RENDERER_SOFTWARE);
    SDL_Texture *picture = SDL_CreateTexture(screen, SDL_PIXELFORMAT_RGB888,
                                             SDL_TEXTUREACCESS_STREAMING, WIDTH, HEIGHT);
    SDL_AudioSpec wanted = {RATE, AUDIO_S16SYS, 2, .samples = 512, .callback = mix};
    SDL_AudioDeviceID sound = SDL_OpenAudioDevice(NULL, 0, &wanted, NULL, 0);
    if (count < 2 || !picture || !sound) return 1;
    SDL_PauseAudioDevice(sound, 0);
    Uint32 start_ms = SDL_GetTicks();
    for (int frame = 1, last = (int)strtol(words[1], NULL, 10); frame <= last; frame++) {
        for (SDL_Event event; SDL_PollEvent(&event);) continue;
        SDL_LockAudioDevice(sound);
        voices[frame % VOICES].step = (Uint32)frame * 40009u % 90000000u;
        SDL_UnlockAudioDevice(sound);
        loudness = frame % 64;
        draw_floor((float)frame / 100);
        for (int number = 0; number < SPRITES; number++) draw_sprite(number, frame);
        SDL_UpdateTexture(picture, NULL, pixels, WIDTH * sizeof *pixels);
        SDL_RenderCopy(screen, picture, NULL, NULL);
        SDL_RenderPresent(screen);
        int left_ms = (int)(start_ms + frame * 1000 / 60 - SDL_GetTicks());
        if (left_ms > 0) SDL_Delay(left_ms);
    }
    SDL_Quit();
}
