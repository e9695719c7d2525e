// cancellation.h: pthread_cancel. libc never hears of it: a cancelled thread calls pthread_exit,
// which unwinds the stack in the same way. waits.h has the cancellation points.
#ifndef RTK_MODEL_CANCELLATION_H
#define RTK_MODEL_CANCELLATION_H

#include "subject/run/thread.h"

// Each returns an error number.
int rtk_cancel(rtk_thread *self, pthread_t handle, uintptr_t pc);
int rtk_cancel_set_state(rtk_thread *self, int state, int *old, uintptr_t pc);
int rtk_cancel_set_type(rtk_thread *self, int type, int *old, uintptr_t pc);
void rtk_cancel_test(rtk_thread *self, uintptr_t pc);

// Whether the thread would end at a cancellation point.
static inline bool rtk_cancel_is_due(const rtk_thread *thread) {
    const rtk_thread_signals *it = &thread->model.signals;
    return it->is_cancelled && !it->ignores_cancel && !it->is_ending;
}

// The thread has called abort. Ends the run as inconclusive if retake's hooks may be the cause.
void rtk_cancel_excuse_abort(const rtk_thread *self);

#endif
