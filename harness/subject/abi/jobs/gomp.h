// gomp.h: what the shims of libgomp, gcc's OpenMP library, share.
#ifndef RTK_ABI_JOBS_GOMP_H
#define RTK_ABI_JOBS_GOMP_H

#include "subject/abi/jobs/shim.h"
#include "subject/model/openmp/tasks.h"
#include "subject/model/openmp/teams.h"

typedef void rtk_gomp_body(void *data);

// A loop that runs from `first` until `end`, by a `step` that wraps if it goes down.
static inline rtk_omp_loop rtk_gomp_loop(bool goes_up, bool is_signed, uint64_t first, uint64_t end,
                                         uint64_t step) {
    uint64_t low = goes_up ? first : end, high = goes_up ? end : first;
    bool is_empty = is_signed ? (int64_t)low >= (int64_t)high : low >= high;
    uint64_t stride = goes_up ? step : -step;
    uint64_t count = is_empty || !stride ? 0 : (high - low - 1) / stride + 1;
    return (rtk_omp_loop){.count = count, .first = first, .step = step, .end = end};
}

// The value of the loop's variable before that iteration.
static inline uint64_t rtk_gomp_value(const rtk_omp_loop *loop, uint64_t iteration) {
    return iteration == loop->count ? loop->end : loop->first + iteration * loop->step;
}

// gcc describes the variables of a task reduction in an array of words.
typedef struct rtk_gomp_reductions {
    uintptr_t count;
    uintptr_t stride; // The size of one member's copies of them all.
    uintptr_t copies; // At first their alignment.
    uintptr_t allocator, next, reserved;
    uintptr_t copies_end;
    struct {
        void *shared;
        uintptr_t offset, reserved;
    } variables[];
} rtk_gomp_reductions;

// For the caller's latest worksharing construct: begins a taskgroup that has these reductions.
void rtk_gomp_share_reductions(rtk_gomp_reductions *reductions);
// Gives a taskloop's group its reductions.
void rtk_gomp_register_reductions(rtk_gomp_reductions *reductions);
// Waits for the tasks that these dependences name. `list` may be NULL.
void rtk_gomp_await(rtk_thread *self, void **list, uintptr_t pc);

#endif
