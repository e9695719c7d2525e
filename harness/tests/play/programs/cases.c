// cases.c: small SDL2 programs, chosen by name.
#include <GL/gl.h>
#include <SDL2/SDL.h>
#include <dlfcn.h>
#include <retake/probe.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int shared;
static SDL_AudioDeviceID audio;

static void read_shared(void *user, Uint8 *buffer, int size) {
    (void)user;
    memset(buffer, shared, (size_t)size); // the callback's read
}

static void play_with(int locks) {
    SDL_Init(SDL_INIT_AUDIO);
    audio = SDL_OpenAudioDevice(NULL, 0, &(SDL_AudioSpec){.callback = read_shared}, NULL, 0);
    SDL_PauseAudioDevice(audio, 0);
    for (int i = 0; i < 5; i++) {
        SDL_Delay(30);
        if (locks) SDL_LockAudioDevice(audio);
        shared++; // the game's write
        if (locks) SDL_UnlockAudioDevice(audio);
    }
}

static void audio_locked(void) {
    play_with(1);
}

static void audio_unlocked(void) {
    play_with(0);
}

static void audio_queued(void) {
    static Uint8 second[8000];
    SDL_Init(SDL_INIT_AUDIO);
    audio =
        SDL_OpenAudioDevice(NULL, 0, &(SDL_AudioSpec){8000, AUDIO_U8, 1, .samples = 64}, NULL, 0);
    SDL_QueueAudio(audio, second, sizeof second / 10);
    SDL_PauseAudioDevice(audio, 0);
    Uint32 start = SDL_GetTicks();
    while (SDL_GetQueuedAudioSize(audio)) SDL_Delay(10);
    if (SDL_GetTicks() - start < 99) abort();
}

static int push_message(void *unused) {
    int *message = malloc(sizeof *message);
    *message = 7;
    (void)unused;
    return SDL_PushEvent(&(SDL_Event){.user = {.type = SDL_USEREVENT, .data1 = message}});
}

static void pushed(void) {
    SDL_Init(SDL_INIT_EVENTS);
    SDL_Thread *thread = SDL_CreateThread(push_message, "loader", NULL);
    SDL_Event event;
    if (!SDL_WaitEvent(&event) || *(int *)event.user.data1 != 7) abort();
    free(event.user.data1);
    SDL_WaitThread(thread, NULL);
}

static int drop_odd(void *user, SDL_Event *event) {
    (void)user;
    return event->user.code % 2 == 0;
}

static void queue(void) {
    SDL_Init(SDL_INIT_EVENTS);
    SDL_SetEventFilter(drop_odd, NULL);
    for (int i = 0; i < 8; i++)
        printf("%d ", SDL_PushEvent(&(SDL_Event){.user = {SDL_USEREVENT + i / 4, .code = i}}));
    SDL_Event list[4];
    printf("%d ", SDL_PeepEvents(list, 4, SDL_PEEKEVENT, SDL_USEREVENT + 1, SDL_LASTEVENT));
    printf("%d %d ", list[1].user.code, SDL_HasEvent(SDL_USEREVENT));
    SDL_FlushEvent(SDL_USEREVENT);
    printf("%d %d ", SDL_HasEvent(SDL_USEREVENT), SDL_PollEvent(NULL));
    while (SDL_PollEvent(list)) printf("%d ", list->user.code);
    printf("%d\n", SDL_WaitEventTimeout(list, 5));
}

static void waits(void) {
    SDL_Init(SDL_INIT_VIDEO);
    SDL_CreateWindow("waits", 0, 0, 320, 240, 0);
    puts("ready");
    SDL_Event event;
    while (SDL_WaitEvent(&event) && event.type != SDL_KEYDOWN) continue;
    printf("key %s at %u\n", SDL_GetKeyName(event.key.keysym.sym), event.key.timestamp);
}

static void vsync(void) {
    SDL_Window *window;
    SDL_Renderer *renderer;
    SDL_CreateWindowAndRenderer(64, 64, SDL_WINDOW_OPENGL, &window, &renderer);
    while (SDL_GetTicks() < 300) SDL_RenderPresent(renderer);
}

static void bad_rectangles(void) {
    SDL_Init(SDL_INIT_VIDEO);
    SDL_Renderer *renderer = SDL_CreateRenderer(SDL_CreateWindow("", 0, 0, 64, 64, 0), -1, 0);
    for (uintptr_t frame = 1;; frame++) {
        SDL_RenderFillRects(renderer, frame < 3 ? &(SDL_Rect){0} : (void *)frame, 1); // bad call
        SDL_RenderPresent(renderer);
    }
}

static void gl(void) {
    SDL_Init(SDL_INIT_VIDEO);
    SDL_Window *window = SDL_CreateWindow("gl", 0, 0, 64, 64, SDL_WINDOW_OPENGL);
    SDL_GLContext context = SDL_GL_CreateContext(window);
    void (*clear)(GLbitfield) = (void (*)(GLbitfield))SDL_GL_GetProcAddress("glClear");
    void (*finish)(void) = (void (*)(void))dlsym(dlopen("libGL.so.1", RTLD_NOW), "glFinish");
    if ((uintptr_t)finish > UINT32_MAX) abort(); // It is the library's own, and no stub.
    for (int frame = 1; frame <= 10; frame++) {
        unsigned pixel = 0;
        glClearColor((float)frame / 255, 0, 0, 1);
        clear(GL_COLOR_BUFFER_BIT);
        finish();
        glReadPixels(0, 0, 1, 1, GL_RGB, GL_UNSIGNED_BYTE, &pixel);
        printf("frame %d red %u at %u\n", frame, pixel, SDL_GetTicks());
        SDL_GL_SwapWindow(window);
    }
    SDL_GL_DeleteContext(context);
}

static void joystick(void) {
    SDL_Init(SDL_INIT_JOYSTICK);
    SDL_Joystick *stick =
        SDL_JoystickOpen(SDL_JoystickAttachVirtual(SDL_JOYSTICK_TYPE_GAMECONTROLLER, 2, 1, 0));
    for (Sint16 lean = -2; lean <= 2; lean++) {
        SDL_JoystickSetVirtualAxis(stick, 1, (Sint16)(lean * 1000));
        SDL_JoystickUpdate();
        printf("%s: %d %d\n", SDL_JoystickName(stick), SDL_JoystickGetAxis(stick, 0),
               SDL_JoystickGetAxis(stick, 1));
    }
    SDL_JoystickClose(stick);
}

#define CASE(name) \
    { #name, name }

int main(int argc, char **argv) {
    static const struct {
        const char *name;
        void (*run)(void);
    } cases[] = {CASE(audio_locked), CASE(audio_unlocked), CASE(audio_queued), CASE(pushed),
                 CASE(queue),        CASE(waits),          CASE(vsync),        CASE(bad_rectangles),
                 CASE(gl),           CASE(joystick)};
    for (size_t i = 0; argc > 1 && i < sizeof cases / sizeof *cases; i++) {
        if (strcmp(argv[1], cases[i].name) != 0) continue;
        cases[i].run();
        SDL_Quit();
        rtk_probe_frame_begin(); // A play needs a frame.
        rtk_probe_frame_end();
        return 0;
    }
    return 2;
}
