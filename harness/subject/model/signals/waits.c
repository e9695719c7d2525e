// waits.c: lets an interrupt cut a system call's wait short, and decides what becomes of the call.
#include "subject/model/waits.h"

#include "subject/model/signals/delivery.h"
#include "subject/run/elapsed.h"
#include "subject/sched/interrupts.h"
#include "subject/sched/scheduler.h"

typedef bool blocker(rtk_thread *self, rtk_wait wait);

static rtk_wait_end wait_by(blocker *block, rtk_thread *self, rtk_wait wait, rtk_restart restart) {
    // A signal that is known to have come before the call doesn't interrupt it.
    if (RTK_UNLIKELY(rtk_takes_interrupt(self)) && rtk_delivery_is_overdue(self)) {
        rtk_deliver(self, wait.pc);
        return RTK_WAIT_WOKEN;
    }
    uint64_t mask = self->signal_mask;
    if (self->model.signals.has_call_mask) {
        rtk_signals_collect();
        rtk_signals_replace_mask(self, self->model.signals.call_mask);
    }
    wait.is_interruptible = true;
    self->sched.was_cut_short = rtk_takes_interrupt(self);
    bool is_woken = self->sched.was_cut_short || block(self, wait);
    if (RTK_LIKELY(!is_woken || !self->sched.was_cut_short)) {
        if (self->signal_mask != mask) rtk_signals_replace_mask(self, mask);
        return is_woken ? RTK_WAIT_WOKEN : RTK_WAIT_TIMED_OUT;
    }
    uint64_t now_ns = rtk_elapsed.now_ns;
    rtk_delivered delivered = rtk_deliver_and_restore(self, mask, wait.pc);
    self->model.signals.interrupted_ns = now_ns;
    if (wait.is_cancellable) rtk_cancellation_point(self, wait.pc);
    bool goes_on = delivered == RTK_NO_HANDLER_RAN ||
                   (delivered == RTK_HANDLER_RESTARTS && restart == RTK_RESTART_IF_ASKED);
    return goes_on ? RTK_WAIT_WOKEN : RTK_WAIT_INTERRUPTED;
}

rtk_wait_end rtk_wait_in_call(rtk_thread *self, rtk_wait wait, rtk_restart restart) {
    rtk_cancellation_point(self, wait.pc);
    wait.is_cancellable = true;
    return wait_by(rtk_block_on, self, wait, restart);
}

rtk_wait_end rtk_wait_in_futex(rtk_thread *self, rtk_wait wait, rtk_restart restart) {
    return wait_by(rtk_block_loosely, self, wait, restart);
}

// The mask is in force only while the call waits, so no handler that it lets in can run at one of
// the call's steps, where that would interrupt nothing.
uint64_t rtk_wait_swap_mask(rtk_thread *self, const sigset_t *mask) {
    self->model.signals.has_call_mask = mask;
    if (mask) self->model.signals.call_mask = rtk_signal_bits(mask);
    return self->signal_mask;
}

void rtk_wait_restore_mask(rtk_thread *self, uint64_t saved, uintptr_t pc) {
    (void)saved;
    self->model.signals.has_call_mask = false;
    if (rtk_takes_interrupt(self)) rtk_deliver(self, pc);
}
