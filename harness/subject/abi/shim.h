// shim.h: what the shims share.
//
// A shim has the name of the function that it stands in front of. Outside control it passes the
// call on. Under control it only unpacks the arguments and hands them to subject/model/, with the
// calling thread and the caller's address. RTK_CALLER gives that address only in the shim itself.
#ifndef RTK_ABI_SHIM_H
#define RTK_ABI_SHIM_H

#include <errno.h>
#include <stdio.h>
#include <time.h>

#include "subject/base/system.h"
#include "subject/model/access.h"
#include "subject/model/refusal.h"
#include "subject/model/time.h"
#include "subject/run/callers.h"

// Declares `self` and `pc`, or returns what the real function does with these arguments.
#define RTK_CONTROLLED(name, ...)                  \
    rtk_thread *self = rtk_self;                   \
    if (!self) return RTK_REAL(name)(__VA_ARGS__); \
    uintptr_t pc = RTK_CALLER

// Sets errno, and returns -1.
static inline int rtk_fail_with(int error) {
    errno = error;
    return -1;
}

// 0 for no error. Otherwise as rtk_fail_with.
static inline int rtk_outcome(int error) {
    return error ? rtk_fail_with(error) : 0;
}

typedef int rtk_main(int argc, char **argv, char **environment);
// What to run under control in place of the program's own `main`, which is mostly that itself.
rtk_main *rtk_criterion_main(rtk_main *own);

#endif
