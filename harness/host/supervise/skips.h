// skips.h: notices a run of GoogleTest, doctest or Catch2 that skips a test or has none. Its exit
// status is that of a pass or of a failure, so only its output can tell.
#ifndef RTK_SUPERVISE_SKIPS_H
#define RTK_SUPERVISE_SKIPS_H

#include "host/model/run.h"

#define RTK_REASON_DOCTEST_SKIPPED \
    "doctest skipped a test; a filter such as -tce=NAME can leave it out"

// Zero has seen nothing.
typedef struct rtk_skip_scan {
    const rtk_target *target; // Whose arguments may filter the tests. NULL if that isn't known.
    const char *reason;       // Why a pass would mean nothing, or NULL. Static.
    bool has_failure;         // The framework has counted a failed test.
    bool has_summary;         // It has said what it ran.
    bool passed_none;         // By that summary.
    bool in_colour;           // Within an escape sequence.
    size_t size;
    char line[4096];
} rtk_skip_scan;

// Whether the output so far shows that no test ran, so that another run would be in vain.
bool rtk_skip_scan_ran_nothing(const rtk_skip_scan *scan);
// Whether this is the reason for a test that its framework skipped, not for a lack of tests.
bool rtk_reason_is_skip(const char *reason);
// Takes the output in pieces of any size.
void rtk_skip_scan_add(rtk_skip_scan *scan, const char *bytes, size_t size);
// Whether all that the run found is an exit status, by which its framework only means `reason`.
// That is a scan's, and may be NULL.
bool rtk_skip_explains(const char *reason, const rtk_run_result *run);

#endif
