// annotations.c: what libraries call when they see that they are built for ThreadSanitizer.
#include "subject/model/annotations.h"
#include "subject/abi/shim.h"

void __tsan_acquire(void *key) {
    if (rtk_self) rtk_annotate_acquire(rtk_self, key);
}

void __tsan_release(void *key) {
    if (rtk_self) rtk_annotate_release(rtk_self, key);
}

void AnnotateHappensBefore(const char *file, int line, void *key) {
    (void)file, (void)line;
    __tsan_release(key);
}

void AnnotateHappensAfter(const char *file, int line, void *key) {
    (void)file, (void)line;
    __tsan_acquire(key);
}

void WTFAnnotateHappensBefore(const char *file, int line, void *key)
    __attribute__((alias("AnnotateHappensBefore")));
void WTFAnnotateHappensAfter(const char *file, int line, void *key)
    __attribute__((alias("AnnotateHappensAfter")));

enum { READ_LOCK = 1 << 3, TRY_FAILED = 1 << 5 };

void __tsan_mutex_post_lock(void *lock, unsigned flags) {
    if (rtk_self && !(flags & TRY_FAILED)) rtk_annotate_locked(rtk_self, lock, flags & READ_LOCK);
}

int __tsan_mutex_pre_unlock(void *lock, unsigned flags) {
    if (rtk_self) rtk_annotate_unlocking(rtk_self, lock, flags & READ_LOCK);
    return 1;
}

void AnnotateRWLockAcquired(const char *file, int line, void *lock, long is_writer) {
    (void)file, (void)line;
    if (rtk_self) rtk_annotate_locked(rtk_self, lock, !is_writer);
}

void AnnotateRWLockReleased(const char *file, int line, void *lock, long is_writer) {
    (void)file, (void)line;
    if (rtk_self) rtk_annotate_unlocking(rtk_self, lock, !is_writer);
}

// The functions from here on are declared without their arguments, which nothing here needs.

// Ignoring reads, or ignoring writes, ignores both.
#define IGNORES(begin, end)                              \
    void begin(void) {                                   \
        if (rtk_self) rtk_annotate_ignore(rtk_self, 1);  \
    }                                                    \
    void end(void) {                                     \
        if (rtk_self) rtk_annotate_ignore(rtk_self, -1); \
    }

IGNORES(AnnotateIgnoreReadsBegin, AnnotateIgnoreReadsEnd)
IGNORES(AnnotateIgnoreWritesBegin, AnnotateIgnoreWritesEnd)
IGNORES(__tsan_ignore_thread_begin, __tsan_ignore_thread_end)

#define NEEDLESS(name) \
    void name(void) {}

// A lock of the program's own is made of atomics that we see.
NEEDLESS(__tsan_mutex_create)
NEEDLESS(__tsan_mutex_destroy)
NEEDLESS(__tsan_mutex_pre_lock)
NEEDLESS(__tsan_mutex_post_unlock)
NEEDLESS(__tsan_mutex_pre_signal)
NEEDLESS(__tsan_mutex_post_signal)
NEEDLESS(__tsan_mutex_pre_divert)
NEEDLESS(__tsan_mutex_post_divert)
NEEDLESS(__tsan_check_no_mutexes_held)
NEEDLESS(AnnotateIgnoreSyncBegin)
NEEDLESS(AnnotateIgnoreSyncEnd)
NEEDLESS(AnnotateRWLockCreate)
NEEDLESS(AnnotateRWLockCreateStatic)
NEEDLESS(AnnotateRWLockDestroy)

// A race that its author calls benign is still reported. A suppression silences it.
NEEDLESS(AnnotateBenignRace)
NEEDLESS(AnnotateBenignRaceSized)
NEEDLESS(WTFAnnotateBenignRaceSized)

// These tune ThreadSanitizer's own reports and memory.
NEEDLESS(AnnotateThreadName)
NEEDLESS(__tsan_external_register_header)
NEEDLESS(__tsan_external_assign_tag)
NEEDLESS(__tsan_flush_memory)
NEEDLESS(__sanitizer_set_death_callback)
NEEDLESS(__sanitizer_set_report_path)
NEEDLESS(__sanitizer_set_report_fd)
NEEDLESS(__sanitizer_sandbox_on_notify)
NEEDLESS(__sanitizer_purge_allocator)

// These were for Valgrind's tools. ThreadSanitizer ignores them too.
NEEDLESS(AnnotateCondVarSignal)
NEEDLESS(AnnotateCondVarSignalAll)
NEEDLESS(AnnotateCondVarWait)
NEEDLESS(AnnotateEnableRaceDetection)
NEEDLESS(AnnotateExpectRace)
NEEDLESS(AnnotateFlushExpectedRaces)
NEEDLESS(AnnotateFlushState)
NEEDLESS(AnnotateMemoryIsInitialized)
NEEDLESS(AnnotateMemoryIsUninitialized)
NEEDLESS(AnnotateMutexIsNotPHB)
NEEDLESS(AnnotateMutexIsUsedAsCondVar)
NEEDLESS(AnnotateNewMemory)
NEEDLESS(AnnotateNoOp)
NEEDLESS(AnnotatePCQCreate)
NEEDLESS(AnnotatePCQDestroy)
NEEDLESS(AnnotatePCQGet)
NEEDLESS(AnnotatePCQPut)
NEEDLESS(AnnotatePublishMemoryRange)
NEEDLESS(AnnotateUnpublishMemoryRange)
NEEDLESS(AnnotateTraceMemory)
