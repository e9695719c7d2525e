// shim.h: what the interceptors share.
//
// Each has the name of the function that it stands in front of. Outside control it passes the call
// on.
#ifndef RTK_ABI_SHIM_H
#define RTK_ABI_SHIM_H

#include <errno.h>
#include <stdio.h>
#include <time.h>

#include "subject/detect/access.h"
#include "subject/detect/happens_before.h"
#include "subject/detect/lifetimes.h"
#include "subject/run/callers.h"
#include "subject/sched/scheduler.h"

// Declares `self` and `pc`, or returns what the real function does with these arguments.
#define RTK_CONTROLLED(name, ...)                  \
    rtk_thread *self = rtk_self;                   \
    if (!self) return RTK_REAL(name)(__VA_ARGS__); \
    uintptr_t pc = RTK_CALLER

// For a call on a lock or the like. Its memory must be alive, and only instrumented code can race.
static inline void rtk_touch(rtk_thread *self, const volatile void *object, rtk_access access,
                             uintptr_t pc) {
    if (rtk_is_instrumented(self, pc))
        rtk_access_check(self, (uintptr_t)object, 1, access, pc);
    else
        rtk_lifetimes_check_alive(self, (uintptr_t)object, pc);
}

// For memory that a library call reads or writes on behalf of instrumented code.
void rtk_on_call_range(const void *address, size_t size, rtk_access access, uintptr_t pc);
// A step, and then an access of any size. It does nothing outside control.
void rtk_on_range(const void *address, size_t size, rtk_access access, uintptr_t pc);

// Before output or input: the stream must be open, and no other thread may have locked it.
void rtk_stream_use(rtk_thread *self, FILE *stream, uintptr_t pc);

// Virtual times. A NULL time is RTK_NEVER.
uint64_t rtk_deadline_at(clockid_t clock, const struct timespec *time);
uint64_t rtk_deadline_after(const struct timespec *span);

struct timespec rtk_time_on(rtk_thread *self, clockid_t clock, uintptr_t pc);
// As clock_nanosleep.
int rtk_sleep(rtk_thread *self, clockid_t clock, int flags, const struct timespec *time,
              uintptr_t pc);

static inline bool rtk_time_is_valid(const struct timespec *time) {
    return !time || (time->tv_nsec >= 0 && time->tv_nsec < 1000000000);
}

// Sets errno, and returns -1.
static inline int rtk_fail_with(int error) {
    errno = error;
    return -1;
}

noreturn void rtk_refuse_call(const char *name, const char *why);

void rtk_crashes_watch(void);
// As the program ends. If it does so from its own handler for a fault, that fault ends the run.
void rtk_crashes_report_handled(void);
noreturn void rtk_fail_assertion(rtk_thread *self, const char *condition, uintptr_t pc);
// Loads what SDL would load as it starts. A library that comes later rules out fibers.
void rtk_devices_prepare(void);
// As pthread_create, for a thread that a device starts, which stays outside control.
int rtk_device_start_thread(pthread_t *handle, const pthread_attr_t *attributes,
                            void *(*routine)(void *), void *argument);

typedef int rtk_main(int argc, char **argv, char **environment);
// What to run under control in place of the program's own `main`, which is mostly that itself.
rtk_main *rtk_criterion_main(rtk_main *own);

#endif
