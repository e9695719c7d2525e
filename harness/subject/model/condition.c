// condition.c: a condition variable orders no accesses itself. Its mutex does.
#include "subject/model/condition.h"

#include <errno.h>

#include "subject/model/cancellation.h"
#include "subject/model/mutex.h"
#include "subject/model/outsiders.h"
#include "subject/model/primitives.h"
#include "subject/model/sync.h"
#include "subject/model/waits.h"
#include "subject/run/effects.h"
#include "subject/sched/queues.h"

// How many threads are in rtk_cond_destroy. They wait on this address.
static uint32_t destroyers;

static void make_with_clock(pthread_cond_t *cond, clockid_t clock) {
    pthread_condattr_t attributes;
    pthread_condattr_init(&attributes);
    pthread_condattr_setclock(&attributes, clock);
    RTK_REAL(pthread_cond_init)(cond, &attributes);
    pthread_condattr_destroy(&attributes);
}

clockid_t rtk_cond_clock(const pthread_cond_t *cond) {
    pthread_cond_t monotonic = PTHREAD_COND_INITIALIZER, wall = PTHREAD_COND_INITIALIZER;
    make_with_clock(&monotonic, CLOCK_MONOTONIC);
    make_with_clock(&wall, CLOCK_REALTIME);
    return rtk_primitive_has(cond, &monotonic, &wall, sizeof wall) ? CLOCK_MONOTONIC
                                                                   : CLOCK_REALTIME;
}

int rtk_cond_wait(rtk_thread *self, pthread_cond_t *cond, pthread_mutex_t *mutex, clockid_t clock,
                  const struct timespec *time, uintptr_t pc) {
    if (!rtk_time_is_valid(time)) return EINVAL;
    rtk_sync_enter(self, RTK_POINT_SYNC, cond, pc);
    rtk_cancellation_point(self, pc);
    int error = rtk_mutex_give(self, mutex, pc);
    if (error) return error;
    rtk_wait wait = {cond, rtk_deadline_at(clock, time), "a signal on a condition variable",
                     .pc = pc, .is_cancellable = true};
    self->sched.was_cut_short = false;
    bool woken = rtk_block_loosely(self, wait);
    // A waiter that a signal has picked returns, and is cancelled later, so that no wake-up is
    // lost.
    bool is_cancelled = self->sched.was_cut_short && rtk_cancel_is_due(self);
    if (destroyers) rtk_wake_all(&destroyers);
    error = rtk_mutex_take(self, mutex, RTK_NEVER, pc);
    if (is_cancelled) rtk_cancellation_point(self, pc);
    return error || woken ? error : ETIMEDOUT;
}

int rtk_cond_signal(rtk_thread *self, pthread_cond_t *cond, bool all, uintptr_t pc) {
    rtk_sync_enter(self, RTK_POINT_CALL, cond, pc);
    if (RTK_UNLIKELY(rtk_outsiders_may_wait())) RTK_REAL(pthread_cond_broadcast)(cond);
    if (all)
        rtk_wake_all(cond);
    else
        rtk_wake_one(self, cond);
    return 0;
}

static bool has_waiter(const pthread_cond_t *cond) {
    RTK_EACH (thread, RTK_THREAD_WAITING)
        if (thread->sched.wait.key == cond) return true;
    return false;
}

int rtk_cond_init(rtk_thread *self, pthread_cond_t *cond, const pthread_condattr_t *attributes,
                  uintptr_t pc) {
    rtk_sync_make(self, cond, pc);
    return RTK_REAL(pthread_cond_init)(cond, attributes);
}

int rtk_cond_destroy(rtk_thread *self, pthread_cond_t *cond, uintptr_t pc) {
    rtk_touch(self, cond, RTK_WRITE, pc);
    rtk_depend((uintptr_t)cond, RTK_EFFECT_WRITE);
    for (destroyers++; has_waiter(cond);)
        rtk_block_on(
            self, (rtk_wait){&destroyers, RTK_NEVER,
                             "the threads that still wait on a condition variable that it destroys",
                             .pc = pc});
    destroyers--;
    return 0;
}
