// annotated_locks.c: a writer releases on the key of __tsan_release, so either kind of annotation
// can take up what the other gave.
#include "subject/model/annotated_locks.h"

#include "subject/detect/locks.h"
#include "subject/model/annotations.h"
#include "subject/model/primitives.h"
#include "subject/model/sync.h"

typedef struct lock_state {
    unsigned flags; // RTK_LOCK_IS_STATIC and RTK_LOCK_IS_NOT_STATIC.
    int levels;     // Of the writer.
    rtk_hold writer;
    // A count alone, since some locks let one thread give up another's read lock. Readers don't
    // order each other, so they release on this field's address, which only writers acquire.
    uint32_t readers;
    rtk_hold last_reader;
} lock_state;

static rtk_primitives locks;

static lock_state *state_of(const void *lock) {
    return rtk_primitive_state(&locks, lock, sizeof(lock_state));
}

static void renew(rtk_thread *self, const void *lock, uintptr_t pc) {
    lock_state *it = state_of(lock);
    rtk_touch(self, lock, RTK_WRITE, pc);
    rtk_annotate_forget(lock);
    rtk_order_forget(&it->readers);
    *it = (lock_state){0};
}

void rtk_annotated_lock_describe(const void *lock, unsigned flags) {
    state_of(lock)->flags |= flags & (RTK_LOCK_IS_STATIC | RTK_LOCK_IS_NOT_STATIC);
}

void rtk_annotated_lock_create(rtk_thread *self, const void *lock, unsigned flags, uintptr_t pc) {
    if (!(flags & RTK_LOCK_IS_STATIC)) renew(self, lock, pc);
    rtk_annotated_lock_describe(lock, flags);
}

void rtk_annotated_lock_destroy(rtk_thread *self, const void *lock, unsigned flags, uintptr_t pc) {
    const lock_state *it = state_of(lock);
    if (((flags | it->flags) & RTK_LOCK_IS_STATIC) || (flags & ~it->flags & RTK_LOCK_IS_NOT_STATIC))
        return;
    if (it->levels || it->readers)
        rtk_locks_report(self, lock, "destroyed", it->levels ? &it->writer : &it->last_reader, pc);
    renew(self, lock, pc);
}

void rtk_annotated_lock_taken(rtk_thread *self, const void *lock, unsigned flags, int levels,
                              uintptr_t pc) {
    rtk_annotated_lock_describe(lock, flags);
    rtk_touch(self, lock, RTK_ATOMIC_READ, pc);
    if (flags & RTK_LOCK_TRY_FAILED) return;
    lock_state *it = state_of(lock);
    rtk_annotate_acquire(self, lock, false);
    if (flags & RTK_LOCK_TO_READ) {
        if (it->levels) rtk_locks_report(self, lock, "locked for reading", &it->writer, pc);
        it->readers++;
        rtk_hold_begin(&it->last_reader, self, pc);
        return;
    }
    if (it->levels && !rtk_hold_is_own(&it->writer, self)) {
        rtk_locks_report(self, lock, "locked", &it->writer, pc);
        it->levels = 0;
    }
    if (!it->levels) rtk_hold_begin(&it->writer, self, pc);
    it->levels += flags & RTK_LOCK_MANY_LEVELS && levels > 0 ? levels : 1;
    rtk_order_acquire(self, &it->readers);
}

int rtk_annotated_lock_give(rtk_thread *self, const void *lock, unsigned flags, uintptr_t pc) {
    rtk_touch(self, lock, RTK_ATOMIC_READ, pc);
    lock_state *it = state_of(lock);
    const rtk_hold *holder = it->levels ? &it->writer : it->readers ? &it->last_reader : NULL;
    if (flags & RTK_LOCK_TO_READ) {
        if (it->levels || !it->readers)
            rtk_locks_report(self, lock, "unlocked for reading", holder, pc);
        it->readers -= it->readers > 0;
        rtk_order_release(self, &it->readers);
        return 0;
    }
    if (!it->levels || !rtk_hold_is_own(&it->writer, self))
        rtk_locks_report(self, lock, "unlocked", holder, pc);
    int levels = flags & RTK_UNLOCK_ALL_LEVELS ? it->levels : it->levels > 0;
    it->levels -= levels;
    rtk_annotate_release(self, lock, false);
    return levels;
}

void rtk_annotated_locks_require_none(const rtk_thread *self, uintptr_t pc) {
    uint64_t lock, state;
    for (uint32_t at = 0; rtk_map_next(&locks.by_address, &at, &lock, &state);) {
        const lock_state *it = (const lock_state *)state;
        if (it->levels && rtk_hold_is_own(&it->writer, self))
            rtk_locks_report_held(self, (const void *)lock, &it->writer, pc);
    }
}
