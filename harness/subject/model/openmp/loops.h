// loops.h: OpenMP's worksharing loops. Sections are a dynamic loop over their numbers.
#ifndef RTK_MODEL_OPENMP_LOOPS_H
#define RTK_MODEL_OPENMP_LOOPS_H

#include "subject/model/openmp/state.h"

// The model numbers a loop's iterations from 0. Only the shims use the program's own values, which
// wrap as unsigned numbers do.
typedef struct rtk_omp_loop {
    uint64_t count;
    uint64_t first, step, end;
    rtk_omp_schedule schedule;
    bool is_ordered;
} rtk_omp_loop;

typedef struct rtk_omp_chunk {
    uint64_t from, to; // It doesn't include `to`.
} rtk_omp_chunk;

// Part `index`, when `count` iterations are cut as evenly as can be.
static inline rtk_omp_chunk rtk_omp_even_part(uint64_t count, uint64_t parts, uint64_t index) {
    uint64_t size = count / parts, longer = count % parts;
    uint64_t from = index * size + (index < longer ? index : longer);
    return (rtk_omp_chunk){from, from + size + (index < longer)};
}

// Each member calls it. The first to do so says what the loop is.
void rtk_omp_loop_begin(rtk_thread *self, rtk_omp_loop loop, uintptr_t pc);
// Gives the caller its next chunk. NULL if there is none, and otherwise the loop.
const rtk_omp_loop *rtk_omp_loop_next(rtk_thread *self, rtk_omp_chunk *out, uintptr_t pc);

typedef enum rtk_omp_scratch_use {
    RTK_OMP_FOR_COMPILER,
    RTK_OMP_FOR_REDUCTIONS
} rtk_omp_scratch_use;

// Zeroed memory that the members share, until the barrier after their next loop.
void *rtk_omp_loop_scratch(rtk_omp_scratch_use use, size_t size, size_t alignment);

void rtk_omp_ordered_begin(rtk_thread *self, uintptr_t pc);
void rtk_omp_ordered_end(rtk_thread *self, uintptr_t pc);

// One loop of a doacross nest.
typedef struct rtk_omp_dimension {
    int64_t first, step;
    uint64_t count;
} rtk_omp_dimension;

enum { RTK_OMP_MOST_DIMENSIONS = 16 };

// Makes the caller's latest loop a doacross loop.
void rtk_omp_doacross_begin(const rtk_omp_dimension *dimensions, size_t count);
size_t rtk_omp_doacross_depth(void);
// `iteration` has a value for each dimension.
void rtk_omp_doacross_post(rtk_thread *self, const int64_t *iteration, uintptr_t pc);
void rtk_omp_doacross_wait(rtk_thread *self, const int64_t *iteration, uintptr_t pc);

// Frees the records of the team's loops. The latest may be in use across a barrier, as in a scan.
void rtk_omp_shares_free(rtk_omp_team *team, bool keeps_latest);

#endif
