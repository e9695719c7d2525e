// sketch.c: the game that pictures.db is a play of. Right moves its sprite, and X fails.
#include <SDL2/SDL.h>
#include <assert.h>

int main(void) {
    SDL_Init(SDL_INIT_VIDEO);
    SDL_Renderer *screen = SDL_CreateRenderer(SDL_CreateWindow("sketch", 0, 0, 64, 40, 0), -1, 0);
    SDL_Texture *sprite = SDL_CreateTexture(screen, SDL_PIXELFORMAT_RGB888, 0, 5, 1);
    SDL_UpdateTexture(sprite, NULL, (Uint32[]){0xff0000, 0xff00, 0xff, 0xffff00, 0xffffff}, 20);
    for (int x = 0;; SDL_Delay(100)) {
        for (SDL_Event event; SDL_PollEvent(&event);)
            assert(event.type != SDL_KEYDOWN || event.key.keysym.sym != SDLK_x);
        x += SDL_GetKeyboardState(NULL)[SDL_SCANCODE_RIGHT];
        SDL_SetRenderDrawColor(screen, 0, 0, 80, 255);
        SDL_RenderClear(screen);
        SDL_RenderCopy(screen, sprite, NULL, &(SDL_Rect){x * 4, 10, 10, 10});
        SDL_RenderPresent(screen);
    }
}
