// semaphore.c: the functions of POSIX semaphores.
#include "subject/model/semaphore.h"
#include "subject/abi/shim.h"

static int outcome(int error) {
    return error ? rtk_fail_with(error) : 0;
}

int sem_wait(sem_t *semaphore) {
    RTK_CONTROLLED(sem_wait, semaphore);
    return outcome(rtk_semaphore_wait(self, semaphore, CLOCK_REALTIME, NULL, pc));
}

int sem_timedwait(sem_t *semaphore, const struct timespec *time) {
    RTK_CONTROLLED(sem_timedwait, semaphore, time);
    return outcome(rtk_semaphore_wait(self, semaphore, CLOCK_REALTIME, time, pc));
}

int sem_clockwait(sem_t *semaphore, clockid_t clock, const struct timespec *time) {
    RTK_CONTROLLED(sem_clockwait, semaphore, clock, time);
    return outcome(rtk_semaphore_wait(self, semaphore, clock, time, pc));
}

int sem_trywait(sem_t *semaphore) {
    RTK_CONTROLLED(sem_trywait, semaphore);
    return outcome(rtk_semaphore_try(self, semaphore, pc));
}

int sem_getvalue(sem_t *semaphore, int *value) {
    RTK_CONTROLLED(sem_getvalue, semaphore, value);
    return outcome(rtk_semaphore_value(self, semaphore, value, pc));
}

int sem_post(sem_t *semaphore) {
    RTK_CONTROLLED(sem_post, semaphore);
    return outcome(rtk_semaphore_post(self, semaphore, pc));
}

int sem_destroy(sem_t *semaphore) {
    RTK_CONTROLLED(sem_destroy, semaphore);
    return outcome(rtk_semaphore_destroy(self, semaphore, pc));
}
