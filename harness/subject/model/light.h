// light.h: what a light build may do, and its short way past the model. run/light.h has the terms.
#ifndef RTK_MODEL_LIGHT_H
#define RTK_MODEL_LIGHT_H

#include "subject/base/system.h"
#include "subject/run/light.h"

// A module with no hooks has been loaded. That ends a run which began as a checked one.
void rtk_light_module_loaded(uintptr_t start, uintptr_t end);
// Ends the run of a light build, unless the command is one that can make use of it.
void rtk_light_require_allowed(void);

// Whether the shim of an atomic operation need only carry it out. Nothing in a light build looks
// for races, so the operation matters only as a count.
static inline __attribute__((always_inline)) bool rtk_atomic_is_free(void) {
    const rtk_thread *self = rtk_self;
    if (!self || RTK_LIKELY(!rtk_light.free_atomics) || self->sched.keeps_turn) return false;
    rtk_light.free_atomics--;
    return true;
}

bool rtk_byte_load_is_free(const volatile void *at, uintptr_t pc);

// The same for a load.
static inline __attribute__((always_inline)) bool
rtk_atomic_load_is_free(const volatile void *at, size_t size, uintptr_t pc) {
    return size == 1 && rtk_self && RTK_UNLIKELY(rtk_light.is_portable)
               ? rtk_byte_load_is_free(at, pc)
               : rtk_atomic_is_free();
}

#endif
