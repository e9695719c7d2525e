// quitter.c: a game that is told to stop. Its argument says how it takes the signal.
#include <SDL2/SDL.h>
#include <retake/probe.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static volatile sig_atomic_t caught;
static int frame;

// NOLINTBEGIN(bugprone-signal-handler): games do save from their handlers.
static void save(void) {
    FILE *file = fopen("save", "w");
    fprintf(file, "%d", frame);
    fclose(file);
    printf("play saved in %d, signal %d\n", frame, caught);
}

// NOLINTEND(bugprone-signal-handler)

static void note(int number) {
    caught = number;
}

static void save_and_die(int number) {
    caught = number;
    save();
    signal(number, SIG_DFL);
    raise(number);
}

static int play(void *way) {
    SDL_Init(SDL_INIT_VIDEO);
    SDL_Window *window = SDL_CreateWindow("", 0, 0, 8, 8, 0);
    SDL_GetWindowSurface(window);
    while (!strcmp(way, "refuses") || !(caught || SDL_QuitRequested())) {
        printf("frame %d\n", ++frame);
        SDL_UpdateWindowSurface(window);
        SDL_Delay(5);
    }
    save();
    SDL_Quit();
    return 0;
}

int main(int argc, char **argv) {
    char *way = argv[argc - 1];
    if (!strcmp(way, "default")) SDL_SetHint(SDL_HINT_NO_SIGNAL_HANDLERS, "1");
    if (!strcmp(way, "dies")) signal(SIGINT, save_and_die);
    if (!strcmp(way, "handles") || !strcmp(way, "sleeps")) {
        signal(SIGINT, note);
        signal(SIGTERM, note);
    }
    if (strcmp(way, "sleeps") != 0) return play(way);
    rtk_probe_frame_begin(); // A play needs a frame.
    rtk_probe_frame_end();
    for (; !caught; usleep(5000)) printf("frame %d\n", ++frame);
    save();
    return 0;
}
