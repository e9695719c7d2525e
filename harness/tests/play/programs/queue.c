// queue.c: prints what SDL's event queue holds after each call that changes it with no pump.
#include <SDL2/SDL.h>
#include <retake/probe.h>
#include <stdio.h>

static void show(const char *after) {
    SDL_Event events[32];
    int count = SDL_PeepEvents(events, 32, SDL_GETEVENT, SDL_FIRSTEVENT, SDL_LASTEVENT);
    printf("%s:", after);
    for (int i = 0; i < count; i++) {
        Uint32 type = events[i].type;
        // Some releases of sdl2-compat also let SDL3's own window events through.
        if (type > SDL_SYSWMEVENT && type < SDL_KEYDOWN) continue;
        printf(" %x/%d", type, type == SDL_WINDOWEVENT ? events[i].window.event : 0);
    }
    putchar('\n');
}

static int push(Uint32 type) {
    return SDL_PushEvent(&(SDL_Event){.type = type});
}

static int count(void *counter, SDL_Event *event) {
    *(int *)counter += event->type == SDL_WINDOWEVENT;
    return 0;
}

static void change_window(SDL_Window *window) {
    SDL_SetWindowSize(window, 20, 20);
    push(SDL_USEREVENT);
    show("a resize, and then a push");
    SDL_SetWindowSize(window, 30, 30);
    SDL_SetWindowSize(window, 40, 40);
    show("two resizes");
    SDL_SetWindowSize(window, 50, 50);
    SDL_FlushEvent(SDL_WINDOWEVENT);
    SDL_PumpEvents();
    show("a flush");
    int watched = 0;
    SDL_AddEventWatch(count, &watched);
    SDL_HideWindow(window);
    printf("watched at once: %d\n", watched > 0);
    SDL_DelEventWatch(count, &watched);
    SDL_FlushEvent(SDL_WINDOWEVENT);
}

static void ignore_types(void) {
    push(SDL_MOUSEMOTION);
    push(SDL_JOYBUTTONDOWN);
    push(SDL_USEREVENT);
    printf("was %d\n", SDL_EventState(SDL_MOUSEMOTION, SDL_IGNORE));
    SDL_EventState(SDL_USEREVENT, SDL_QUERY);
    SDL_JoystickEventState(SDL_IGNORE);
    show("ignoring");
}

int main(void) {
    SDL_Init(SDL_INIT_VIDEO);
    SDL_Window *window = SDL_CreateWindow("", 0, 0, 10, 10, SDL_WINDOW_RESIZABLE);
    printf("made: %d\n", SDL_HasEvent(SDL_WINDOWEVENT));
    for (SDL_Event event; SDL_PollEvent(&event);) continue;
    change_window(window);
    ignore_types();
    push(SDL_USEREVENT);
    SDL_QuitSubSystem(SDL_INIT_VIDEO);
    printf("stopped: %d\n", push(SDL_USEREVENT) > 0);
    SDL_Init(SDL_INIT_EVENTS);
    show("a new start");
    SDL_Quit();
    rtk_probe_frame_begin(); // A play needs a frame.
    rtk_probe_frame_end();
    return 0;
}
