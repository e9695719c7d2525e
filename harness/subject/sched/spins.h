// spins.h: proves that a thread of a program is in a loop that it can't leave by itself.
#ifndef RTK_SCHED_SPINS_H
#define RTK_SCHED_SPINS_H

#include "subject/run/thread.h"

// The thread has taken a long batch of steps, the last at `pc`. If the batch changed nothing, this
// may start a check, by taking a fingerprint of the thread's registers and stack.
void rtk_spins_note_batch(rtk_thread *self, uintptr_t pc);
// For each step while a check is on. True once the thread is back where the check began, in the
// same state, with nothing changed.
bool rtk_spins_proven(rtk_thread *self, uintptr_t pc);
// Restarts the check with the same fingerprint, for a spinner that has been let run again.
void rtk_spins_resume(rtk_thread *self);

static inline bool rtk_spins_checking(const rtk_thread *self) {
    return self->sched.spin_check.steps_left != 0;
}

#endif
