// stuck.h: detects deadlock and livelock.
#ifndef RTK_SCHED_STUCK_H
#define RTK_SCHED_STUCK_H

#include <stdnoreturn.h>

#include "subject/run/thread.h"

// For a thread that has just begun to wait. Threads that wait for each other are a deadlock even
// while the frame loop runs on without them.
void rtk_stuck_check_cycle(const rtk_thread *waiter);
// Gives up at the limit of steps, and names a thread that has been waiting for most of the run.
noreturn void rtk_stuck_at_limit(const rtk_thread *running, uintptr_t pc);
// Tells the host where each thread is. The running one is at `pc`, which may be 0.
void rtk_stuck_show_threads(uintptr_t pc);
// No thread is ready and none sleeps.
noreturn void rtk_stuck_report(void);

#endif
