// A game with a fault behind each kind of input. The first argument names the one that is armed.
#include <SDL2/SDL.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>

enum { FRAMES_TO_HOLD = 12, LATE_MS = 200, FUSE_FRAMES = 9 };

static const char *armed;
static int *volatile potion;
static int frame, held, lit_in, shared;
static Uint32 pressed_ms;
static char typed[2];

static bool is(const char *name) {
    return strcmp(armed, name) == 0;
}

static void *sell_later(void *unused) {
    SDL_Delay(5);
    free(potion);
    return unused;
}

static void *count(void *unused) {
    shared++;
    return unused;
}

static void on_key(SDL_Keycode key) {
    pthread_t thread;
    if (is("keys") && key == SDLK_s) free(potion);
    if (is("keys") && key == SDLK_d) ++*potion; // NOLINT(clang-analyzer-unix.Malloc)
    if (is("hold") && key == SDLK_SPACE && held >= FRAMES_TO_HOLD) abort();
    if (is("late") && key == SDLK_s) pressed_ms = SDL_GetTicks() + 1;
    if (is("late") && key == SDLK_SPACE && pressed_ms && SDL_GetTicks() > pressed_ms + LATE_MS)
        abort();
    if (is("leak") && key == SDLK_s) potion = NULL;
    if (is("fuse") && key == SDLK_s) lit_in = frame;
    if (is("race") && key == SDLK_s) {
        pthread_create(&thread, NULL, count, NULL);
        shared++;
        pthread_join(thread, NULL);
    }
    if (is("schedule") && key == SDLK_s) {
        pthread_create(&thread, NULL, sell_later, NULL);
        SDL_Delay(1);
        ++*potion;
        pthread_join(thread, NULL);
        potion = NULL;
    }
}

// False once the game is to end.
static bool on_event(const SDL_Event *event) {
    if (event->type == SDL_KEYDOWN) on_key(event->key.keysym.sym);
    if (event->type == SDL_TEXTINPUT) {
        typed[0] = typed[1];
        typed[1] = event->text.text[0];
        if (is("text") && typed[0] == 'o' && typed[1] == 'k') abort();
    }
    return event->type != SDL_KEYDOWN || event->key.keysym.sym != SDLK_q;
}

static void look_at_devices(void) {
    int x, y;
    bool is_dragging = SDL_GetMouseState(&x, &y) & SDL_BUTTON_LMASK;
    if (is_dragging) printf("click at %d\n", x);
    if (is("drag") && is_dragging && x > 150) abort();
    held += SDL_GetKeyboardState(NULL)[SDL_SCANCODE_RIGHT];
    if (lit_in && frame == lit_in + FUSE_FRAMES) abort();
}

// With a second argument it draws only after an event.
int main(int count, char **words) {
    armed = words[1];
    potion = calloc(1, sizeof *potion);
    SDL_Init(SDL_INIT_VIDEO);
    SDL_Window *window = SDL_CreateWindow("faults", 0, 0, 200, 200, 0);
    SDL_SetHint(SDL_HINT_FRAMEBUFFER_ACCELERATION, "0");
    SDL_GetWindowSurface(window);
    for (bool goes_on = true; goes_on;) {
        printf("frame %d\n", ++frame);
        SDL_Event event;
        if (count > 2 && SDL_WaitEvent(&event)) goes_on = on_event(&event);
        while (SDL_PollEvent(&event)) goes_on &= on_event(&event);
        look_at_devices();
        SDL_UpdateWindowSurface(window);
        SDL_Delay(10);
        if (held == FRAMES_TO_HOLD) puts("key held");
    }
    free(potion);
    SDL_Quit();
}
