// settings.h: OpenMP's internal control variables, and their values from the environment.
#ifndef RTK_MODEL_OPENMP_SETTINGS_H
#define RTK_MODEL_OPENMP_SETTINGS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// As omp_sched_t numbers them.
typedef enum rtk_omp_schedule_kind {
    RTK_OMP_RUNTIME,
    RTK_OMP_STATIC,
    RTK_OMP_DYNAMIC,
    RTK_OMP_GUIDED,
    RTK_OMP_AUTO,
} rtk_omp_schedule_kind;

typedef struct rtk_omp_schedule {
    rtk_omp_schedule_kind kind;
    uint64_t chunk; // 0: the kind's default.
    bool is_monotonic;
} rtk_omp_schedule;

// Those that each task has a copy of.
typedef struct rtk_omp_settings {
    int threads, thread_limit, max_active_levels;
    bool is_dynamic;
    rtk_omp_schedule schedule;
} rtk_omp_settings;

enum { RTK_OMP_MOST_LEVELS = 255, RTK_OMP_LISTED_LEVELS = 8 };

typedef struct rtk_omp_environment {
    rtk_omp_settings initial;
    int threads_by_level[RTK_OMP_LISTED_LEVELS]; // 0: as on the level above.
    int teams;                                   // 0: not given.
    size_t stack_size;                           // 0: not given.
    bool can_cancel;
} rtk_omp_environment;

// Read at the first call of a run.
rtk_omp_environment *rtk_omp_get_environment(void);

#endif
