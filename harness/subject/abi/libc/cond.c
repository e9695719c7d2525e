// cond.c: the pthread_cond functions.
#include "subject/abi/shim.h"
#include "subject/model/condition.h"

int pthread_cond_wait(pthread_cond_t *cond, pthread_mutex_t *mutex) {
    RTK_CONTROLLED(pthread_cond_wait, cond, mutex);
    return rtk_cond_wait(self, cond, mutex, CLOCK_MONOTONIC, NULL, pc);
}

int pthread_cond_timedwait(pthread_cond_t *cond, pthread_mutex_t *mutex,
                           const struct timespec *time) {
    RTK_CONTROLLED(pthread_cond_timedwait, cond, mutex, time);
    return rtk_cond_wait(self, cond, mutex, rtk_cond_clock(cond), time, pc);
}

int pthread_cond_clockwait(pthread_cond_t *cond, pthread_mutex_t *mutex, clockid_t clock,
                           const struct timespec *time) {
    RTK_CONTROLLED(pthread_cond_clockwait, cond, mutex, clock, time);
    return rtk_cond_wait(self, cond, mutex, clock, time, pc);
}

int pthread_cond_signal(pthread_cond_t *cond) {
    RTK_CONTROLLED(pthread_cond_signal, cond);
    return rtk_cond_signal(self, cond, false, pc);
}

int pthread_cond_broadcast(pthread_cond_t *cond) {
    RTK_CONTROLLED(pthread_cond_broadcast, cond);
    return rtk_cond_signal(self, cond, true, pc);
}

int pthread_cond_destroy(pthread_cond_t *cond) {
    RTK_CONTROLLED(pthread_cond_destroy, cond);
    return rtk_cond_destroy(self, cond, pc);
}

int pthread_cond_init(pthread_cond_t *cond, const pthread_condattr_t *attributes) {
    RTK_CONTROLLED(pthread_cond_init, cond, attributes);
    return rtk_cond_init(self, cond, attributes, pc);
}
