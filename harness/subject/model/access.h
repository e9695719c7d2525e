// access.h: what it means for the program to read or write memory: a step, a change that may end
// another thread's spin, and a check by the detectors.
#ifndef RTK_MODEL_ACCESS_H
#define RTK_MODEL_ACCESS_H

#include "subject/detect/access.h"
#include "subject/detect/lifetimes.h"
#include "subject/run/callers.h"
#include "subject/sched/scheduler.h"

// For a call on a lock or the like. Its memory must be alive, and only instrumented code can race.
static inline void rtk_touch(rtk_thread *self, const volatile void *object, rtk_access access,
                             uintptr_t pc) {
    if (rtk_is_instrumented(self, pc))
        rtk_access_check(self, (uintptr_t)object, 1, access, pc);
    else
        rtk_lifetimes_check_alive(self, (uintptr_t)object, pc);
}

// A step, and then an access of any size. It does nothing outside control.
void rtk_on_range(const void *address, size_t size, rtk_access access, uintptr_t pc);
// The same, for memory that a library call reads or writes. It counts only if the call at `pc` was
// made by instrumented code.
void rtk_on_call_range(const void *address, size_t size, rtk_access access, uintptr_t pc);

#endif
