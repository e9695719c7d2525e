// threads.h: the lives of the program's threads.
#ifndef RTK_SCHED_THREADS_H
#define RTK_SCHED_THREADS_H

#include <stdnoreturn.h>

#include "subject/run/run.h"
#include "subject/run/thread_table.h"

typedef void rtk_thread_body(rtk_thread *self);

// Starts `main` under control. It returns only if the run is to be reset in place.
void rtk_threads_run_main(rtk_thread_body *body);
// The new thread is ready, and hasn't run.
rtk_thread *rtk_thread_start(rtk_thread *self, rtk_thread_body *body, uintptr_t pc);
// For the back end: the whole life of a thread, from its first turn.
void rtk_thread_live(rtk_thread *self);

// False if the deadline passed first, or the waiter was cancelled.
bool rtk_thread_await(rtk_thread *self, rtk_thread *thread, uint64_t deadline_ns, uintptr_t pc);
// Nobody will join it now, so its stack may serve another thread once it has ended.
void rtk_thread_detach(rtk_thread *thread);

static inline uint32_t rtk_threads_live(void) {
    return rtk_live_threads;
}

#endif
