// environment.h: SDL3's own copy of the environment, in a play.
//
// SDL3 copies all of `environ` as it starts, and takes its hints from the copy. The steps and the
// allocations of that would differ on each machine. So it is shown a short list instead, which is
// an input: its own variables, those that say where things are, and whatever the game sets itself.
#ifndef RTK_PLAY_SDL3_ENVIRONMENT_H
#define RTK_PLAY_SDL3_ENVIRONMENT_H

#include <stdbool.h>

bool rtk_sdl3_is_linked_in(void);
// Before any run. SDL3 is to play through ALSA, or in silence if it was built without that.
void rtk_sdl3_choose_sound(void);
// As a play begins. It does nothing unless the game has SDL3.
void rtk_sdl3_environment_begin(void);
// The game has set or removed this variable. The name may be followed by `=`.
void rtk_sdl3_environment_follow(const char *name);

#endif
