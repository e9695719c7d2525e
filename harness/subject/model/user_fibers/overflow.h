// overflow.h: the overflow of the stack of one of the program's own fibers.
#ifndef RTK_MODEL_USER_FIBERS_OVERFLOW_H
#define RTK_MODEL_USER_FIBERS_OVERFLOW_H

#include <stdnoreturn.h>

#include "subject/run/thread.h"

// Whether a fault at the address came of a push or a frame that went off the end of the thread's
// fiber, into a guard.
bool rtk_fiber_overflow_is_fault(const rtk_thread *self, uintptr_t address,
                                 uintptr_t stack_pointer);
// `pc` may be 0.
noreturn void rtk_fiber_overflow_report(rtk_thread *self, uintptr_t pc);

#endif
