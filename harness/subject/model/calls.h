// calls.h: each thread's stack of open calls to instrumented functions. Sites and backtraces
// are made from it.
#ifndef RTK_MODEL_CALLS_H
#define RTK_MODEL_CALLS_H

#include "subject/base/system.h"
#include "subject/run/thread.h"

// In a watched run, just after rtk_calls_enter.
void rtk_calls_show_to_watch(const rtk_thread *self);

// The slow path of rtk_calls_leave, for a function whose locals another thread may know of. A
// thread of a program that has fibers always takes it.
void rtk_calls_leave_shared(rtk_thread *self, uintptr_t stack_pointer, uintptr_t pc);

static inline __attribute__((always_inline)) void
rtk_calls_leave(rtk_thread *self, uintptr_t stack_pointer, uintptr_t pc) {
    if (RTK_LIKELY(self->call_depth > self->shared_depth))
        self->call_depth--;
    else
        rtk_calls_leave_shared(self, stack_pointer, pc);
}

#endif
