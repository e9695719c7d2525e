// locks.h: the locks that a job library keeps to itself. A lock is known by its address alone, and
// its memory is never read, since each library lays it out in its own way.
#ifndef RTK_MODEL_JOBS_LOCKS_H
#define RTK_MODEL_JOBS_LOCKS_H

#include "subject/run/thread.h"

typedef struct rtk_jobs_claim {
    const void *lock;
    const char *what;  // Completes "waits for". NULL: fail rather than wait.
    const void *owner; // Who may take the lock again while holding it. NULL: nobody.
    bool is_shared;
} rtk_jobs_claim;

void rtk_jobs_lock_init(rtk_thread *self, const void *lock, uintptr_t pc);
void rtk_jobs_lock_destroy(rtk_thread *self, const void *lock, uintptr_t pc);
// How many holds the lock then has, or 0 for a failure.
int rtk_jobs_lock_take(rtk_thread *self, rtk_jobs_claim claim, uintptr_t pc);
void rtk_jobs_lock_give(rtk_thread *self, const void *lock, uintptr_t pc);
// The same, for a lock that only its holder may give.
void rtk_jobs_lock_give_own(rtk_thread *self, const void *lock, uintptr_t pc);
// From shared to exclusive. False if the lock was given up on the way.
bool rtk_jobs_lock_upgrade(rtk_thread *self, const void *lock, uintptr_t pc);
void rtk_jobs_lock_downgrade(rtk_thread *self, const void *lock, uintptr_t pc);

#endif
