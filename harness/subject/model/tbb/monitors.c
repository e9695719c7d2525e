// monitors.c: the condition is the program's code, and takes steps. So a waiter compares the count
// of notifications before and after, or it could miss one. Both sides pass a fence, as in the
// library, so that the condition's relaxed loads can't miss what came before a notification.
#include "subject/model/tbb/monitors.h"

#include "subject/base/map.h"
#include "subject/model/jobs/jobs.h"
#include "subject/model/sync.h"
#include "subject/model/weak/seq_cst.h"

static rtk_map notifications;

bool rtk_tbb_monitor_wait(rtk_thread *self, const void *monitor, const rtk_tbb_delegate *condition,
                          bool sought, const char *what, uintptr_t pc) {
    rtk_jobs_step(self, monitor, pc);
    uint64_t before = *rtk_map_at(&notifications, (uintptr_t)monitor);
    rtk_fences_pass(self);
    if (rtk_tbb_call(condition) == sought) return true;
    rtk_jobs_step(self, monitor, pc);
    if (rtk_map_get(&notifications, (uintptr_t)monitor) == before)
        rtk_jobs_wait(self, monitor, what, pc);
    return false;
}

void rtk_tbb_monitor_notify(const void *monitor) {
    rtk_fences_pass(rtk_self);
    ++*rtk_map_at(&notifications, (uintptr_t)monitor);
    rtk_jobs_wake(monitor);
}
