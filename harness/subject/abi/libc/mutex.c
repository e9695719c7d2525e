// mutex.c: the pthread_mutex functions.
#include "subject/model/mutex.h"
#include "subject/abi/shim.h"

int pthread_mutex_init(pthread_mutex_t *mutex, const pthread_mutexattr_t *attributes) {
    RTK_CONTROLLED(pthread_mutex_init, mutex, attributes);
    return rtk_mutex_init(self, mutex, attributes, pc);
}

int pthread_mutex_destroy(pthread_mutex_t *mutex) {
    RTK_CONTROLLED(pthread_mutex_destroy, mutex);
    return rtk_mutex_destroy(self, mutex, pc);
}

int pthread_mutex_lock(pthread_mutex_t *mutex) {
    RTK_CONTROLLED(pthread_mutex_lock, mutex);
    return rtk_mutex_lock(self, mutex, CLOCK_REALTIME, NULL, pc);
}

int pthread_mutex_timedlock(pthread_mutex_t *mutex, const struct timespec *time) {
    RTK_CONTROLLED(pthread_mutex_timedlock, mutex, time);
    return rtk_mutex_lock(self, mutex, CLOCK_REALTIME, time, pc);
}

int pthread_mutex_clocklock(pthread_mutex_t *mutex, clockid_t clock, const struct timespec *time) {
    RTK_CONTROLLED(pthread_mutex_clocklock, mutex, clock, time);
    return rtk_mutex_lock(self, mutex, clock, time, pc);
}

int pthread_mutex_trylock(pthread_mutex_t *mutex) {
    RTK_CONTROLLED(pthread_mutex_trylock, mutex);
    return rtk_mutex_try(self, mutex, pc);
}

int pthread_mutex_unlock(pthread_mutex_t *mutex) {
    RTK_CONTROLLED(pthread_mutex_unlock, mutex);
    return rtk_mutex_unlock(self, mutex, pc);
}

int pthread_mutex_consistent(pthread_mutex_t *mutex) {
    RTK_CONTROLLED(pthread_mutex_consistent, mutex);
    return rtk_mutex_make_consistent(self, mutex, pc);
}
