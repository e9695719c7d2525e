// spins.c: a loop that only reads may still be counting in a register, and then it is work, for
// which no deadline may pass. So the proof compares all of the thread's registers and stack.
#include "subject/sched/spins.h"

#include "subject/run/callers.h"
#include "subject/run/effects.h"

enum { STEPS_IN_A_CHECK = 256, TRIES_IN_A_CHECK = 4 };

void rtk_spins_resume(rtk_thread *self) {
    self->sched.spin_check.changes = rtk_effects.changes;
    self->sched.spin_check.steps_left = STEPS_IN_A_CHECK;
    self->sched.spin_check.tries_left = TRIES_IN_A_CHECK;
}

void rtk_spins_note_batch(rtk_thread *self, uintptr_t pc) {
    if (self->sched.spin_check.changes != rtk_effects.changes) {
        self->sched.spin_check = (rtk_spin_check){.changes = rtk_effects.changes};
        return;
    }
    // A check is costly, so checks start only after 1, 2, 4, 8 and so on batches that changed
    // nothing.
    uint64_t quiet = ++self->sched.spin_check.quiet_batches;
    if (rtk_spins_checking(self) || (quiet & (quiet - 1))) return;
    self->sched.spin_check.pc = pc;
    self->sched.spin_check.print = rtk_callers_fingerprint(self, pc);
    if (self->sched.spin_check.print) rtk_spins_resume(self);
}

bool rtk_spins_proven(rtk_thread *self, uintptr_t pc) {
    rtk_spin_check *spin_check = &self->sched.spin_check;
    spin_check->steps_left =
        spin_check->changes == rtk_effects.changes ? spin_check->steps_left - 1 : 0;
    if (!spin_check->steps_left || pc != spin_check->pc) return false;
    if (rtk_callers_fingerprint(self, pc) == spin_check->print) return true;
    if (--spin_check->tries_left == 0) spin_check->steps_left = 0;
    return false;
}
