// workers.h: TBB's pool of workers, and the global controls that limit it.
#ifndef RTK_MODEL_TBB_WORKERS_H
#define RTK_MODEL_TBB_WORKERS_H

#include "subject/model/tbb/state.h"

// Starts as many workers as an arena that has jobs may use.
void rtk_tbb_workers_hire(rtk_thread *self, const rtk_tbb_arena *arena, uintptr_t pc);
// Ends the workers, and waits for that. False if the caller is in a task, and so can't.
bool rtk_tbb_workers_dismiss(rtk_thread *self, uintptr_t pc);
// Waits until the arena has neither jobs nor workers.
void rtk_tbb_workers_await(rtk_thread *self, const rtk_tbb_arena *arena, uintptr_t pc);

void rtk_tbb_control_add(rtk_thread *self, const rtk_tbb_control *control, uintptr_t pc);
void rtk_tbb_control_remove(rtk_thread *self, const rtk_tbb_control *control, uintptr_t pc);
size_t rtk_tbb_control_value(rtk_tbb_parameter parameter);

#endif
