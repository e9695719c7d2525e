// spinlock.c: libc keeps each lock's word, since the value for "unlocked" differs between
// processors. The model does the waiting.
#include "subject/model/spinlock.h"

#include <errno.h>

#include "subject/detect/locks.h"
#include "subject/model/sync.h"

static bool try_in_libc(void *lock) {
    return RTK_REAL(pthread_spin_trylock)(lock) == 0;
}

static bool is_free(pthread_spinlock_t *lock) {
    return try_in_libc((void *)lock) && RTK_REAL(pthread_spin_unlock)(lock) == 0;
}

int rtk_spinlock_init(rtk_thread *self, pthread_spinlock_t *lock, int sharing, uintptr_t pc) {
    rtk_sync_make(self, lock, pc);
    return RTK_REAL(pthread_spin_init)(lock, sharing);
}

int rtk_spinlock_destroy(rtk_thread *self, pthread_spinlock_t *lock, uintptr_t pc) {
    rtk_touch(self, lock, RTK_WRITE, pc);
    rtk_holds_destroy(self, (const void *)lock, is_free(lock), pc);
    return RTK_REAL(pthread_spin_destroy)(lock);
}

int rtk_spinlock_lock(rtk_thread *self, pthread_spinlock_t *lock, uintptr_t pc) {
    rtk_sync_take(self, (void *)lock, try_in_libc, "a spinlock", CLOCK_MONOTONIC, NULL, pc);
    rtk_holds_add(self, (const void *)lock, true, pc);
    return 0;
}

int rtk_spinlock_try(rtk_thread *self, pthread_spinlock_t *lock, uintptr_t pc) {
    rtk_sync_step(self, lock, pc);
    if (!rtk_sync_try(self, (void *)lock, try_in_libc, pc)) {
        rtk_sync_note_refusal(lock);
        return EBUSY;
    }
    rtk_holds_add(self, (const void *)lock, true, pc);
    return 0;
}

int rtk_spinlock_unlock(rtk_thread *self, pthread_spinlock_t *lock, uintptr_t pc) {
    rtk_sync_enter(self, RTK_POINT_CALL, lock, pc);
    rtk_holds_end(self, (const void *)lock, is_free(lock), pc);
    rtk_sync_release(self, (const void *)lock);
    int error = RTK_REAL(pthread_spin_unlock)(lock);
    if (rtk_wake_one(self, (const void *)lock)) rtk_sync_end_turn(self, pc);
    return error;
}
