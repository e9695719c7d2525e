// cond.c: condition variables. They order nothing themselves: their mutex does.
#include <errno.h>

#include "subject/abi/libc/sync.h"
#include "subject/model/primitives.h"
#include "subject/sched/queues.h"

static uint32_t destroyers;

static void make_with_clock(pthread_cond_t *cond, clockid_t clock) {
    pthread_condattr_t attributes;
    pthread_condattr_init(&attributes);
    pthread_condattr_setclock(&attributes, clock);
    pthread_cond_init(cond, &attributes);
    pthread_condattr_destroy(&attributes);
}

static clockid_t clock_of(const pthread_cond_t *cond) {
    pthread_cond_t monotonic = PTHREAD_COND_INITIALIZER, wall = PTHREAD_COND_INITIALIZER;
    make_with_clock(&monotonic, CLOCK_MONOTONIC);
    make_with_clock(&wall, CLOCK_REALTIME);
    return rtk_primitive_has(cond, &monotonic, &wall, sizeof wall) ? CLOCK_MONOTONIC
                                                                   : CLOCK_REALTIME;
}

int rtk_cond_wait(rtk_thread *self, pthread_cond_t *cond, pthread_mutex_t *mutex, clockid_t clock,
                  const struct timespec *time, uintptr_t pc) {
    if (!rtk_time_is_valid(time)) return EINVAL;
    rtk_step_on(self, RTK_POINT_SYNC, cond, RTK_EFFECT_WRITE, pc);
    rtk_touch(self, cond, RTK_ATOMIC_READ, pc);
    int error = rtk_mutex_give(self, mutex, pc);
    if (error) return error;
    rtk_wait wait = {cond, rtk_deadline_at(clock, time), "a signal on a condition variable",
                     .pc = pc};
    bool woken = rtk_block_loosely(self, wait);
    if (destroyers) rtk_wake_all(&destroyers);
    error = rtk_mutex_take(self, mutex, RTK_NEVER, pc);
    return error || woken ? error : ETIMEDOUT;
}

int pthread_cond_wait(pthread_cond_t *cond, pthread_mutex_t *mutex) {
    RTK_CONTROLLED(pthread_cond_wait, cond, mutex);
    return rtk_cond_wait(self, cond, mutex, CLOCK_MONOTONIC, NULL, pc);
}

int pthread_cond_timedwait(pthread_cond_t *cond, pthread_mutex_t *mutex,
                           const struct timespec *time) {
    RTK_CONTROLLED(pthread_cond_timedwait, cond, mutex, time);
    return rtk_cond_wait(self, cond, mutex, clock_of(cond), time, pc);
}

int pthread_cond_clockwait(pthread_cond_t *cond, pthread_mutex_t *mutex, clockid_t clock,
                           const struct timespec *time) {
    RTK_CONTROLLED(pthread_cond_clockwait, cond, mutex, clock, time);
    return rtk_cond_wait(self, cond, mutex, clock, time, pc);
}

int rtk_cond_signal(rtk_thread *self, pthread_cond_t *cond, bool all, uintptr_t pc) {
    rtk_step_on(self, RTK_POINT_CALL, cond, RTK_EFFECT_WRITE, pc);
    rtk_touch(self, cond, RTK_ATOMIC_READ, pc);
    if (all)
        rtk_wake_all(cond);
    else
        rtk_wake_one(self, cond);
    return 0;
}

int pthread_cond_signal(pthread_cond_t *cond) {
    RTK_CONTROLLED(pthread_cond_signal, cond);
    return rtk_cond_signal(self, cond, false, pc);
}

int pthread_cond_broadcast(pthread_cond_t *cond) {
    RTK_CONTROLLED(pthread_cond_broadcast, cond);
    return rtk_cond_signal(self, cond, true, pc);
}

static bool has_waiter(const pthread_cond_t *cond) {
    RTK_EACH (thread, RTK_THREAD_WAITING)
        if (thread->wait.key == cond) return true;
    return false;
}

// glibc waits for the waiters to leave, which is how a static one hangs a program's exit.
int pthread_cond_destroy(pthread_cond_t *cond) {
    RTK_CONTROLLED(pthread_cond_destroy, cond);
    rtk_depend((uintptr_t)cond, RTK_EFFECT_WRITE);
    for (destroyers++; has_waiter(cond);)
        rtk_block_on(
            self, (rtk_wait){&destroyers, RTK_NEVER,
                             "the threads that still wait on a condition variable that it destroys",
                             .pc = pc});
    destroyers--;
    return 0;
}
