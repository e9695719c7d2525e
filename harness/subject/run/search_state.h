// search_state.h: the memory that a search shares with its runs.
#ifndef RTK_RUN_SEARCH_STATE_H
#define RTK_RUN_SEARCH_STATE_H

#include <stdbool.h>
#include <stdint.h>

enum { RTK_MAX_KNOWN_FINDINGS = 4096, RTK_KNOWN_CALLER_KINDS = 61 };

// Where the runs that learn have seen races, as a bit for each hash. detect/racy.h has the calls.
typedef struct rtk_racy_places {
    uint32_t site_count, address_count;
    uint64_t sites[(1 << 18) / 64], addresses[(1 << 18) / 64];
} rtk_racy_places;

enum { RTK_KNOWN_INDEX_CHECKS = 256 };

// For a search that may have only one schedule to try (search/workers/only_schedule.h).
typedef struct rtk_only_schedule {
    bool is_possible; // No run has had a choice, other than those below.
    bool is_counting; // That holds, and the run at hand is no rerun.
    // One-off choices are those that change a whole run, such as to reuse freed blocks at once.
    uint32_t one_offs;     // How many the run at hand has met.
    uint32_t odd_one_off;  // Which of them gets the rare outcome, from 1. 0: none.
    bool framework_drew;   // A test framework has read the date, or drawn a seed.
    bool framework_seeded; // It was a seed, which it may have given to srand.
} rtk_only_schedule;

// What a search and its runs tell each other. It outlives each run.
typedef struct rtk_search_state {
    // The run at hand.
    uint64_t number;
    bool is_silent;  // It repeats an earlier run, and the host hears nothing of it.
    bool ended;      // It came to rtk_run_end.
    bool found;      // It had a finding that no earlier run had, or the one that is sought.
    bool gave_up;    // It ended early, and so would any other.
    bool had_choice; // At some step it could have done otherwise.
    uint32_t ending, kind;
    uint64_t steps, syscalls; // The second counts only those that a reset in place saw.
    uint64_t cost;            // In the units of --max-steps.
    uint64_t signature;       // The same if it goes the same way.

    // The runs so far.
    uint64_t limited_runs; // That met a limit.
    uint64_t step_limit;   // If not 0, it takes the place of a higher one in the request.

    rtk_only_schedule only;
    uint64_t caller_kinds[RTK_KNOWN_CALLER_KINDS]; // The cache of model/frameworks.c.

    // The workers.
    uint32_t backend;
    uint32_t stacks_wanted;
    bool needs_gl; // A run has asked GL what only a driver knows.
    uint64_t runs_in_place;
    uint64_t resume_at; // If not 0, the worker's last run doesn't count, and this one is next.
    bool is_over;

    uint32_t known_count;
    uint64_t known[RTK_MAX_KNOWN_FINDINGS]; // The keys of the findings so far.
    rtk_racy_places racy;
    uint64_t index_checks[RTK_KNOWN_INDEX_CHECKS]; // trailing_arrays.c: an address, and a bit.
} rtk_search_state;

#endif
