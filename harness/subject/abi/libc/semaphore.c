// semaphore.c: POSIX semaphores. The count is glibc's own, and only the waiting is ours.
#include <errno.h>
#include <semaphore.h>

#include "subject/abi/shim.h"

static bool try_take(rtk_thread *self, sem_t *semaphore, uintptr_t pc) {
    rtk_touch(self, semaphore, RTK_ATOMIC_READ, pc);
    if (RTK_REAL(sem_trywait)(semaphore) != 0) return false;
    rtk_run.changes++;
    rtk_order_acquire(self, semaphore);
    return true;
}

static int wait_until(rtk_thread *self, sem_t *semaphore, clockid_t clock,
                      const struct timespec *time, uintptr_t pc) {
    if (!rtk_time_is_valid(time)) return rtk_fail_with(EINVAL);
    rtk_step_on(self, RTK_POINT_SYNC, semaphore, RTK_EFFECT_WRITE, pc);
    uint64_t deadline_ns = rtk_deadline_at(clock, time);
    int saved = errno;
    while (!try_take(self, semaphore, pc)) {
        if (rtk_block_on(self, (rtk_wait){semaphore, deadline_ns, "a semaphore", .pc = pc}))
            continue;
        errno = ETIMEDOUT;
        return -1;
    }
    errno = saved;
    return 0;
}

int sem_wait(sem_t *semaphore) {
    RTK_CONTROLLED(sem_wait, semaphore);
    return wait_until(self, semaphore, CLOCK_REALTIME, NULL, pc);
}

int sem_timedwait(sem_t *semaphore, const struct timespec *time) {
    RTK_CONTROLLED(sem_timedwait, semaphore, time);
    return wait_until(self, semaphore, CLOCK_REALTIME, time, pc);
}

int sem_clockwait(sem_t *semaphore, clockid_t clock, const struct timespec *time) {
    RTK_CONTROLLED(sem_clockwait, semaphore, clock, time);
    return wait_until(self, semaphore, clock, time, pc);
}

int sem_trywait(sem_t *semaphore) {
    RTK_CONTROLLED(sem_trywait, semaphore);
    rtk_step_on(self, RTK_POINT_SYNC, semaphore, RTK_EFFECT_WRITE, pc);
    return try_take(self, semaphore, pc) ? 0 : -1;
}

int sem_getvalue(sem_t *semaphore, int *value) {
    RTK_CONTROLLED(sem_getvalue, semaphore, value);
    rtk_step_on(self, RTK_POINT_SYNC, semaphore, RTK_EFFECT_WRITE, pc);
    rtk_touch(self, semaphore, RTK_ATOMIC_READ, pc);
    rtk_order_acquire(self, semaphore);
    return RTK_REAL(sem_getvalue)(semaphore, value);
}

int sem_post(sem_t *semaphore) {
    RTK_CONTROLLED(sem_post, semaphore);
    rtk_step_on(self, RTK_POINT_CALL, semaphore, RTK_EFFECT_WRITE, pc);
    rtk_touch(self, semaphore, RTK_ATOMIC_READ, pc);
    rtk_run.changes++;
    rtk_order_release(self, semaphore);
    rtk_wake_all(semaphore);
    return RTK_REAL(sem_post)(semaphore);
}
