// waits.c: the waits of system calls.
#include "subject/model/waits.h"

#include "subject/sched/scheduler.h"

rtk_wait_end rtk_wait_in_call(rtk_thread *self, rtk_wait wait, rtk_restart restart) {
    (void)restart;
    return rtk_block_on(self, wait) ? RTK_WAIT_WOKEN : RTK_WAIT_TIMED_OUT;
}

void rtk_cancellation_point(rtk_thread *self, uintptr_t pc) {
    (void)self, (void)pc;
}

uint64_t rtk_wait_swap_mask(rtk_thread *self, const sigset_t *mask) {
    (void)mask;
    return self->signal_mask;
}

void rtk_wait_restore_mask(rtk_thread *self, uint64_t saved, uintptr_t pc) {
    (void)self, (void)saved, (void)pc;
}

void rtk_raise_broken_pipe(rtk_thread *self, uintptr_t pc) {
    (void)self, (void)pc;
    raise(SIGPIPE);
}
