// locks.c: the annotations of a program's own locks. Between each `pre` and its `post` runs the
// lock's own code, whose accesses aren't judged and whose atomics order nothing.
#include "subject/abi/shim.h"
#include "subject/model/annotated_locks.h"
#include "subject/model/annotations.h"

#define IN_LOCK_CODE(change) \
    rtk_annotate_ignore(rtk_self, RTK_IGNORED_LOCK_CODE, change, RTK_CALLER)

void __tsan_mutex_create(void *lock, unsigned flags) {
    if (rtk_self) rtk_annotated_lock_create(rtk_self, lock, flags, RTK_CALLER);
}

void __tsan_mutex_destroy(void *lock, unsigned flags) {
    if (rtk_self) rtk_annotated_lock_destroy(rtk_self, lock, flags, RTK_CALLER);
}

void __tsan_mutex_pre_lock(void *lock, unsigned flags) {
    if (!rtk_self) return;
    rtk_annotated_lock_describe(lock, flags);
    IN_LOCK_CODE(1);
}

void __tsan_mutex_post_lock(void *lock, unsigned flags, int levels) {
    if (!rtk_self) return;
    IN_LOCK_CODE(-1);
    rtk_annotated_lock_taken(rtk_self, lock, flags, levels, RTK_CALLER);
}

int __tsan_mutex_pre_unlock(void *lock, unsigned flags) {
    if (!rtk_self) return 1;
    int levels = rtk_annotated_lock_give(rtk_self, lock, flags, RTK_CALLER);
    IN_LOCK_CODE(1);
    return levels;
}

#define BORDER(name, change)                \
    void name(void *lock, unsigned flags) { \
        (void)lock, (void)flags;            \
        if (rtk_self) IN_LOCK_CODE(change); \
    }

BORDER(__tsan_mutex_post_unlock, -1)
BORDER(__tsan_mutex_pre_signal, 1)
BORDER(__tsan_mutex_post_signal, -1)
// The lock's code turns aside to other work, such as a profiler's.
BORDER(__tsan_mutex_pre_divert, -1)
BORDER(__tsan_mutex_post_divert, 1)

void __tsan_check_no_mutexes_held(void) {
    if (rtk_self) rtk_annotate_no_locks_held(rtk_self, RTK_CALLER);
}

#define ANNOTATION(name, function, flags)                          \
    void name(const char *file, int line, void *lock) {            \
        (void)file, (void)line;                                    \
        if (rtk_self) function(rtk_self, lock, flags, RTK_CALLER); \
    }

ANNOTATION(AnnotateRWLockCreate, rtk_annotated_lock_create, 0)
ANNOTATION(AnnotateRWLockCreateStatic, rtk_annotated_lock_create, RTK_LOCK_IS_STATIC)
ANNOTATION(AnnotateRWLockDestroy, rtk_annotated_lock_destroy, 0)

void AnnotateRWLockAcquired(const char *file, int line, void *lock, long is_writer) {
    (void)file, (void)line;
    if (rtk_self)
        rtk_annotated_lock_taken(rtk_self, lock, is_writer ? 0 : RTK_LOCK_TO_READ, 1, RTK_CALLER);
}

void AnnotateRWLockReleased(const char *file, int line, void *lock, long is_writer) {
    (void)file, (void)line;
    if (rtk_self)
        rtk_annotated_lock_give(rtk_self, lock, is_writer ? 0 : RTK_LOCK_TO_READ, RTK_CALLER);
}
