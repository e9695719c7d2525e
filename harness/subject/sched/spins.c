// spins.c: a loop that only reads may still be counting in a register, and then it is work, for
// which no deadline may pass. So the proof compares all of the thread's registers and stack.
#include "subject/sched/spins.h"

#include "subject/run/callers.h"

enum { STEPS_IN_A_PROBE = 256, TRIES_IN_A_PROBE = 4 };

void rtk_spins_resume(rtk_thread *self) {
    self->probe.changes = rtk_run.changes;
    self->probe.steps_left = STEPS_IN_A_PROBE;
    self->probe.tries_left = TRIES_IN_A_PROBE;
}

void rtk_spins_note_stretch(rtk_thread *self, uintptr_t pc) {
    if (self->probe.changes != rtk_run.changes) {
        self->probe = (rtk_spin_probe){.changes = rtk_run.changes};
        return;
    }
    // A probe is costly, so they thin out in a loop that keeps failing them.
    uint64_t quiet = ++self->probe.quiet_stretches;
    if (rtk_spins_probing(self) || (quiet & (quiet - 1))) return;
    self->probe.pc = pc;
    self->probe.print = rtk_callers_fingerprint(self, pc);
    if (self->probe.print) rtk_spins_resume(self);
}

bool rtk_spins_proven(rtk_thread *self, uintptr_t pc) {
    rtk_spin_probe *probe = &self->probe;
    probe->steps_left = probe->changes == rtk_run.changes ? probe->steps_left - 1 : 0;
    if (!probe->steps_left || pc != probe->pc) return false;
    if (rtk_callers_fingerprint(self, pc) == probe->print) return true;
    if (--probe->tries_left == 0) probe->steps_left = 0;
    return false;
}
