// annotated_locks.h: a lock of the program's own, which annotations describe. The program does the
// waiting, so none of this is a step. We order what the lock orders, and judge its use.
#ifndef RTK_MODEL_ANNOTATED_LOCKS_H
#define RTK_MODEL_ANNOTATED_LOCKS_H

#include "subject/run/thread.h"

// The flags of <sanitizer/tsan_interface.h> that matter here.
enum {
    RTK_LOCK_IS_STATIC = 1 << 0, // It may be used before it is made, and after it is destroyed.
    RTK_LOCK_TO_READ = 1 << 3,
    RTK_LOCK_TRY_FAILED = 1 << 5,
    RTK_LOCK_MANY_LEVELS = 1 << 6,
    RTK_UNLOCK_ALL_LEVELS = 1 << 7,
    RTK_LOCK_IS_NOT_STATIC = 1 << 8,
};

void rtk_annotated_lock_create(rtk_thread *self, const void *lock, unsigned flags, uintptr_t pc);
void rtk_annotated_lock_destroy(rtk_thread *self, const void *lock, unsigned flags, uintptr_t pc);
// Before an attempt, whose flags may say what kind of lock it is.
void rtk_annotated_lock_describe(const void *lock, unsigned flags);
// After an attempt.
void rtk_annotated_lock_taken(rtk_thread *self, const void *lock, unsigned flags, int levels,
                              uintptr_t pc);
// Before the unlock. Returns how many levels it gives up.
int rtk_annotated_lock_give(rtk_thread *self, const void *lock, unsigned flags, uintptr_t pc);

// A finding if the thread holds any of them for writing.
void rtk_annotated_locks_require_none(const rtk_thread *self, uintptr_t pc);

#endif
