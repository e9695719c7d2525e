// job.h: one subject's share of a search. Only for the supervisor's own files.
#ifndef RTK_SUPERVISE_JOB_H
#define RTK_SUPERVISE_JOB_H

#include "host/supervise/supervise.h"

// Set the first group of fields, and zero the rest.
typedef struct rtk_search_job {
    rtk_subject subject;
    rtk_budget budget;
    uint64_t shares,
        share; // After the warm-up, its runs are those that are `share` modulo `shares`.
    _Atomic uint64_t *last_run; // The latest run that can still matter to any job. 0: not known.

    rtk_search result; // Its `runs` is the number of the last one.
    uint64_t ended_at; // The run that ends the whole search, or 0.
} rtk_search_job;

// Lowers `last_run` to `ended_at`. The caller frees `result`.
void rtk_search_job_run(rtk_search_job *job);
// How many of the runs after the warm-up, up to number `last`, are this job's.
uint64_t rtk_job_own_runs(const rtk_search_job *job, uint64_t last);

#endif
