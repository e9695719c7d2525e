// barriers.h: finds the memory barriers that a program writes as assembly or as intrinsics.
//
// The compilers give `_mm_mfence()` and `asm("dmb ish")` no hook, so the only trace of one is its
// bytes. Without them, correct code would seem to lack a fence.
#ifndef RTK_RUN_BARRIERS_H
#define RTK_RUN_BARRIERS_H

#include "subject/run/thread.h"

void rtk_barriers_prepare(void);

// Whether there is one close to `pc`, or to one of the thread's nearest callers, in the same
// function or in a short one that it calls. That doesn't prove that the thread passes it.
bool rtk_barrier_is_near(const rtk_thread *thread, uintptr_t pc);

#endif
