// duel.c: a game with a fixed step, whose hero jumps at a click. Its argument says what the clock
// decides: with `glow`, the hero's colour; with `paced`, how many ticks a frame has, each of which
// is probed; and otherwise nothing.
#include <SDL2/SDL.h>
#include <retake/probe.h>
#include <stdio.h>

int main(int argc, char **argv) {
    const char *way = argc > 1 ? argv[1] : "";
    int is_paced = strcmp(way, "paced") == 0, glows = strcmp(way, "glow") == 0, hero = 0;
    SDL_Init(SDL_INIT_VIDEO);
    SDL_Window *window = SDL_CreateWindow("duel", 0, 0, 320, 240, 0);
    SDL_Surface *surface = SDL_GetWindowSurface(window);
    Uint32 ticks = 0, start = SDL_GetTicks();
    for (int frame = 1, goes_on = 1; goes_on; frame++) {
        for (SDL_Event event; SDL_PollEvent(&event);) {
            if (event.type == SDL_MOUSEBUTTONDOWN) hero += event.button.x;
            goes_on &= event.type != SDL_KEYDOWN;
        }
        for (Uint32 due = is_paced ? (SDL_GetTicks() - start) / 4 : ticks + 1; ticks < due;
             ticks++) {
            hero = (hero * 3 + 1) % 1000003;
            if (is_paced) rtk_probe_state(&hero, sizeof hero);
        }
        Uint32 now = glows ? (Uint32)SDL_GetPerformanceCounter() : ticks * 5; // glow
        SDL_FillRect(surface, &(SDL_Rect){0, 0, 8, 8}, now + 1);
        SDL_UpdateWindowSurface(window);
        printf("frame %d\n", frame);
        SDL_Delay(5);
    }
    SDL_Quit();
    return 0;
}
