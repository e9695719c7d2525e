// rwlock.c: libc takes and releases each lock, by calls that never wait. The model tracks the
// writer, and does the waiting.
#include "subject/model/rwlock.h"

#include <errno.h>

#include "subject/base/assert.h"
#include "subject/detect/locks.h"
#include "subject/model/primitives.h"
#include "subject/model/sync.h"
#include "subject/run/effects.h"

typedef struct rwlock_state {
    uint32_t writer; // The writing thread's id plus one, or 0.
    uint32_t waiting_writers;
    bool is_wanted; // An attempt to take the lock has failed since it was last free.
} rwlock_state;

static rwlock_state *state_of(const pthread_rwlock_t *lock) {
    static rtk_primitives locks;
    return rtk_primitive_state(&locks, lock, sizeof(rwlock_state));
}

// Readers don't order each other, so they release this second key, which only writers acquire.
static const void *readers_key(const pthread_rwlock_t *lock) {
    return (const char *)lock + 1;
}

static bool prefers_writers(const pthread_rwlock_t *lock) {
    static const pthread_rwlock_t with = PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP,
                                  without = PTHREAD_RWLOCK_INITIALIZER;
    return rtk_primitive_has(lock, &with, &without, sizeof with);
}

static bool is_free(pthread_rwlock_t *lock) {
    if (RTK_REAL(pthread_rwlock_trywrlock)(lock) != 0) return false;
    RTK_REAL(pthread_rwlock_unlock)(lock);
    return true;
}

static bool try_in_libc(pthread_rwlock_t *lock, const rwlock_state *it, bool write) {
    if (write) return RTK_REAL(pthread_rwlock_trywrlock)(lock) == 0;
    // libc doesn't know of the writers that wait in the model.
    if (it->waiting_writers && prefers_writers(lock)) return false;
    return RTK_REAL(pthread_rwlock_tryrdlock)(lock) == 0;
}

static bool try_take(rtk_thread *self, pthread_rwlock_t *lock, bool write, uintptr_t pc) {
    rtk_touch(self, lock, RTK_ATOMIC_READ, pc);
    rwlock_state *it = state_of(lock);
    if (!try_in_libc(lock, it, write)) {
        it->is_wanted = true;
        return false;
    }
    it->writer = write ? self->id + 1 : 0;
    rtk_holds_add(self, lock, write, pc);
    rtk_order_acquire(self, lock);
    if (write) rtk_order_acquire(self, readers_key(lock));
    return true;
}

int rtk_rwlock_lock(rtk_thread *self, pthread_rwlock_t *lock, bool write, clockid_t clock,
                    const struct timespec *time, uintptr_t pc) {
    if (!rtk_time_is_valid(time)) return EINVAL;
    rtk_sync_step(self, lock, pc);
    rwlock_state *it = state_of(lock);
    rtk_wait wait = {lock, rtk_deadline_at(clock, time), write ? "a write lock" : "a read lock",
                     .holder = &it->writer, .pc = pc};
    while (!try_take(self, lock, write, pc)) {
        if (it->writer == self->id + 1) return EDEADLK;
        it->waiting_writers += write;
        bool woken = rtk_block_on(self, wait);
        RTK_ASSERT(it->waiting_writers >= write);
        it->waiting_writers -= write;
        if (woken) continue;
        rtk_wake_all(lock); // Readers may have been giving way to this writer.
        return ETIMEDOUT;
    }
    return 0;
}

int rtk_rwlock_try(rtk_thread *self, pthread_rwlock_t *lock, bool write, uintptr_t pc) {
    rtk_sync_step(self, lock, pc);
    if (try_take(self, lock, write, pc)) return 0;
    rtk_sync_note_refusal(lock);
    return EBUSY;
}

int rtk_rwlock_unlock(rtk_thread *self, pthread_rwlock_t *lock, uintptr_t pc) {
    rtk_sync_enter(self, RTK_POINT_CALL, lock, pc);
    rwlock_state *it = state_of(lock);
    bool was_free = is_free(lock);
    rtk_holds_end(self, lock, was_free, pc);
    if (was_free) return EPERM;
    rtk_order_release(self, it->writer ? lock : readers_key(lock));
    it->writer = 0;
    RTK_REAL(pthread_rwlock_unlock)(lock);
    if (!it->is_wanted || !is_free(lock)) return 0;
    it->is_wanted = false;
    rtk_effects.changes++;
    rtk_wake_all(lock);
    rtk_sync_end_turn(self, pc);
    return 0;
}

int rtk_rwlock_init(rtk_thread *self, pthread_rwlock_t *lock,
                    const pthread_rwlockattr_t *attributes, uintptr_t pc) {
    rtk_sync_make(self, lock, pc);
    rtk_order_forget(readers_key(lock));
    rtk_holds_of(lock)->count = 0;
    return RTK_REAL(pthread_rwlock_init)(lock, attributes);
}

// It takes no step: libc's does nothing, and a race with it is found in either order.
int rtk_rwlock_destroy(rtk_thread *self, pthread_rwlock_t *lock, uintptr_t pc) {
    rtk_touch(self, lock, RTK_WRITE, pc);
    rtk_holds_destroy(self, lock, is_free(lock), pc);
    return RTK_REAL(pthread_rwlock_destroy)(lock);
}
