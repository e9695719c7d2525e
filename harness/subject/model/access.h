// access.h: what it means for the program to read or write memory: a step, a change that may end
// another thread's spin, and a check by the detectors.
#ifndef RTK_MODEL_ACCESS_H
#define RTK_MODEL_ACCESS_H

#include "subject/detect/access.h"
#include "subject/detect/lifetimes.h"
#include "subject/model/library_access.h"
#include "subject/run/callers.h"
#include "subject/run/effects.h"
#include "subject/sched/scheduler.h"

// For a call on a lock or the like. Its memory must be alive, and only instrumented code can race.
static inline void rtk_touch(rtk_thread *self, const volatile void *object, rtk_access access,
                             uintptr_t pc) {
    if (rtk_is_instrumented(self, pc))
        rtk_access_check(self, (uintptr_t)object, 1, access, pc);
    else
        rtk_lifetimes_check_alive(self, (uintptr_t)object, pc);
}

// The second half of rtk_on_access, after the step.
static inline __attribute__((always_inline)) void
rtk_access_make(rtk_thread *self, uintptr_t address, size_t size, rtk_access access, uintptr_t pc) {
    if (access & RTK_WRITE) rtk_note_write(self, address);
    if (size > RTK_GRANULE) rtk_access_check(self, address + RTK_GRANULE, RTK_GRANULE, access, pc);
    rtk_access_check(self, address, size > RTK_GRANULE ? RTK_GRANULE : size, access, pc);
}

// The slow path of rtk_on_access, for a step at which the strategy may switch threads.
void rtk_access_stop_and_make(rtk_thread *self, uintptr_t address, size_t size, rtk_access access,
                              uintptr_t pc);

// A plain access of 1, 2, 4, 8 or 16 bytes. This is the hottest code in a run: keep every call out
// of it a tail call.
static inline __attribute__((always_inline)) void
rtk_on_access(rtk_thread *self, uintptr_t address, size_t size, rtk_access access, uintptr_t pc) {
    if (RTK_LIKELY(rtk_run.accesses_are_steps) && RTK_UNLIKELY(++self->steps >= self->stop_at))
        rtk_access_stop_and_make(self, address, size, access, pc);
    else
        rtk_access_make(self, address, size, access, pc);
}

// A constructor or a destructor is about to store `table` in an object's vtable pointer.
void rtk_on_vptr_store(rtk_thread *self, void **vptr, const void *table, uintptr_t pc);

// One step, and then an access of any size above 0.
void rtk_on_bytes(rtk_thread *self, uintptr_t address, size_t size, rtk_access access,
                  uintptr_t pc);

// The same, but it does nothing outside control or for a size of 0.
static inline void rtk_on_range(const void *address, size_t size, rtk_access access, uintptr_t pc) {
    if (rtk_self && size) rtk_on_bytes(rtk_self, (uintptr_t)address, size, access, pc);
}

// The same, for memory that a library call reads or writes. It counts in full only if the call at
// `pc` was made by instrumented code.
static inline void rtk_on_call_range(const void *address, size_t size, rtk_access access,
                                     uintptr_t pc) {
    if (rtk_self && rtk_is_instrumented(rtk_self, pc))
        rtk_on_range(address, size, access, pc);
    else
        rtk_on_library_range(address, size, access, pc);
}

// A write of a call's answer to one of its arguments, such as a set of select's. It is no change,
// or a loop of calls that get the same answer would seem to be getting somewhere.
void rtk_on_call_answer(rtk_thread *self, const void *address, size_t size, uintptr_t pc);

#endif
