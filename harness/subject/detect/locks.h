// locks.h: who holds each lock, and the finding for a lock that is misused.
#ifndef RTK_DETECT_LOCKS_H
#define RTK_DETECT_LOCKS_H

#include "subject/run/site.h"
#include "subject/run/user_fibers.h"

typedef struct rtk_hold {
    uint32_t thread;   // Its id plus one, or 0 for no hold.
    const void *fiber; // The program's own, which may take the lock to another thread.
    rtk_moment at;     // Outside a detailed run, only its thread.
} rtk_hold;

static inline void rtk_hold_begin(rtk_hold *hold, const rtk_thread *thread, uintptr_t pc) {
    hold->thread = thread->id + 1;
    hold->fiber = thread->fiber.current;
    hold->at.thread = thread->name;
    if (rtk_run.detailed) hold->at = rtk_moment_of(thread, pc);
}

static inline bool rtk_hold_is_own(const rtk_hold *hold, const rtk_thread *thread) {
    if (hold->thread == thread->id + 1) return true;
    rtk_notice_stack(thread);
    return hold->thread && hold->fiber && hold->fiber == thread->fiber.current;
}

// The holds on one lock: several readers', or one writer's. A mutex keeps its one hold itself.
typedef struct rtk_holds {
    rtk_hold *items;
    uint32_t count, capacity;
    bool is_exclusive;
} rtk_holds;

rtk_holds *rtk_holds_of(const void *lock);
// An exclusive hold replaces all others, and a shared one replaces an exclusive one. The lock has
// been taken, so those are out of date.
void rtk_holds_add(const rtk_thread *thread, const void *lock, bool is_exclusive, uintptr_t pc);
// Ends the thread's hold. If it has none, that is a finding, unless no hold is known and the lock
// isn't free: then it was taken outside control.
void rtk_holds_end(const rtk_thread *thread, const void *lock, bool is_free, uintptr_t pc);
// The thread destroys the lock.
void rtk_holds_destroy(const rtk_thread *thread, const void *lock, bool is_free, uintptr_t pc);
// A finding if the thread has a hold on any of these locks.
void rtk_holds_require_none(const rtk_thread *thread, uintptr_t pc);

// Each of the rest returns if `lock-misuse` is ignored.

// "LOCK was `deed` by THREAD while HOLDER held it". `other` may be NULL, or no hold.
void rtk_locks_report(const rtk_thread *thread, const void *lock, const char *deed,
                      const rtk_hold *other, uintptr_t pc);
// The thread has the hold, where the program has said that it should have none.
void rtk_locks_report_held(const rtk_thread *thread, const void *lock, const rtk_hold *hold,
                           uintptr_t pc);
// The thread destroys a barrier at which another waits.
void rtk_locks_report_awaited(const rtk_thread *thread, const void *barrier, const rtk_hold *waiter,
                              uintptr_t pc);
void rtk_locks_report_unmade(const rtk_thread *thread, const void *barrier, uintptr_t pc);
// The thread ends inside a stretch that an annotation began at that moment.
void rtk_locks_report_unended(const rtk_thread *thread, const rtk_moment *begun_at);

#endif
