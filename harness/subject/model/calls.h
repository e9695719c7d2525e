// calls.h: each thread's stack of open calls to instrumented functions. Sites and backtraces
// are made from it.
#ifndef RTK_MODEL_CALLS_H
#define RTK_MODEL_CALLS_H

#include "subject/base/system.h"
#include "subject/run/thread.h"

// `caller` is the function's return address, and `entry` an address near its start.
static inline __attribute__((always_inline)) void
rtk_calls_enter(rtk_thread *self, uintptr_t caller, uintptr_t entry, uintptr_t stack_pointer) {
    const rtk_call *below = rtk_call_at(self, self->call_depth);
    *rtk_call_at(self, ++self->call_depth) = (rtk_call){
        .caller = caller,
        .entry = entry,
        .stack_pointer = stack_pointer,
        .path = (below->path ^ caller) * 0x9e3779b97f4a7c15u + 1,
        .near = below->near << 12 | (caller & 0xfff),
    };
}

// The slow path of rtk_calls_leave, for a function whose locals another thread may know of.
void rtk_calls_leave_shared(rtk_thread *self, uintptr_t stack_pointer, uintptr_t pc);

static inline __attribute__((always_inline)) void
rtk_calls_leave(rtk_thread *self, uintptr_t stack_pointer, uintptr_t pc) {
    if (RTK_LIKELY(self->call_depth > self->shared_depth))
        self->call_depth--;
    else
        rtk_calls_leave_shared(self, stack_pointer, pc);
}

#endif
