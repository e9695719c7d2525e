// atomics.h: what an atomic operation means to the scheduler and the detectors. Every load sees the
// latest store, and memory orders decide only what happens before what.
//
// A shim calls rtk_atomic_step, carries out the operation itself, and reports it with one of
// rtk_atomic_loaded, rtk_atomic_stored and rtk_atomic_updated. No other thread runs after the step,
// so the report may also come before the operation. `changed` says whether the value differs now.
// All is inlined for speed. Those four functions do nothing outside control.
#ifndef RTK_MODEL_ATOMICS_H
#define RTK_MODEL_ATOMICS_H

#include "subject/detect/access.h"
#include "subject/detect/exempt.h"
#include "subject/detect/happens_before.h"
#include "subject/detect/returns.h"
#include "subject/run/effects.h"
#include "subject/sched/scheduler.h"

// The order is in the low 8 bits. gcc may set flags above them.
static inline bool rtk_atomic_acquires(int order) {
    order &= 0xff;
    return order != __ATOMIC_RELAXED && order != __ATOMIC_RELEASE;
}

static inline bool rtk_atomic_releases(int order) {
    return (order & 0xff) >= __ATOMIC_RELEASE;
}

static inline void rtk_atomic_step(const volatile void *at, bool writes, uintptr_t pc) {
    if (rtk_self)
        rtk_step_on(rtk_self, RTK_POINT_SYNC, at, writes ? RTK_EFFECT_WRITE : RTK_EFFECT_READ, pc);
}

static inline void rtk_atomic_loaded(const volatile void *at, size_t size, int order,
                                     uintptr_t pc) {
    rtk_thread *self = rtk_self;
    if (!self) return;
    if (size > RTK_GRANULE) rtk_depend(0, RTK_EFFECT_UNKNOWN);
    rtk_order_load(self, (const void *)at, rtk_atomic_acquires(order));
    rtk_access_check(self, (uintptr_t)at, size, RTK_ATOMIC_READ, pc);
}

static inline void rtk_atomic_stored(const volatile void *at, size_t size, int order, bool changed,
                                     uintptr_t pc) {
    rtk_thread *self = rtk_self;
    if (!self) return;
    if (size > RTK_GRANULE) rtk_depend(0, RTK_EFFECT_UNKNOWN);
    rtk_effects.changes += changed;
    rtk_access_check(self, (uintptr_t)at, size, RTK_ATOMIC_WRITE, pc);
    rtk_order_store(self, (const void *)at, rtk_atomic_releases(order));
    if (size >= sizeof at && !rtk_atomic_releases(order))
        rtk_returns_note_relaxed((const void *)at, size);
}

// A read-modify-write.
static inline void rtk_atomic_updated(const volatile void *at, size_t size, int order, bool changed,
                                      uintptr_t pc) {
    rtk_thread *self = rtk_self;
    if (!self) return;
    if (size > RTK_GRANULE) rtk_depend(0, RTK_EFFECT_UNKNOWN);
    rtk_effects.changes += changed;
    rtk_order_load(self, (const void *)at, rtk_atomic_acquires(order));
    rtk_access_check(self, (uintptr_t)at, size, RTK_ATOMIC_WRITE, pc);
    rtk_order_update(self, (const void *)at, rtk_atomic_releases(order));
    if (size >= sizeof at && !rtk_atomic_releases(order))
        rtk_returns_note_relaxed((const void *)at, size);
}

static inline void rtk_atomic_fence(rtk_thread *self, int order) {
    rtk_order_fence(self, rtk_atomic_acquires(order), rtk_atomic_releases(order));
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
