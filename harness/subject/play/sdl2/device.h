// device.h: what the files that stand in front of SDL2 share. retake defines SDL's names itself.
#ifndef RTK_PLAY_SDL2_DEVICE_H
#define RTK_PLAY_SDL2_DEVICE_H

#include "subject/play/device/library.h"
#include "subject/play/sdl2/signatures.inc"

extern const rtk_device_library rtk_library_sdl2;

// Defines SDL_`name`. Outside control, or in another major version of SDL, it is the real one.
#define RTK_SDL(name, ...)                                                        \
    __attribute__((used)) static rtk_device_function rtk_sdl_##name = {           \
        rtk_device_enter, "SDL_" #name, &rtk_library_sdl2, .serve = __VA_ARGS__}; \
    __asm__(".pushsection .text\n.balign 4\n.globl SDL_" #name "\n"               \
            ".type SDL_" #name ", %function\n"                                    \
            "SDL_" #name ":\n" RTK_DEVICE_STUB("rtk_sdl_" #name) ".popsection")

// Defines one that has a signature. `how` is its first letter (see device/answers.c), and the rest
// comes from SDL's headers: run harness/tables/generate.py after adding one.
#define RTK_SDL_BY(name, serve, how) RTK_SDL(name, serve, how RTK_SDL_TAKES_##name)
// The same, for one that needs no code of its own.
#define RTK_SDL_AS(name, how) RTK_SDL_BY(name, rtk_device_answer, how)

// Makes another call of SDL's outside control, for the same caller. Missing arguments are zero.
#define RTK_SDL_DO(call, ...) RTK_SDL_DO_PADDED(call, __VA_ARGS__, 0)
#define RTK_SDL_DO_PADDED(call, name, ...) \
    RTK_DEVICE_DO(call, &rtk_library_sdl2, "SDL_" #name, __VA_ARGS__)

// Whether retake has put SDL's dummy video driver in place of a display.
extern bool rtk_device_is_headless;

void rtk_audio_close_all(rtk_device_call *call);
// SDL's event system starts, or stops and forgets its queue, its filter and its watches.
void rtk_events_start(void);
void rtk_events_stop(void);
// After any call. Some queue events at once, as SDL_SetWindowSize does, with no pump.
void rtk_events_take_queued(rtk_device_call *call);

// Which library stands behind SDL's names. sdl2-compat gives SDL2's functions on top of SDL3.
typedef enum rtk_sdl_kind { RTK_SDL_2 = 1, RTK_SDL_2_ON_3, RTK_SDL_OTHER } rtk_sdl_kind;
rtk_sdl_kind rtk_sdl_in_use(void);
// Whether the game has added a timer since SDL last quit.
extern bool rtk_sdl_has_timers;

// Before SDL_GL_SwapWindow.
void rtk_sdl_gl_hand_over(rtk_device_call *call);

#endif
