// tasks.h: OpenMP's explicit tasks, and the waits at which a thread runs them.
#ifndef RTK_MODEL_OPENMP_TASKS_H
#define RTK_MODEL_OPENMP_TASKS_H

#include "subject/model/openmp/loops.h"

// A child of the running task, with room for its data. The caller fills that in, and sets `run`
// unless the task is empty.
rtk_omp_task *rtk_omp_task_new(size_t size, size_t alignment, bool is_final);
// Frees a task that was never submitted.
void rtk_omp_task_abandon(rtk_omp_task *task);
// Makes the task incomplete until it is fulfilled too.
void rtk_omp_task_detach(rtk_omp_task *task);
void rtk_omp_task_fulfil(rtk_thread *self, rtk_omp_task *task, uintptr_t pc);
void rtk_omp_task_submit(rtk_thread *self, rtk_omp_task *task, bool may_defer, uintptr_t pc);
// Around an undeferred task whose body the caller runs.
void rtk_omp_task_begin(rtk_thread *self, rtk_omp_task *task, uintptr_t pc);
void rtk_omp_task_end(rtk_thread *self, rtk_omp_task *task, uintptr_t pc);
bool rtk_omp_task_is_cancelled(const rtk_omp_task *task);

// How a taskloop is cut up. With neither number, the model decides.
typedef struct rtk_omp_grain {
    uint64_t size, tasks;
    bool is_strict;
} rtk_omp_grain;

// The part that starts where `index` others have ended. It is empty once there are no more.
rtk_omp_chunk rtk_omp_taskloop_part(uint64_t count, rtk_omp_grain grain, uint64_t index);

void rtk_omp_taskwait(rtk_thread *self, uintptr_t pc);
void rtk_omp_taskyield(rtk_thread *self, uintptr_t pc);
rtk_omp_group *rtk_omp_group_begin(void);
void rtk_omp_group_end(rtk_thread *self, uintptr_t pc);

// Runs tasks, or waits, until `is_over`. It must follow a step on the team. Except at a barrier, a
// thread may start only the descendants of the task that it suspends.
void rtk_omp_work_until(rtk_thread *self, bool (*is_over)(void *), void *argument,
                        bool is_at_barrier, const char *what, uintptr_t pc);

#endif
