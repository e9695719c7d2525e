// reductions.h: task reductions. A taskgroup has a copy of each variable for each member of the
// team, and a task adds to that of the thread that runs it.
#ifndef RTK_MODEL_OPENMP_REDUCTIONS_H
#define RTK_MODEL_OPENMP_REDUCTIONS_H

#include "subject/model/openmp/state.h"

typedef struct rtk_omp_reduction {
    void *shared;
    char *copies;
    size_t stride; // From one member's copy to the next.
    // If the first is set, the end of the group combines the copies, destroys them and frees them.
    // Otherwise the program does.
    void (*combine)(void *shared, void *copy);
    void (*destroy)(void *copy);
    struct rtk_omp_reduction *next;
} rtk_omp_reduction;

// To the running task's innermost taskgroup.
void rtk_omp_reduction_add(rtk_omp_reduction reduction);
// The caller's copy, given the shared variable or any member's copy. `shared` may be NULL.
void *rtk_omp_reduction_copy(const void *variable, void **shared);
void rtk_omp_reductions_end(rtk_omp_group *group);

#endif
