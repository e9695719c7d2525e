// effects.h: tells the rest of the harness what an operation did.
//
// The check for spins needs to know whether anything has changed, and the exhaustive search needs
// to know which operations conflict. The model reports both here.
#ifndef RTK_RUN_EFFECTS_H
#define RTK_RUN_EFFECTS_H

#include "subject/run/thread.h"

// What a step does to something that another thread might touch.
typedef enum rtk_effect {
    RTK_EFFECT_UNKNOWN, // Anything, to anything.
    RTK_EFFECT_NONE,
    RTK_EFFECT_READ,
    RTK_EFFECT_WRITE,
    RTK_EFFECT_LOCK, // Having waited for as long as it took.
    RTK_EFFECT_TRY,  // Takes a lock, where it might as well have failed.
    RTK_EFFECT_UNLOCK,
} rtk_effect;

typedef struct rtk_effects_state {
    uint64_t changes; // Moves whenever something happens that could end a spin.
    // NULL unless the search is exhaustive. A key stands for the aligned 8 bytes that it lies in.
    void (*depend)(uintptr_t key, rtk_effect effect);
    // For a plain access, which takes only some of those: `bytes` has a bit for each.
    void (*depend_on_bytes)(uintptr_t address, uint8_t bytes, rtk_effect effect);
    bool depends_on_accesses; // That is set.
    // If not NULL, it hears what each atomic operation turned out to do: a swap that fails only
    // reads.
    void (*after_atomic)(uintptr_t address, size_t size, rtk_effect effect);
} rtk_effects_state;

extern rtk_effects_state rtk_effects;

// Writes to a thread's own stack are part of its fingerprint, and no change to others.
static inline void rtk_note_write(const rtk_thread *thread, uintptr_t address) {
    rtk_effects.changes +=
        (address - thread->locals_low >= thread->locals_size) & !thread->observing;
}

static inline void rtk_depend(uintptr_t key, rtk_effect effect) {
    if (__builtin_expect(rtk_effects.depend != NULL, 0)) rtk_effects.depend(key, effect);
}

static inline void rtk_note_atomic(const volatile void *at, size_t size, rtk_effect effect) {
    if (__builtin_expect(rtk_effects.after_atomic != NULL, 0))
        rtk_effects.after_atomic((uintptr_t)at, size, effect);
}

#endif
