// time.h: every clock shows the virtual time, and every sleep waits for it.
#ifndef RTK_MODEL_TIME_H
#define RTK_MODEL_TIME_H

#include <time.h>

#include "subject/run/run.h"

// A deadline is in nanoseconds of virtual time since the run began. A NULL time is RTK_NEVER.
uint64_t rtk_deadline_at(clockid_t clock, const struct timespec *time);
uint64_t rtk_deadline_after(const struct timespec *span);

// Reads a clock, which is a step.
struct timespec rtk_time_on(rtk_thread *self, clockid_t clock, uintptr_t pc);
// As clock_nanosleep.
int rtk_sleep(rtk_thread *self, clockid_t clock, int flags, const struct timespec *time,
              struct timespec *left, uintptr_t pc);

static inline bool rtk_time_is_valid(const struct timespec *time) {
    return !time || (time->tv_nsec >= 0 && time->tv_nsec < 1000000000);
}

#endif
