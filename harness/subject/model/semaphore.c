// semaphore.c: libc keeps each semaphore's count, and the model does the waiting.
#include "subject/model/semaphore.h"

#include <errno.h>

#include "subject/model/sync.h"
#include "subject/model/waits.h"
#include "subject/run/effects.h"

static bool decrement(void *semaphore) {
    if (RTK_REAL(sem_trywait)(semaphore) != 0) return false;
    rtk_effects.changes++;
    return true;
}

static bool is_posted(const void *semaphore) {
    int value = 0;
    return RTK_REAL(sem_getvalue)((sem_t *)semaphore, &value) == 0 && value > 0;
}

int rtk_semaphore_wait(rtk_thread *self, sem_t *semaphore, clockid_t clock,
                       const struct timespec *time, uintptr_t pc) {
    if (!rtk_time_is_valid(time)) return EINVAL;
    rtk_sync_step(self, semaphore, pc);
    rtk_cancellation_point(self, pc);
    rtk_wait wait = {semaphore, rtk_deadline_at(clock, time), "a semaphore", .pc = pc,
                     .is_over = is_posted};
    // Each failed attempt sets errno.
    for (int saved = errno; !rtk_sync_try(self, semaphore, decrement, pc); saved = errno) {
        errno = saved;
        rtk_wait_end end = rtk_wait_in_call(self, wait, rtk_restart_unless_timed(wait.deadline_ns));
        if (end != RTK_WAIT_WOKEN) return end == RTK_WAIT_TIMED_OUT ? ETIMEDOUT : EINTR;
    }
    return 0;
}

int rtk_semaphore_try(rtk_thread *self, sem_t *semaphore, uintptr_t pc) {
    rtk_sync_step(self, semaphore, pc);
    if (rtk_sync_try(self, semaphore, decrement, pc)) return 0;
    int error = errno;
    rtk_sync_note_refusal(semaphore);
    return error;
}

int rtk_semaphore_post(rtk_thread *self, sem_t *semaphore, uintptr_t pc) {
    rtk_sync_enter(self, RTK_POINT_CALL, semaphore, pc);
    rtk_sync_give(self, semaphore);
    return RTK_REAL(sem_post)(semaphore) == 0 ? 0 : errno;
}

int rtk_semaphore_value(rtk_thread *self, sem_t *semaphore, int *value, uintptr_t pc) {
    rtk_sync_enter(self, RTK_POINT_SYNC, semaphore, pc);
    rtk_order_acquire(self, semaphore);
    return RTK_REAL(sem_getvalue)(semaphore, value) == 0 ? 0 : errno;
}

int rtk_semaphore_init(rtk_thread *self, sem_t *semaphore, int is_shared, unsigned value,
                       uintptr_t pc) {
    rtk_sync_make(self, semaphore, pc);
    return RTK_REAL(sem_init)(semaphore, is_shared, value) == 0 ? 0 : errno;
}

// It takes no step: libc's does nothing that another thread could notice, and a race with it is
// found in either order.
int rtk_semaphore_destroy(rtk_thread *self, sem_t *semaphore, uintptr_t pc) {
    rtk_touch(self, semaphore, RTK_WRITE, pc);
    return RTK_REAL(sem_destroy)(semaphore) == 0 ? 0 : errno;
}
