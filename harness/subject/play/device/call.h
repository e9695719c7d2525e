// call.h: calls to a display, GL, input or audio device. A thread is outside control while it makes
// one, and what the call tells the game is an input.
//
// The game calls a *stub* in place of the library's function (library.h says how it comes to). The
// stub packs the arguments into an rtk_device_call, with no knowledge of their types, and passes
// that to the function's `serve`. That makes the real call with rtk_device_invoke, or answers from
// the tape. Most functions need no code of their own: rtk_device_answer serves them by their
// signature.
#ifndef RTK_PLAY_DEVICE_CALL_H
#define RTK_PLAY_DEVICE_CALL_H

#include "subject/base/system.h"
#include "subject/model/refusal.h"
#include "subject/play/tape.h"

enum { RTK_CALL_WORDS = 18, RTK_CALL_REALS = 8 };

// What fills both of the registers for a result. The bits of a float or a double are in `low`.
typedef struct rtk_device_result {
    long low, high;
} rtk_device_result;

// Every argument register, and enough of the stack for any function's other arguments. Integers and
// pointers are in `words`, where only as many bytes as the type has are set. Floats and doubles are
// counted apart, in `reals`; a float is the first four bytes of one.
typedef struct rtk_device_call {
    rtk_thread *self;
    uintptr_t pc;
    struct rtk_device_function *function;
    long words[RTK_CALL_WORDS];
    double reals[RTK_CALL_REALS];
    rtk_device_result result;
} rtk_device_call;

typedef struct rtk_device_function {
    void (*enter)(void); // Where its stub jumps to: one of the two below.
    const char *name;
    const struct rtk_device_library *library; // NULL for a driver's destructor.
    void (*serve)(rtk_device_call *call);     // Under control. It sets the result.
    const char *signature;                    // For rtk_device_answer, or the library's like of it.
    const void *plan;                         // What the library has made of the signature.
    void *real;
    rtk_source *source;
    rtk_source *events; // Those that the call itself queued.
} rtk_device_function;

// For stubs only. The second is for a function that returns a float or a double.
extern void rtk_device_enter(void) __asm__("rtk_device_enter_for_words");
extern void rtk_device_enter_real(void) __asm__("rtk_device_enter_for_real");

// A stub notes which function was called, and goes on with the arguments as they were. So one C
// function serves them all, and nothing here needs the library's headers.
#if defined(__x86_64__)
#define RTK_DEVICE_STUB(function)              \
    "endbr64\n"                                \
    "leaq " function "(%rip), %r11\n"          \
    "movq %r11, %fs:rtk_device_called@tpoff\n" \
    "jmp *(%r11)\n"
#define RTK_DEVICE_STUB_SIZE 24
#else
#define RTK_DEVICE_STUB(function)                      \
    "hint #34\n"                                       \
    "adrp x17, " function "\n"                         \
    "add x17, x17, :lo12:" function "\n"               \
    "mrs x16, tpidr_el0\n"                             \
    "add x16, x16, :tprel_hi12:rtk_device_called\n"    \
    "add x16, x16, :tprel_lo12_nc:rtk_device_called\n" \
    "str x17, [x16]\n"                                 \
    "ldr x16, [x17]\n"                                 \
    "br x16\n"
#define RTK_DEVICE_STUB_SIZE 40
#endif

// Makes the real call outside control, with real objects in place of handles in its first four
// words, and sets the result.
void rtk_device_invoke(rtk_device_call *call);
// The same, but under control.
void rtk_device_invoke_inside(rtk_device_call *call);
// Serves a call as its function's signature says. answers.c has the letters.
void rtk_device_answer(rtk_device_call *call);

// These go around any other work outside control, such as several real calls in a row. The first
// returns errno, which the second puts back.
int rtk_device_leave(const rtk_device_call *call);
void rtk_device_return(const rtk_device_call *call, int error);

// Makes another call to a library outside control, for the same caller, and returns its result.
// It takes up to eight words, and missing ones are zero.
#define RTK_DEVICE_DO(call, library, ...) \
    RTK_DEVICE_DO_PADDED(call, library, __VA_ARGS__, 0, 0, 0, 0, 0, 0, 0, 0, 0)
#define RTK_DEVICE_DO_PADDED(call, its_library, its_name, a, b, c, d, e, f, g, h, ...)           \
    ({                                                                                           \
        static rtk_device_function rtk_other = {.name = (its_name), .library = (its_library)};   \
        rtk_device_do(call, &rtk_other,                                                          \
                      (long[]){(long)(a), (long)(b), (long)(c), (long)(d), (long)(e), (long)(f), \
                               (long)(g), (long)(h)});                                           \
    })
long rtk_device_do(const rtk_device_call *call, rtk_device_function *function, const long words[8]);
// The library's own function. Unless `is_needed`, NULL if there is none.
void *rtk_device_real(rtk_device_function *function, bool is_needed);

// The call that this thread has left control for, or NULL.
extern _Thread_local const rtk_device_call *rtk_device_away;
// Notes on the tape that a device crashed the live game. A replay then makes even the calls that
// only draw, so that the crash can come back.
void rtk_device_note_fault(void);

// Whether a replay must really draw, since the game can see the pixels.
extern bool rtk_device_draws;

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
// One that stands for no real object.
long rtk_handle_make_up(rtk_handle_kind kind);
// Any word that is no handle is returned as it is.
long rtk_handle_real(long word);
long rtk_handle_number(long handle);

#endif
