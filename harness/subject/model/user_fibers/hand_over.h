// hand_over.h: what it means for a thread to leave one fiber and take up another.
//
// A fiber runs in its thread's slot of the vector clocks, so the fibers of one thread are ordered
// as they ran. A fiber may go on in another thread, if that happens after the first has left it.
// Otherwise, as when a fiber queues itself before it has switched out, two threads may use one
// stack, and that is a data race. It is found in any schedule, not only in one where they do.
#ifndef RTK_MODEL_USER_FIBERS_HAND_OVER_H
#define RTK_MODEL_USER_FIBERS_HAND_OVER_H

#include "subject/run/user_fibers.h"

void rtk_hand_over(rtk_thread *self, rtk_user_fiber *next);
// A library queues the parked fiber whose stack ends just below the address, in a way that we can't
// see. What the thread has done comes before the fiber goes on.
void rtk_hand_over_to_stack_below(rtk_thread *self, uintptr_t address);
// Begins or ends a stretch of the present fiber in which its thread is switched out only if it
// waits. The stretch goes with the fiber, and not with the thread. They nest.
void rtk_hand_over_keep_turn(rtk_thread *self, bool keeps);
// The stack that the thread has just taken up has a new fiber on it.
void rtk_hand_over_afresh(rtk_thread *self);
// The thread frees the fiber's stack, or gives it to a new one. `role` says which.
void rtk_hand_over_memory(rtk_thread *self, rtk_user_fiber *fiber, const char *role, uintptr_t pc);

#endif
