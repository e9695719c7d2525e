// barrier.c: the model counts a pthread barrier's arrivals itself, since libc has no way to arrive
// without waiting.
#include "subject/model/barrier.h"

#include <errno.h>
#include <string.h>

#include "subject/detect/locks.h"
#include "subject/model/primitives.h"
#include "subject/model/refusal.h"
#include "subject/model/sync.h"

typedef struct barrier_state {
    unsigned arrived, round, count;
    bool was_destroyed;
    rtk_hold last_arrival;
} barrier_state;

static barrier_state *state_of(const pthread_barrier_t *barrier) {
    static rtk_primitives barriers;
    return rtk_primitive_state(&barriers, barrier, sizeof(barrier_state));
}

int rtk_barrier_init(rtk_thread *self, pthread_barrier_t *barrier,
                     const pthread_barrierattr_t *attributes, unsigned count, uintptr_t pc) {
    rtk_touch(self, barrier, RTK_WRITE, pc);
    int error = RTK_REAL(pthread_barrier_init)(barrier, attributes, count);
    // The rounds and their clocks go on, since a thread may have yet to leave the old barrier.
    barrier_state *it = state_of(barrier);
    if (!error) *it = (barrier_state){.round = it->round, .count = count};
    return error;
}

int rtk_barrier_destroy(rtk_thread *self, pthread_barrier_t *barrier, uintptr_t pc) {
    rtk_touch(self, barrier, RTK_WRITE, pc);
    barrier_state *it = state_of(barrier);
    if (it->arrived) {
        rtk_locks_report_awaited(self, barrier, &it->last_arrival, pc);
        return EBUSY;
    }
    it->was_destroyed = true;
    rtk_lifetimes_lock_destroyed(self, (uintptr_t)barrier, pc);
    return RTK_REAL(pthread_barrier_destroy)(barrier);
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

bool rtk_barrier_wait(rtk_thread *self, pthread_barrier_t *barrier, uintptr_t pc) {
    rtk_sync_step(self, barrier, pc);
    rtk_touch(self, barrier, RTK_ATOMIC_READ, pc);
    barrier_state *it = state_of(barrier);
    if (it->was_destroyed)
        rtk_lifetimes_destroyed_lock_used(self, (uintptr_t)barrier, "barrier", pc);
    static const char blank[sizeof *barrier];
    if (!it->count && memcmp((const char *)barrier, blank, sizeof blank) == 0)
        rtk_locks_report_unmade(self, barrier, pc);
    if (!it->count) it->count = count_of(barrier);
    // Rounds alternate between two keys. With one, a thread that is slow to leave this round would
    // acquire what a fast thread has released on arriving at the next.
    const char *key = (const char *)barrier + it->round % 2;
    rtk_sync_release(self, key);
    rtk_hold_begin(&it->last_arrival, self, pc);
    bool is_last = ++it->arrived == it->count;
    if (is_last) {
        it->arrived = 0;
        it->round++;
        rtk_wake_all(barrier);
    } else {
        // In shared memory the wait may end with no cause (outsiders.h).
        for (unsigned round = it->round; it->round == round;)
            rtk_block_on(self, (rtk_wait){barrier, RTK_NEVER, "a barrier", .pc = pc});
    }
    rtk_order_acquire(self, key);
    return is_last;
}

bool rtk_barrier_arrive(rtk_thread *self, void *barrier, bool (*arrive)(void *, uint8_t phase),
                        uint8_t phase, uintptr_t pc) {
    rtk_sync_step(self, barrier, pc);
    rtk_lifetimes_check_alive(self, (uintptr_t)barrier, pc);
    rtk_sync_release(self, barrier);
    bool is_last = arrive(barrier, phase);
    if (is_last) rtk_order_acquire(self, barrier);
    return is_last;
}
