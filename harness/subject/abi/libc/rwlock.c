// rwlock.c: the pthread_rwlock functions.
#include "subject/model/rwlock.h"
#include "subject/abi/shim.h"

#define FORMS(kind, write)                                                                      \
    int pthread_rwlock_##kind##lock(pthread_rwlock_t *lock) {                                   \
        RTK_CONTROLLED(pthread_rwlock_##kind##lock, lock);                                      \
        return rtk_rwlock_lock(self, lock, write, CLOCK_REALTIME, NULL, pc);                    \
    }                                                                                           \
    int pthread_rwlock_timed##kind##lock(pthread_rwlock_t *lock, const struct timespec *time) { \
        RTK_CONTROLLED(pthread_rwlock_timed##kind##lock, lock, time);                           \
        return rtk_rwlock_lock(self, lock, write, CLOCK_REALTIME, time, pc);                    \
    }                                                                                           \
    int pthread_rwlock_clock##kind##lock(pthread_rwlock_t *lock, clockid_t clock,               \
                                         const struct timespec *time) {                         \
        RTK_CONTROLLED(pthread_rwlock_clock##kind##lock, lock, clock, time);                    \
        return rtk_rwlock_lock(self, lock, write, clock, time, pc);                             \
    }                                                                                           \
    int pthread_rwlock_try##kind##lock(pthread_rwlock_t *lock) {                                \
        RTK_CONTROLLED(pthread_rwlock_try##kind##lock, lock);                                   \
        return rtk_rwlock_try(self, lock, write, pc);                                           \
    }

FORMS(rd, false)
FORMS(wr, true)

int pthread_rwlock_unlock(pthread_rwlock_t *lock) {
    RTK_CONTROLLED(pthread_rwlock_unlock, lock);
    return rtk_rwlock_unlock(self, lock, pc);
}

int pthread_rwlock_init(pthread_rwlock_t *lock, const pthread_rwlockattr_t *attributes) {
    RTK_CONTROLLED(pthread_rwlock_init, lock, attributes);
    return rtk_rwlock_init(self, lock, attributes, pc);
}

int pthread_rwlock_destroy(pthread_rwlock_t *lock) {
    RTK_CONTROLLED(pthread_rwlock_destroy, lock);
    return rtk_rwlock_destroy(self, lock, pc);
}
