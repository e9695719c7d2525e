// observers.h: tells a task_scheduler_observer of each thread that enters or leaves its arena.
#ifndef RTK_MODEL_TBB_OBSERVERS_H
#define RTK_MODEL_TBB_OBSERVERS_H

#include "subject/model/tbb/state.h"

void rtk_tbb_observe(rtk_thread *self, rtk_tbb_observer *observer, bool is_on, uintptr_t pc);
// Tells those that haven't yet seen the caller enter.
void rtk_tbb_observers_enter(rtk_thread *self, rtk_tbb_seat *seat, uintptr_t pc);
void rtk_tbb_observers_leave(rtk_thread *self, const rtk_tbb_seat *seat, uintptr_t pc);

#endif
