// sync.h: the parts that the synchronisation primitives are built from. Only the model includes it.
//
// An operation on a primitive goes through these stages, in this order:
//
//   1. Step: another thread may run first. The step names the object, which tells the exhaustive
//      search that the operation depends on the object's other operations.
//   2. Touch: the object's memory must be alive, and must not race with a destroy or a free.
//   3. Try the operation. If it can't go ahead, wait on the object and go back to 2.
//   4. Order: a thread that takes the object acquires its clock. A thread that gives it releases
//      its own clock, and counts a change so that a spinning thread isn't taken for a livelock.
//   5. Wake the object's waiters.
//
// rtk_sync_take is all of that for an operation that takes, and rtk_sync_enter followed by
// rtk_sync_give for one that gives. spinlock.c is the shortest example. No other thread runs
// between two stages, except at a step or a wait.
#ifndef RTK_MODEL_SYNC_H
#define RTK_MODEL_SYNC_H

#include "subject/detect/happens_before.h"
#include "subject/detect/lifetimes.h"
#include "subject/model/access.h"
#include "subject/model/time.h"
#include "subject/run/effects.h"
#include "subject/sched/scheduler.h"

// Stage 1 alone.
static inline void rtk_sync_step(rtk_thread *self, const volatile void *object, uintptr_t pc) {
    rtk_step_on(self, RTK_POINT_SYNC, object, RTK_EFFECT_WRITE, pc);
}

// Stages 1 and 2. `kind` is RTK_POINT_SYNC for an operation that takes or reads, and RTK_POINT_CALL
// for one that only gives.
static inline void rtk_sync_enter(rtk_thread *self, rtk_point_kind kind,
                                  const volatile void *object, uintptr_t pc) {
    rtk_step_on(self, kind, object, RTK_EFFECT_WRITE, pc);
    rtk_touch(self, object, RTK_ATOMIC_READ, pc);
}

// For the call that makes the object anew. What was released on it before orders nothing more.
static inline void rtk_sync_make(rtk_thread *self, const volatile void *object, uintptr_t pc) {
    rtk_touch(self, object, RTK_WRITE, pc);
    rtk_order_forget((const void *)object);
}

// Tries to take the object, and never waits. It does nothing else to the run, except that it may
// count a change.
typedef bool rtk_sync_attempt(void *object);

// Stages 2 to 4, with no wait. False if the attempt failed.
static inline bool rtk_sync_try(rtk_thread *self, void *object, rtk_sync_attempt *attempt,
                                uintptr_t pc) {
    rtk_touch(self, object, RTK_ATOMIC_READ, pc);
    if (!attempt(object)) return false;
    rtk_order_acquire(self, object);
    return true;
}

// After a call that tried once and failed. It has only read the object, so a loop of such calls is
// one wait to the exhaustive search.
static inline void rtk_sync_note_refusal(const volatile void *object) {
    rtk_note_atomic(object, 1, RTK_EFFECT_READ);
}

// Stages 1 to 4. `what` completes "waits for" in a report, and a NULL time is no deadline. False if
// the deadline came first.
static inline bool rtk_sync_take(rtk_thread *self, void *object, rtk_sync_attempt *attempt,
                                 const char *what, clockid_t clock, const struct timespec *time,
                                 uintptr_t pc) {
    rtk_sync_step(self, object, pc);
    uint64_t deadline_ns = time ? rtk_deadline_at(clock, time) : RTK_NEVER;
    while (!rtk_sync_try(self, object, attempt, pc))
        if (!rtk_block_on(self, (rtk_wait){object, deadline_ns, what, .pc = pc})) return false;
    return true;
}

// Stage 4 for an operation that gives. `key` is usually the object.
static inline void rtk_sync_release(rtk_thread *self, const void *key) {
    rtk_effects.changes++;
    rtk_order_release(self, key);
}

// Stages 4 and 5 for an operation that gives.
static inline void rtk_sync_give(rtk_thread *self, const void *object) {
    rtk_sync_release(self, object);
    rtk_wake_all(object);
}

// After an unlock that woke a waiter. Otherwise a thread that locks in a loop could take the lock
// again each time before the waiter runs.
static inline void rtk_sync_end_turn(rtk_thread *self, uintptr_t pc) {
    rtk_step(self, (rtk_point){.kind = RTK_POINT_TURN_END, .effect = RTK_EFFECT_NONE, .pc = pc});
}

#endif
