// atomics.h: what an atomic operation means to the scheduler and the detectors. Each is a step,
// then the operation itself, and then one of `loaded`, `stored` and `updated`.
#ifndef RTK_ABI_TSAN_ATOMICS_H
#define RTK_ABI_TSAN_ATOMICS_H

#include "subject/abi/shim.h"
#include "subject/detect/returns.h"

// gcc adds flags above the order itself.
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
    rtk_run.changes += changed;
    rtk_access_check(self, (uintptr_t)at, size, RTK_ATOMIC_WRITE, pc);
    rtk_order_store(self, (const void *)at, rtk_atomic_releases(order));
    if (size >= sizeof at && !rtk_atomic_releases(order))
        rtk_returns_note_relaxed((const void *)at, size);
}

static inline void rtk_atomic_updated(const volatile void *at, size_t size, int order, bool changed,
                                      uintptr_t pc) {
    rtk_thread *self = rtk_self;
    if (!self) return;
    if (size > RTK_GRANULE) rtk_depend(0, RTK_EFFECT_UNKNOWN);
    rtk_run.changes += changed;
    rtk_order_load(self, (const void *)at, rtk_atomic_acquires(order));
    rtk_access_check(self, (uintptr_t)at, size, RTK_ATOMIC_WRITE, pc);
    rtk_order_update(self, (const void *)at, rtk_atomic_releases(order));
    if (size >= sizeof at && !rtk_atomic_releases(order))
        rtk_returns_note_relaxed((const void *)at, size);
}

#endif
