// reductions.c: each taskgroup has a list, and a task looks through those of its groups.
#include "subject/model/openmp/reductions.h"

#include "subject/base/assert.h"
#include "subject/base/memory.h"
#include "subject/model/jobs/jobs.h"
#include "subject/model/refusal.h"

void rtk_omp_reduction_add(rtk_omp_reduction reduction) {
    rtk_omp_group *group = rtk_omp_self()->task->group;
    RTK_ASSERT(group && reduction.stride);
    reduction.next = group->reductions;
    group->reductions = rtk_take(sizeof reduction);
    *group->reductions = reduction;
}

void *rtk_omp_reduction_copy(const void *variable, void **shared) {
    const rtk_omp_member *member = rtk_omp_self();
    for (const rtk_omp_group *group = member->task->group; group; group = group->outer) {
        for (const rtk_omp_reduction *it = group->reductions; it; it = it->next) {
            uintptr_t offset = (uintptr_t)variable - (uintptr_t)it->copies;
            bool is_copy =
                offset % it->stride == 0 && offset / it->stride < (size_t)member->team->size;
            if (variable != it->shared && !is_copy) continue;
            if (shared) *shared = it->shared;
            return it->copies + (size_t)member->number * it->stride;
        }
    }
    rtk_refuse_call("an OpenMP task with `in_reduction`", "no taskgroup reduces that variable");
}

void rtk_omp_reductions_end(rtk_omp_group *group) {
    size_t size = (size_t)rtk_omp_self()->team->size;
    for (rtk_omp_reduction *it; (it = group->reductions);) {
        for (size_t i = 0; it->combine && i < size; i++) {
            it->combine(it->shared, it->copies + i * it->stride);
            if (it->destroy) it->destroy(it->copies + i * it->stride);
        }
        if (it->combine) rtk_jobs_free(it->copies, 0);
        group->reductions = it->next;
        rtk_give(it, sizeof *it);
    }
}
