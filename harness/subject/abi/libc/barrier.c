// barrier.c: pthread barriers and spinlocks.
#include <string.h>

#include "subject/abi/shim.h"
#include "subject/model/primitives.h"

typedef struct barrier_state {
    unsigned arrived, round, count;
} barrier_state;

static barrier_state *state_of(const pthread_barrier_t *barrier) {
    static rtk_primitives barriers;
    return rtk_primitive_state(&barriers, barrier, sizeof(barrier_state));
}

int pthread_barrier_init(pthread_barrier_t *barrier, const pthread_barrierattr_t *attributes,
                         unsigned count) {
    int error = RTK_REAL(pthread_barrier_init)(barrier, attributes, count);
    if (rtk_self && !error) *state_of(barrier) = (barrier_state){.count = count};
    return error;
}

// For a barrier that was made before control began: the count for which libc makes the same bytes.
static unsigned count_of(const pthread_barrier_t *barrier) {
    for (unsigned count = 1; count <= RTK_MAX_LIVE_THREADS; count++) {
        pthread_barrier_t copy = *barrier;
        RTK_REAL(pthread_barrier_init)(&copy, NULL, count);
        if (memcmp((const char *)&copy, (const char *)barrier, sizeof copy) == 0) return count;
    }
    rtk_refuse_call("pthread_barrier_wait", "retake never saw that barrier initialized");
}

int pthread_barrier_wait(pthread_barrier_t *barrier) {
    RTK_CONTROLLED(pthread_barrier_wait, barrier);
    rtk_step_on(self, RTK_POINT_SYNC, barrier, RTK_EFFECT_WRITE, pc);
    rtk_lifetimes_check_alive(self, (uintptr_t)barrier, pc);
    barrier_state *it = state_of(barrier);
    if (!it->count) it->count = count_of(barrier);
    rtk_run.changes++;
    // A thread that hurries on to the next round must not order itself before the slow ones of
    // this.
    const char *key = (const char *)barrier + it->round % 2;
    rtk_order_release(self, key);
    bool is_last = ++it->arrived == it->count;
    if (is_last) {
        it->arrived = 0;
        it->round++;
        rtk_wake_all(barrier);
    } else {
        rtk_block_on(self, (rtk_wait){barrier, RTK_NEVER, "a barrier", .pc = pc});
    }
    rtk_order_acquire(self, key);
    return is_last ? PTHREAD_BARRIER_SERIAL_THREAD : 0;
}

// What "unlocked" looks like differs between processors, so libc keeps the word itself.
static bool try_spinlock(rtk_thread *self, pthread_spinlock_t *lock, uintptr_t pc) {
    rtk_touch(self, lock, RTK_ATOMIC_READ, pc);
    if (RTK_REAL(pthread_spin_trylock)(lock) != 0) return false;
    rtk_order_acquire(self, (const void *)lock);
    return true;
}

int pthread_spin_lock(pthread_spinlock_t *lock) {
    RTK_CONTROLLED(pthread_spin_lock, lock);
    rtk_step_on(self, RTK_POINT_SYNC, lock, RTK_EFFECT_WRITE, pc);
    while (!try_spinlock(self, lock, pc))
        rtk_block_on(self, (rtk_wait){(const void *)lock, RTK_NEVER, "a spinlock", .pc = pc});
    return 0;
}

int pthread_spin_trylock(pthread_spinlock_t *lock) {
    RTK_CONTROLLED(pthread_spin_trylock, lock);
    rtk_step_on(self, RTK_POINT_SYNC, lock, RTK_EFFECT_WRITE, pc);
    return try_spinlock(self, lock, pc) ? 0 : EBUSY;
}

int pthread_spin_unlock(pthread_spinlock_t *lock) {
    RTK_CONTROLLED(pthread_spin_unlock, lock);
    rtk_step_on(self, RTK_POINT_CALL, lock, RTK_EFFECT_WRITE, pc);
    rtk_touch(self, lock, RTK_ATOMIC_READ, pc);
    rtk_order_release(self, (const void *)lock);
    rtk_run.changes++;
    int error = RTK_REAL(pthread_spin_unlock)(lock);
    if (rtk_wake_one(self, (const void *)lock))
        rtk_step(self,
                 (rtk_point){.kind = RTK_POINT_TURN_END, .effect = RTK_EFFECT_NONE, .pc = pc});
    return error;
}
