// semaphore.c: the functions of POSIX semaphores.
#include "subject/model/semaphore.h"

#include <fcntl.h>
#include <stdarg.h>

#include "subject/abi/shim.h"
#include "subject/model/outsiders.h"

int sem_wait(sem_t *semaphore) {
    RTK_CONTROLLED(sem_wait, semaphore);
    return rtk_outcome(rtk_semaphore_wait(self, semaphore, CLOCK_REALTIME, NULL, pc));
}

int sem_timedwait(sem_t *semaphore, const struct timespec *time) {
    RTK_CONTROLLED(sem_timedwait, semaphore, time);
    return rtk_outcome(rtk_semaphore_wait(self, semaphore, CLOCK_REALTIME, time, pc));
}

int sem_clockwait(sem_t *semaphore, clockid_t clock, const struct timespec *time) {
    RTK_CONTROLLED(sem_clockwait, semaphore, clock, time);
    return rtk_outcome(rtk_semaphore_wait(self, semaphore, clock, time, pc));
}

int sem_trywait(sem_t *semaphore) {
    RTK_CONTROLLED(sem_trywait, semaphore);
    return rtk_outcome(rtk_semaphore_try(self, semaphore, pc));
}

int sem_getvalue(sem_t *semaphore, int *value) {
    RTK_CONTROLLED(sem_getvalue, semaphore, value);
    return rtk_outcome(rtk_semaphore_value(self, semaphore, value, pc));
}

int sem_post(sem_t *semaphore) {
    RTK_CONTROLLED(sem_post, semaphore);
    return rtk_outcome(rtk_semaphore_post(self, semaphore, pc));
}

int sem_destroy(sem_t *semaphore) {
    RTK_CONTROLLED(sem_destroy, semaphore);
    return rtk_outcome(rtk_semaphore_destroy(self, semaphore, pc));
}

sem_t *sem_open(const char *name, int flags, ...) {
    va_list rest;
    va_start(rest, flags);
    mode_t mode = flags & O_CREAT ? va_arg(rest, mode_t) : 0;
    unsigned count = flags & O_CREAT ? va_arg(rest, unsigned) : 0;
    va_end(rest);
    sem_t *semaphore = RTK_REAL(sem_open)(name, flags, mode, count);
    if (rtk_self && semaphore != SEM_FAILED) rtk_outsiders_note_name(true);
    return semaphore;
}

int sem_unlink(const char *name) {
    int result = RTK_REAL(sem_unlink)(name);
    if (rtk_self && result == 0) rtk_outsiders_note_name(false);
    return result;
}

int sem_init(sem_t *semaphore, int is_shared, unsigned value) {
    RTK_CONTROLLED(sem_init, semaphore, is_shared, value);
    return rtk_outcome(rtk_semaphore_init(self, semaphore, is_shared, value, pc));
}
