// atomics.h: what an atomic operation means to the scheduler and the detectors.
//
// A shim begins with one of the rtk_atomic_begin functions, which takes the step. It carries out
// the operation itself, on the `cell` that it was given, and reports it with one of
// rtk_atomic_loaded, rtk_atomic_stored and rtk_atomic_updated. The cell is the atomic itself,
// unless the search has chosen an older store (weak/memory.h). `changed` says whether the value
// differs now. All is inlined for speed, and does nothing outside control.
#ifndef RTK_MODEL_ATOMICS_H
#define RTK_MODEL_ATOMICS_H

#include "subject/detect/access.h"
#include "subject/detect/desync/flow.h"
#include "subject/detect/exempt.h"
#include "subject/detect/happens_before.h"
#include "subject/detect/returns.h"
#include "subject/detect/reuses.h"
#include "subject/model/weak/memory.h"
#include "subject/model/weak/orders.h"
#include "subject/model/weak/seq_cst.h"
#include "subject/run/effects.h"
#include "subject/sched/scheduler.h"

typedef struct rtk_atomic {
    const volatile void *at;
    volatile void *cell;
    size_t size;
    uintptr_t pc;
} rtk_atomic;

#define RTK_INLINED static inline __attribute__((always_inline))

RTK_INLINED rtk_atomic rtk_atomic_step(const volatile void *at, size_t size, rtk_effect effect,
                                       uintptr_t pc) {
    if (rtk_self) rtk_step_on(rtk_self, RTK_POINT_SYNC, at, effect, pc);
    // A wild address faults here whether memory is weak or not, and so is the same finding.
    (void)*(const volatile char *)at;
    return (rtk_atomic){at, (volatile void *)at, size, pc};
}

RTK_INLINED rtk_atomic rtk_atomic_begin_load(const volatile void *at, size_t size, int order,
                                             uintptr_t pc) {
    rtk_atomic it = rtk_atomic_step(at, size, RTK_EFFECT_READ, pc);
    if (rtk_self && rtk_memory_is_weak()) it.cell = rtk_weak_load(rtk_self, at, size, order, pc);
    return it;
}

// `is_update`: a read-modify-write that can't fail.
RTK_INLINED rtk_atomic rtk_atomic_begin_write(volatile void *at, size_t size, int order,
                                              bool is_update, uintptr_t pc) {
    rtk_atomic it = rtk_atomic_step(at, size, RTK_EFFECT_WRITE, pc);
    if (rtk_self && rtk_memory_is_weak())
        it.cell = rtk_weak_write(rtk_self, at, size, order, is_update, pc);
    return it;
}

RTK_INLINED rtk_atomic rtk_atomic_begin_swap(volatile void *at, size_t size, const void *expected,
                                             int order, int failure_order, uintptr_t pc) {
    rtk_atomic it = rtk_atomic_step(at, size, RTK_EFFECT_WRITE, pc);
    if (rtk_self && rtk_memory_is_weak())
        it.cell = rtk_weak_swap(rtk_self, at, size, expected, order, failure_order, pc);
    return it;
}

// Before a weak compare-and-swap. If this is true, the shim makes a load in its place, and fails.
static inline bool rtk_atomic_fails_by_chance(uintptr_t pc) {
    return rtk_self && rtk_memory_may_be_weak() && rtk_weak_swap_fails(rtk_self, pc);
}

// clang's hook for a compare-and-swap can't fail by chance. So host/cc/weak_swaps.h has the program
// ask first, by three signal fences and then a load of one byte, with no step in between.
static inline void rtk_atomic_note_signal_fence(rtk_thread *self, int order) {
    if (self->model.fenced_at != self->steps) self->model.signal_fences = 0;
    self->model.fenced_at = self->steps;
    self->model.signal_fences = self->model.signal_fences << 4 | (order & 0xf);
}

static inline bool rtk_atomic_is_question(const volatile uint8_t *at) {
    enum { FENCES = __ATOMIC_ACQUIRE << 8 | __ATOMIC_RELEASE << 4 | __ATOMIC_ACQUIRE, BYTE = 'w' };
    rtk_thread *self = rtk_self;
    if (RTK_LIKELY(!self || (self->model.signal_fences & 0xfff) != FENCES)) return false;
    self->model.signal_fences = 0;
    return self->model.fenced_at == self->steps && *at == BYTE;
}

// For a library's function that stands for an operation on the last store, whatever the search.
static inline rtk_atomic rtk_atomic_begin_on_last(volatile void *at, size_t size, bool writes,
                                                  uintptr_t pc) {
    rtk_atomic it = rtk_atomic_step(at, size, writes ? RTK_EFFECT_WRITE : RTK_EFFECT_READ, pc);
    if (rtk_self) rtk_weak_note_seen(rtk_self, at);
    return it;
}

