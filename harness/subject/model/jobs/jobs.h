// jobs.h: what the models of OpenMP and TBB share.
//
// Under control, retake stands in for the whole of these runtimes, at the functions that compiled
// code calls. The real ones spin, read the cycle counter, and wake their workers through futexes
// that would order every job after every other. The models' workers are ordinary threads of the
// run, and they keep two rules:
//
//   1. To wait or to wake orders nothing. A job is ordered after its submission, and before what
//      waits for it, by a release and an acquire on a key of its own. So two jobs that the library
//      doesn't order will race, whenever different threads run them.
//   2. A thread that takes a job ends its turn. So even the canonical schedule deals jobs out to
//      all the workers, and most races show in the first run.
//
// Each use of state that threads share follows a step or a wait on the key that guards the state,
// which is how the exhaustive search learns of the dependence.
#ifndef RTK_MODEL_JOBS_JOBS_H
#define RTK_MODEL_JOBS_JOBS_H

#include "subject/run/thread.h"

// Takes a step. A `stack_size` of 0 is the default.
pthread_t rtk_jobs_start_worker(rtk_thread *self, const char *name, void *(*work)(void *),
                                void *argument, size_t stack_size, uintptr_t pc);

// Before a use of the state that `key` guards.
void rtk_jobs_step(rtk_thread *self, const void *key, uintptr_t pc);
// Before a look at a flag, which a loop may be polling.
void rtk_jobs_poll(rtk_thread *self, const void *key, uintptr_t pc);
// `what` completes "waits for" in a report.
void rtk_jobs_wait(rtk_thread *self, const void *key, const char *what, uintptr_t pc);
// After a change to the state that `key` guards.
void rtk_jobs_wake(const void *key);
// After taking a job, and before running it.
void rtk_jobs_share_turn(rtk_thread *self, uintptr_t pc);

// A record for each thread, which is zero at first. `end` gets it as the thread ends, but not at
// `exit`, where the real libraries leave their workers asleep too.
typedef struct rtk_jobs_local {
    size_t size;
    void (*end)(void *record);
    pthread_key_t key;
    bool has_key;
} rtk_jobs_local;

// The calling thread's record.
void *rtk_jobs_local_get(rtk_jobs_local *local) __attribute__((returns_nonnull));

// A block of the heap that the library lends to the program. It is never a leak, and nor is what it
// points to, since only the library may know where it is. NULL if the size is impossible.
void *rtk_jobs_allocate(size_t size, size_t alignment, uintptr_t pc);
// With a `pc` of 0 the free races with nothing, but a later use is still found.
void rtk_jobs_free(void *memory, uintptr_t pc);

#endif
