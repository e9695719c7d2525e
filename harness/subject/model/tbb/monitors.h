// monitors.h: where TBB's mutexes and bounded queues sleep. Like a futex, a monitor orders nothing:
// the templates do that with their own atomics.
#ifndef RTK_MODEL_TBB_MONITORS_H
#define RTK_MODEL_TBB_MONITORS_H

#include "subject/model/tbb/objects.h"
#include "subject/run/thread.h"

// Waits for a notification, unless the condition gives `sought`. True in that case.
bool rtk_tbb_monitor_wait(rtk_thread *self, const void *monitor, const rtk_tbb_delegate *condition,
                          bool sought, const char *what, uintptr_t pc);
// Wakes every waiter. The monitor's memory may be gone by now.
void rtk_tbb_monitor_notify(const void *monitor);

#endif
