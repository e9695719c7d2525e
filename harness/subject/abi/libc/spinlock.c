// spinlock.c: the pthread_spin functions.
#include "subject/model/spinlock.h"
#include "subject/abi/shim.h"

int pthread_spin_lock(pthread_spinlock_t *lock) {
    RTK_CONTROLLED(pthread_spin_lock, lock);
    return rtk_spinlock_lock(self, lock, pc);
}

int pthread_spin_trylock(pthread_spinlock_t *lock) {
    RTK_CONTROLLED(pthread_spin_trylock, lock);
    return rtk_spinlock_try(self, lock, pc);
}

int pthread_spin_unlock(pthread_spinlock_t *lock) {
    RTK_CONTROLLED(pthread_spin_unlock, lock);
    return rtk_spinlock_unlock(self, lock, pc);
}

int pthread_spin_init(pthread_spinlock_t *lock, int sharing) {
    RTK_CONTROLLED(pthread_spin_init, lock, sharing);
    return rtk_spinlock_init(self, lock, sharing, pc);
}

int pthread_spin_destroy(pthread_spinlock_t *lock) {
    RTK_CONTROLLED(pthread_spin_destroy, lock);
    return rtk_spinlock_destroy(self, lock, pc);
}
