// libc_state.h: the state that libc keeps for all threads, and doesn't lock.
//
// A call by instrumented code is an access to that state, and so can race. Where libc returns a
// pointer to the state, as localtime does, the access is to that memory, and the program's own
// reads of it race too. Elsewhere a byte of retake's stands for the state.
//
// RTK_ATOMIC_WRITE is for a change that libc makes under a lock which readers don't take. Two such
// changes don't race with each other.
//
// Each function does nothing outside control, or for a call that a library made.
#ifndef RTK_MODEL_LIBC_STATE_H
#define RTK_MODEL_LIBC_STATE_H

#include "subject/model/access.h"

typedef enum rtk_libc_state {
    RTK_STATE_ENVIRONMENT,
    RTK_STATE_STRTOK,
    RTK_STATE_DRAND48,
    RTK_STATE_HSEARCH,
    RTK_STATE_COUNT,
} rtk_libc_state;

// Before the call.
void rtk_libc_state_use(rtk_libc_state state, rtk_access access, uintptr_t pc);
// Before a call of setlocale. `category` may be LC_ALL, or invalid.
void rtk_libc_state_use_locale(int category, rtk_access access, uintptr_t pc);
// Before a call that obeys the thread's locale, which is mostly the global one.
void rtk_libc_state_obey_locale(int category, uintptr_t pc);

// After a call that has filled a static result, which may be NULL. A finding calls it `caption`.
void rtk_libc_state_fill(const void *result, size_t size, rtk_access access, const char *caption,
                         uintptr_t pc);
void rtk_libc_state_fill_text(const char *text, rtk_access access, const char *caption,
                              uintptr_t pc);

#endif
