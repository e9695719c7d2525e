// annotations.c: what libraries call when they see that they are built for ThreadSanitizer.
#include "subject/model/annotations.h"
#include "subject/abi/shim.h"
#include "subject/model/threads.h"

void __tsan_acquire(void *key) {
    if (rtk_self) rtk_annotate_acquire(rtk_self, key, true);
}

void __tsan_release(void *key) {
    if (rtk_self) rtk_annotate_release(rtk_self, key, true);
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

void AnnotateBenignRaceSized(const char *file, int line, void *address, unsigned long size) {
    (void)file, (void)line;
    // Some headers declare the size as an int, and then its upper half holds anything.
    if (rtk_self) rtk_annotate_benign_race(address, (uint32_t)size);
}

void WTFAnnotateBenignRaceSized(const char *file, int line, void *address, unsigned long size)
    __attribute__((alias("AnnotateBenignRaceSized")));

void AnnotateBenignRace(const char *file, int line, void *address) {
    AnnotateBenignRaceSized(file, line, address, 1);
}

void AnnotateThreadName(const char *file, int line, const char *name) {
    (void)file, (void)line;
    if (rtk_self && name) rtk_rename_thread(rtk_self, name);
}

// The functions from here on are declared without their arguments, which nothing here needs.

#define IGNORES(begin, end, what)                                          \
    void begin(void) {                                                     \
        if (rtk_self) rtk_annotate_ignore(rtk_self, what, 1, RTK_CALLER);  \
    }                                                                      \
    void end(void) {                                                       \
        if (rtk_self) rtk_annotate_ignore(rtk_self, what, -1, RTK_CALLER); \
    }

// Ignoring reads, or ignoring writes, ignores both.
IGNORES(AnnotateIgnoreReadsBegin, AnnotateIgnoreReadsEnd, RTK_IGNORED_ACCESSES)
IGNORES(AnnotateIgnoreWritesBegin, AnnotateIgnoreWritesEnd, RTK_IGNORED_ACCESSES)
IGNORES(__tsan_ignore_thread_begin, __tsan_ignore_thread_end, RTK_IGNORED_ACCESSES)
IGNORES(AnnotateIgnoreSyncBegin, AnnotateIgnoreSyncEnd, RTK_IGNORED_ORDER)

#define NEEDLESS(name) \
    void name(void) {}

// These tune ThreadSanitizer's own reports and memory.
NEEDLESS(__tsan_external_register_header)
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
