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
#include "subject/model/access.h"
#include "subject/model/refusal.h"
#include "subject/model/time.h"
#include "subject/run/callers.h"
#include "subject/sched/scheduler.h"

// Declares `self` and `pc`, or returns what the real function does with these arguments.
#define RTK_CONTROLLED(name, ...)                  \
    rtk_thread *self = rtk_self;                   \
    if (!self) return RTK_REAL(name)(__VA_ARGS__); \
    uintptr_t pc = RTK_CALLER

// Before output or input: the stream must be open, and no other thread may have locked it.
void rtk_stream_use(rtk_thread *self, FILE *stream, uintptr_t pc);

// Sets errno, and returns -1.
static inline int rtk_fail_with(int error) {
    errno = error;
    return -1;
}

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
