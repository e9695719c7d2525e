// barrier.c: the pthread_barrier functions.
#include "subject/model/barrier.h"
#include "subject/abi/shim.h"

int pthread_barrier_init(pthread_barrier_t *barrier, const pthread_barrierattr_t *attributes,
                         unsigned count) {
    RTK_CONTROLLED(pthread_barrier_init, barrier, attributes, count);
    return rtk_barrier_init(self, barrier, attributes, count, pc);
}

int pthread_barrier_wait(pthread_barrier_t *barrier) {
    RTK_CONTROLLED(pthread_barrier_wait, barrier);
    return rtk_barrier_wait(self, barrier, pc) ? PTHREAD_BARRIER_SERIAL_THREAD : 0;
}

int pthread_barrier_destroy(pthread_barrier_t *barrier) {
    RTK_CONTROLLED(pthread_barrier_destroy, barrier);
    return rtk_barrier_destroy(self, barrier, pc);
}
