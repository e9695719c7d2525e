// trial.h: checks one test against its golden and its `expect`. Any thread.
#ifndef RTK_CHECK_TRIAL_H
#define RTK_CHECK_TRIAL_H

#include "host/check/suite.h"

// Worst last.
typedef enum rtk_status { RTK_PASSED, RTK_UNDECIDED, RTK_FAILED } rtk_status;

typedef enum rtk_golden_status {
    RTK_GOLDEN_UNCHECKED, // The run to compare it with was inconclusive.
    RTK_GOLDEN_SAME,
    RTK_GOLDEN_DIFFERS,
    RTK_GOLDEN_MISSING,
    RTK_GOLDEN_UNREADABLE,
    RTK_GOLDEN_WRITTEN,
} rtk_golden_status;

typedef struct rtk_trial_setup {
    const rtk_check_task *task;
    const char *executable;
    bool colour;
} rtk_trial_setup;

typedef struct rtk_result {
    rtk_status status;
    bool is_skipped; // Only in `suite`. The status is then RTK_PASSED, and the report says why.
    rtk_golden_status golden;
    uint64_t runs; // Of the search.
    uint64_t spent_ns;
    size_t suppressed; // Distinct findings.
    rtk_text report;   // Whole lines that say why it didn't pass.
    char *recording;   // Holds the runs that the report names, or is NULL.
} rtk_result;

// How a CI system is to name and place a test.
typedef struct rtk_test_label {
    const char *group, *name;
    const char *file; // May be NULL.
    uint32_t line;    // May be 0.
} rtk_test_label;

// Whatever goes wrong is in the result, which the caller frees.
rtk_result rtk_trial_run(const rtk_trial_setup *setup, const rtk_test *test);
// The bytes at the start of the report that sum it up.
size_t rtk_result_headline_size(const rtk_result *result);
void rtk_result_free(rtk_result *result);

#endif
