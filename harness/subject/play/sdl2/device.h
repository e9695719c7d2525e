// device.h: calls to a display, GL, input or audio device. A thread is outside control while it
// makes one, and what the call tells the game is an input.
#ifndef RTK_PLAY_SDL2_DEVICE_H
#define RTK_PLAY_SDL2_DEVICE_H

#include "subject/base/system.h"
#include "subject/model/refusal.h"
#include "subject/play/tape.h"

enum { RTK_CALL_WORDS = 18, RTK_CALL_REALS = 8 };

// What fills both of the registers for a result.
typedef struct rtk_device_result {
    long low, high;
} rtk_device_result;

// Every argument register, and enough of the stack for any function's other arguments.
typedef struct rtk_device_call {
    rtk_thread *self;
    uintptr_t pc;
    struct rtk_device_function *function;
    long words[RTK_CALL_WORDS];
    double reals[RTK_CALL_REALS];
    rtk_device_result result;
} rtk_device_call;

typedef struct rtk_device_function {
    const char *name;
    void (*serve)(rtk_device_call *call); // Under control. It sets the result.
    const char *signature;                // For rtk_device_answer.
    const char *picture;                  // For rtk_picture_draw.
    void *real;
    rtk_source *source;
    rtk_source *events; // Those that the call itself queued.
} rtk_device_function;

// A stub notes which function was called, and goes to rtk_device_enter with the arguments as they
// were. So one C function serves them all, and nothing here needs SDL's headers.
#if defined(__x86_64__)
#define RTK_DEVICE_STUB(function)              \
    "endbr64\n"                                \
    "leaq " function "(%rip), %r11\n"          \
    "movq %r11, %fs:rtk_device_called@tpoff\n" \
    "jmp rtk_device_enter\n"
#else
#define RTK_DEVICE_STUB(function)                      \
    "hint #34\n"                                       \
    "adrp x17, " function "\n"                         \
    "add x17, x17, :lo12:" function "\n"               \
    "mrs x16, tpidr_el0\n"                             \
    "add x16, x16, :tprel_hi12:rtk_device_called\n"    \
    "add x16, x16, :tprel_lo12_nc:rtk_device_called\n" \
    "str x17, [x16]\n"                                 \
    "b rtk_device_enter\n"
#endif

// Defines SDL_`name`. Outside control, or in another major version of SDL, it is the real one.
#define RTK_SDL(name, ...)                                                                    \
    __attribute__((used)) static rtk_device_function rtk_sdl_##name = {"SDL_" #name,          \
                                                                       .serve = __VA_ARGS__}; \
    __asm__(".pushsection .text\n.balign 4\n.globl SDL_" #name "\n"                           \
            ".type SDL_" #name ", %function\n"                                                \
            "SDL_" #name ":\n" RTK_DEVICE_STUB("rtk_sdl_" #name) ".popsection")

// Defines one that its signature describes. answers.c has the letters.
#define RTK_SDL_AS(name, signature) RTK_SDL(name, rtk_device_answer, signature)

// The same, for one that draws. picture.c has the letters of `picture`.
#define RTK_SDL_DRAWS(name, signature, picture) RTK_SDL(name, rtk_picture_draw, signature, picture)

// Makes the real call outside control, with real objects in place of handles, and sets the result.
void rtk_device_invoke(rtk_device_call *call);
// The same, but under control.
void rtk_device_invoke_inside(rtk_device_call *call);
// Serves a call as its function's signature says.
void rtk_device_answer(rtk_device_call *call);
// The same, and adds it to the frame's picture.
void rtk_picture_draw(rtk_device_call *call);

// Makes another call of SDL's outside control, for the same caller. Missing arguments are zero.
#define RTK_SDL_DO(call, ...) RTK_SDL_DO_PADDED(call, __VA_ARGS__, 0, 0, 0, 0, 0, 0)
#define RTK_SDL_DO_PADDED(call, function, a, b, c, d, e, ...)                           \
    ({                                                                                  \
        static rtk_device_function rtk_other = {.name = "SDL_" #function};              \
        rtk_device_do(call, &rtk_other,                                                 \
                      (long[]){(long)(a), (long)(b), (long)(c), (long)(d), (long)(e)}); \
    })
long rtk_device_do(const rtk_device_call *call, rtk_device_function *function, const long words[5]);

// The call that this thread has left control for, or NULL.
extern _Thread_local const rtk_device_call *rtk_device_away;
// Notes on the tape that a device crashed the live game. A replay then makes even the calls that
// only draw, so that the crash can come back.
void rtk_device_note_fault(void);

// A real object's address differs from run to run, so the game holds a handle that doesn't.
typedef enum rtk_handle_kind {
    RTK_HANDLE_WINDOW,
    RTK_HANDLE_RENDERER,
    RTK_HANDLE_TEXTURE,
    RTK_HANDLE_OTHER, // Of what a replay never makes, such as a joystick.
    RTK_HANDLE_KINDS,
} rtk_handle_kind;

// Each is 0 for NULL.
long rtk_handle_make(rtk_handle_kind kind, long real);
long rtk_handle_find(rtk_handle_kind kind, long real);
// Any word that is no handle is returned as it is.
long rtk_handle_real(long word);
long rtk_handle_number(long handle);

// Whether a replay must really draw, since the game can see the pixels.
extern bool rtk_device_draws;
// Whether retake has put SDL's dummy video driver in place of a display.
extern bool rtk_device_is_headless;

void rtk_audio_close_all(rtk_device_call *call);
// SDL's event system starts, or stops and forgets its queue, its filter and its watches.
void rtk_events_start(void);
void rtk_events_stop(void);
// After any call. Some queue events at once, as SDL_SetWindowSize does, with no pump.
void rtk_events_take_queued(rtk_device_call *call);

// Before and after each call outside control, to find the libraries that it loads.
void rtk_drivers_look(bool is_after_call);
struct link_map;
// An entry of a module's dynamic section, or 0.
uintptr_t rtk_module_table(const struct link_map *module, long tag, bool is_address);
// Puts a stub that calls `real` outside control into one of the loader's tables.
void rtk_divert_slot(long *slot, const char *name, void *real);

// Which library stands behind SDL's names. sdl2-compat gives SDL2's functions on top of SDL3.
typedef enum rtk_sdl_kind { RTK_SDL_2 = 1, RTK_SDL_2_ON_3, RTK_SDL_OTHER } rtk_sdl_kind;
rtk_sdl_kind rtk_sdl_in_use(void);
// Whether the game has added a timer since SDL last quit.
extern bool rtk_sdl_has_timers;

// Ends a run that has no display for the game's own GL calls.
noreturn void rtk_gl_refuse(void);

#endif
