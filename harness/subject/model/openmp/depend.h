// depend.h: the `depend` clauses of sibling tasks.
#ifndef RTK_MODEL_OPENMP_DEPEND_H
#define RTK_MODEL_OPENMP_DEPEND_H

#include "subject/model/openmp/state.h"

typedef enum rtk_omp_depend_kind {
    RTK_OMP_IN,
    RTK_OMP_OUT, // Or inout.
    RTK_OMP_MUTEXINOUTSET,
    RTK_OMP_INOUTSET,
} rtk_omp_depend_kind;

// Before the task is submitted. An address of 0 is omp_all_memory.
void rtk_omp_depend(rtk_omp_task *task, uintptr_t address, rtk_omp_depend_kind kind);

// The rest is for tasks.c, in the order of a task's life.
void rtk_omp_depend_submit(rtk_omp_task *task);
bool rtk_omp_depend_is_met(const rtk_omp_task *task);
void rtk_omp_depend_start(rtk_thread *self, const rtk_omp_task *task);
// Orders what the thread has done before the task's successors.
void rtk_omp_depend_release(rtk_thread *self, const rtk_omp_task *task);
void rtk_omp_depend_complete(rtk_omp_task *task);
// Once every child is complete.
void rtk_omp_history_clear(rtk_omp_history *history);

#endif
