// cancellation.c: a request is a flag on its thread, and an interrupt if that thread must look now.
#include "subject/model/cancellation.h"

#include <errno.h>

#include "subject/detect/happens_before.h"
#include "subject/model/signals/delivery.h"
#include "subject/model/waits.h"
#include "subject/run/thread_table.h"
#include "subject/sched/interrupts.h"
#include "subject/sched/scheduler.h"

void rtk_cancellation_point(rtk_thread *self, uintptr_t pc) {
    (void)pc;
    if (RTK_LIKELY(!rtk_cancel_is_due(self)) || self->sched.keeps_turn) return;
    rtk_order_acquire(self, &self->model.signals.is_cancelled);
    pthread_exit(PTHREAD_CANCELED);
}

int rtk_cancel(rtk_thread *self, pthread_t handle, uintptr_t pc) {
    rtk_step_call(self, pc);
    rtk_thread *thread = rtk_thread_with_handle(handle);
    if (!thread) return ESRCH;
    rtk_thread_signals *it = &thread->model.signals;
    if (!thread->life.alive || it->is_cancelled) return 0;
    it->is_cancelled = true;
    rtk_effects.changes++;
    rtk_order_forget(&it->is_cancelled); // An earlier thread may have had this place.
    rtk_order_release(self, &it->is_cancelled);

    bool is_at_a_point = thread->state == RTK_THREAD_WAITING && thread->sched.wait.is_cancellable;
    if (!rtk_cancel_is_due(thread) || !(it->cancels_at_once || is_at_a_point)) return 0;
    rtk_delivery_prepare();
    rtk_delivery_note_sender(thread, self, false);
    rtk_interrupt(thread);
    if (thread == self) rtk_deliver(self, pc);
    return 0;
}

// A deferred cancellation can't tell when it came, but at the cancellation points.
static void step_if_it_matters(rtk_thread *self, uintptr_t pc) {
    if (self->model.signals.cancels_at_once) rtk_delivery_step(self, pc);
}

static void end_if_asynchronous(rtk_thread *self, uintptr_t pc) {
    if (self->model.signals.cancels_at_once) rtk_cancellation_point(self, pc);
}

int rtk_cancel_set_state(rtk_thread *self, int state, int *old, uintptr_t pc) {
    if (state != PTHREAD_CANCEL_ENABLE && state != PTHREAD_CANCEL_DISABLE) return EINVAL;
    step_if_it_matters(self, pc);
    bool *ignores = &self->model.signals.ignores_cancel;
    if (old) *old = *ignores ? PTHREAD_CANCEL_DISABLE : PTHREAD_CANCEL_ENABLE;
    *ignores = state == PTHREAD_CANCEL_DISABLE;
    end_if_asynchronous(self, pc);
    return 0;
}

int rtk_cancel_set_type(rtk_thread *self, int type, int *old, uintptr_t pc) {
    if (type != PTHREAD_CANCEL_DEFERRED && type != PTHREAD_CANCEL_ASYNCHRONOUS) return EINVAL;
    step_if_it_matters(self, pc);
    bool *at_once = &self->model.signals.cancels_at_once;
    if (old) *old = *at_once ? PTHREAD_CANCEL_ASYNCHRONOUS : PTHREAD_CANCEL_DEFERRED;
    *at_once = type == PTHREAD_CANCEL_ASYNCHRONOUS;
    end_if_asynchronous(self, pc);
    if (*at_once) rtk_delivery_open_window(self, pc);
    return 0;
}

void rtk_cancel_test(rtk_thread *self, uintptr_t pc) {
    rtk_step_on(self, RTK_POINT_SYNC, &self->model.signals.is_cancelled, RTK_EFFECT_READ, pc);
    rtk_cancellation_point(self, pc);
}

// C++ calls std::terminate if a thread unwinds from an instruction that wasn't expected to throw,
// in a function that has anything to clean up. The compiler's hook at a function's exit is such a
// thing, and the native build doesn't have it.
void rtk_cancel_excuse_abort(const rtk_thread *self) {
    if (!self->model.signals.was_cancelled_at_once) return;
    rtk_run_meet_limit(0,
                       "'%s' aborted as it unwound from an asynchronous cancellation, which C++ "
                       "code can't do at every instruction; use deferred cancellation",
                       rtk_name_text(self->name));
}
