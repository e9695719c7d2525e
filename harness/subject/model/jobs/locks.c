// locks.c: one readers-writer lock serves for them all. Writers release on the lock's address, and
// readers on a second key that only writers acquire, so that readers don't order each other.
#include "subject/model/jobs/locks.h"

#include "subject/detect/locks.h"
#include "subject/model/mutex.h"
#include "subject/model/primitives.h"
#include "subject/model/sync.h"

typedef struct lock_state {
    int holds;
    uint32_t holder; // The id, plus one, of the thread that holds it exclusively.
    const void *owner;
    bool is_shared, is_upgrading, was_destroyed;
    bool has_had_readers; // Its address is the readers' key.
    rtk_hold last_hold;
} lock_state;

static lock_state *state_of(const void *lock) {
    static rtk_primitives locks;
    return rtk_primitive_state(&locks, lock, sizeof(lock_state));
}

void rtk_jobs_lock_init(rtk_thread *self, const void *lock, uintptr_t pc) {
    rtk_touch(self, lock, RTK_WRITE, pc);
    lock_state *it = state_of(lock);
    rtk_order_forget(lock);
    rtk_order_forget(&it->has_had_readers);
    *it = (lock_state){0};
}

void rtk_jobs_lock_destroy(rtk_thread *self, const void *lock, uintptr_t pc) {
    rtk_step_on(self, RTK_POINT_CALL, lock, RTK_EFFECT_WRITE, pc);
    rtk_touch(self, lock, RTK_WRITE, pc);
    lock_state *it = state_of(lock);
    if (it->holds) rtk_locks_report(self, lock, "destroyed", &it->last_hold, pc);
    it->was_destroyed = true;
    rtk_lifetimes_lock_destroyed(self, (uintptr_t)lock, pc);
}

static void hold(rtk_thread *self, lock_state *it, rtk_jobs_claim claim) {
    it->holds++;
    it->is_shared = claim.is_shared;
    it->has_had_readers |= claim.is_shared;
    it->holder = claim.is_shared ? 0 : self->id + 1;
    it->owner = claim.owner;
    rtk_order_acquire(self, claim.lock);
    if (!claim.is_shared && it->has_had_readers) rtk_order_acquire(self, &it->has_had_readers);
}

static bool admits(const lock_state *it, rtk_jobs_claim claim) {
    return !it->holds || (claim.is_shared ? it->is_shared && !it->is_upgrading
                                          : claim.owner && it->owner == claim.owner);
}

int rtk_jobs_lock_take(rtk_thread *self, rtk_jobs_claim claim, uintptr_t pc) {
    lock_state *it = state_of(claim.lock);
    rtk_has_tried_lock |= !claim.what;
    rtk_sync_step(self, claim.lock, pc);
    for (uint32_t losses = 0;; losses++) {
        rtk_touch(self, claim.lock, RTK_ATOMIC_READ, pc);
        if (it->was_destroyed)
            rtk_lifetimes_destroyed_lock_used(self, (uintptr_t)claim.lock, "mutex", pc);
        if (admits(it, claim)) break;
        if (!claim.what) return 0;
        // With `lock-misuse` ignored, one thread may unset what another has set. So a thread that
        // waits for its own lock is stuck only if every other thread is.
        const uint32_t *holder = it->holder == self->id + 1 ? NULL : &it->holder;
        rtk_block_on(self, (rtk_wait){claim.lock, RTK_NEVER, claim.what, .holder = holder, .pc = pc,
                                      .losses = losses});
    }
    if (!it->holds) rtk_hold_begin(&it->last_hold, self, pc);
    hold(self, it, claim);
    return it->holds;
}

static void let_go(rtk_thread *self, const void *lock, lock_state *it) {
    rtk_order_release(self, it->is_shared ? (const void *)&it->has_had_readers : lock);
    if (it->holds && --it->holds == 0) it->holder = 0;
    // A loop that takes and gives a lock, and changes nothing else, is still a spin.
    rtk_effects.changes += rtk_wake_all(lock) || rtk_has_tried_lock;
}

void rtk_jobs_lock_give(rtk_thread *self, const void *lock, uintptr_t pc) {
    rtk_sync_enter(self, RTK_POINT_CALL, lock, pc);
    bool gives_way = rtk_has_losing_waiter(lock);
    let_go(self, lock, state_of(lock));
    if (gives_way) rtk_yield(self, pc);
}

void rtk_jobs_lock_give_own(rtk_thread *self, const void *lock, uintptr_t pc) {
    const lock_state *it = state_of(lock);
    rtk_lifetimes_check_alive(self, (uintptr_t)lock, pc);
    if (!it->holds || !rtk_hold_is_own(&it->last_hold, self))
        rtk_locks_report(self, lock, "unlocked", it->holds ? &it->last_hold : NULL, pc);
    rtk_jobs_lock_give(self, lock, pc);
}

bool rtk_jobs_lock_upgrade(rtk_thread *self, const void *lock, uintptr_t pc) {
    rtk_jobs_claim claim = {lock, .what = "the lock"};
    lock_state *it = state_of(lock);
    rtk_sync_enter(self, RTK_POINT_SYNC, lock, pc);
    if (it->is_upgrading) {
        let_go(self, lock, it);
        rtk_jobs_lock_take(self, claim, pc);
        return false;
    }
    it->is_upgrading = true;
    while (it->holds > 1) rtk_block_on(self, (rtk_wait){lock, RTK_NEVER, claim.what, .pc = pc});
    it->is_upgrading = false;
    it->holds = 0;
    hold(self, it, claim);
    return true;
}

void rtk_jobs_lock_downgrade(rtk_thread *self, const void *lock, uintptr_t pc) {
    lock_state *it = state_of(lock);
    rtk_sync_enter(self, RTK_POINT_CALL, lock, pc);
    let_go(self, lock, it);
    hold(self, it, (rtk_jobs_claim){lock, .is_shared = true});
}
