// junit.h: the results of `check` or `suite` as JUnit XML, which is valid whatever the names and
// reports hold.
#ifndef RTK_CHECK_JUNIT_H
#define RTK_CHECK_JUNIT_H

#include "host/check/trial.h"

// Zero is empty.
typedef struct rtk_junit {
    rtk_text cases;
    size_t counts[RTK_FAILED + 1]; // Of each status.
    size_t skipped;                // Of those that count as passed.
    uint64_t spent_ns;
} rtk_junit;

// Refuses a file that isn't XML. `path` may be NULL.
bool rtk_junit_may_replace(const char *path, rtk_error *error);
void rtk_junit_add(rtk_junit *junit, const rtk_test_label *label, const rtk_result *result);
// Makes its folders. A regular file appears whole or not at all.
bool rtk_junit_save(const rtk_junit *junit, const char *path, rtk_error *error);
void rtk_junit_free(rtk_junit *junit);

#endif