RTK_INLINED void rtk_atomic_loaded(rtk_atomic it, int order) {
    rtk_thread *self = rtk_self;
    if (!self) return;
    rtk_note_atomic(it.at, it.size, RTK_EFFECT_READ);
    rtk_order_load(self, (const void *)it.cell, rtk_atomic_acquires(order));
    rtk_access_check(self, (uintptr_t)it.at, it.size, RTK_ATOMIC_READ, it.pc);
    if (RTK_UNLIKELY(rtk_flow_is_on))
        rtk_flow_note_access(self, (uintptr_t)it.at, it.size, false, it.pc);
    if (it.size >= sizeof(void *) && RTK_UNLIKELY(rtk_run.detailed))
        rtk_reuses_note_read(self, it.at, it.cell, it.size);
}

// What a store and a read-modify-write have in common.
RTK_INLINED void rtk_atomic_written(rtk_thread *self, rtk_atomic it, bool changed) {
    if (rtk_memory_is_weak()) rtk_weak_note_written();
    rtk_note_atomic(it.at, it.size, RTK_EFFECT_WRITE);
    rtk_effects.changes += changed;
    rtk_access_check(self, (uintptr_t)it.at, it.size, RTK_ATOMIC_WRITE, it.pc);
    if (RTK_UNLIKELY(rtk_flow_is_on))
        rtk_flow_note_access(self, (uintptr_t)it.at, it.size, true, it.pc);
}

// Whether this place in the code has not stored to the atomic lately. Such a store counts as a
// change whatever it replaces: that may be unset memory, which must not steer the scheduler.
bool rtk_atomic_store_is_first(const volatile void *at, uintptr_t pc);

RTK_INLINED void rtk_atomic_stored(rtk_atomic it, int order, bool changed) {
    rtk_thread *self = rtk_self;
    if (!self) return;
    rtk_atomic_written(self, it, rtk_atomic_store_is_first(it.at, it.pc) || changed);
    rtk_order_store(self, (const void *)it.cell, rtk_atomic_releases(order));
    if (it.size >= sizeof(void *) && !rtk_atomic_releases(order))
        rtk_returns_note_relaxed((const void *)it.cell, it.size);
}

// A read-modify-write.
RTK_INLINED void rtk_atomic_updated(rtk_atomic it, int order, bool changed) {
    rtk_thread *self = rtk_self;
    if (!self) return;
    rtk_order_load(self, (const void *)it.cell, rtk_atomic_acquires(order));
    rtk_atomic_written(self, it, changed);
    rtk_order_update(self, (const void *)it.cell, rtk_atomic_releases(order));
    if (it.size >= sizeof(void *) && !rtk_atomic_releases(order))
        rtk_returns_note_relaxed((const void *)it.cell, it.size);
}

// In place of that, for a compare-and-swap that has found `expected`.
RTK_INLINED void rtk_atomic_swapped(rtk_atomic it, const void *expected, int order, bool changed) {
    if (rtk_self && it.size >= sizeof(void *) && RTK_UNLIKELY(rtk_run.detailed))
        rtk_reuses_note_swap(rtk_self, it.at, expected, it.size);
    rtk_atomic_updated(it, order, changed);
}

// Under weak memory the order of seq_cst fences matters, so each is a step. It isn't one of those
// that end a canonical turn.
static inline void rtk_atomic_fence(rtk_thread *self, int order, uintptr_t pc) {
    bool is_seq_cst = rtk_atomic_is_seq_cst(order) && rtk_memory_may_be_weak();
    if (is_seq_cst) rtk_step_on(self, RTK_POINT_CALL, &rtk_fences_key, RTK_EFFECT_NONE, pc);
    rtk_order_fence(self, rtk_atomic_acquires(order), false);
    if (is_seq_cst) rtk_fences_pass(self);
    rtk_order_fence(self, false, rtk_atomic_releases(order));
}

// libstdc++ 12's atomic<shared_ptr> is two words: the pointer to the object, and then the pointer
// to its control block, whose low bit is a lock. A load sets that bit with a compare-and-swap,
// reads the first word, and unlocks with a relaxed subtraction. By C++'s rules that read races with
// the next store, but it does no harm, and the type's users can't mend it.
//
// A lock of the program's own may look the same. So the unlock still orders nothing, and we exempt
// just that one read from the race check.
//
// Call this after a pointer-sized compare-and-swap that succeeded and acquires.
static inline void rtk_bit_lock_note_swap(const volatile void *at, uintptr_t old, uintptr_t value) {
    enum { LOWEST_POINTER = 1 << 16 };
    bool is_pointer = old == 0 || (old >= LOWEST_POINTER && old % sizeof old == 0);
    if (rtk_self) rtk_self->model.bit_lock = is_pointer && value == old + 1 ? (uintptr_t)at : 0;
}

// Before rtk_atomic_updated, for any update but a compare-and-swap.
static inline void rtk_bit_lock_note_update(const volatile void *at, bool subtracts_one,
                                            uintptr_t result, int order) {
    if (!rtk_self || rtk_self->model.bit_lock != (uintptr_t)at) return;
    rtk_self->model.bit_lock = 0;
    // With no control block there is no object either.
    if (subtracts_one && !rtk_atomic_releases(order))
        rtk_race_exempt_read(rtk_self, (uintptr_t)at - sizeof result, !result);
}

#endif
