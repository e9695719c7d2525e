// test.h: one test of a suite, searched in processes of its own. Any thread.
#ifndef RTK_SUITE_TEST_H
#define RTK_SUITE_TEST_H

#include "host/check/trial.h"
#include "host/engine/explore.h"
#include "host/suite/roster.h"

typedef struct rtk_suite_test {
    const rtk_roster_entry *entry;
    const rtk_framework *framework;
    rtk_subject subject;
    bool is_settled; // It has its result.
    bool will_fail;  // Most likely: its first runs had a finding, or ended early.
    rtk_exploration explored;
    rtk_result result;     // Only a skipped test's has its report.
    rtk_error *unrecorded; // Why its runs couldn't be recorded, or NULL.
} rtk_suite_test;

// A test that the listing says to skip is settled already. Only on the roster's thread.
rtk_suite_test rtk_suite_test_of(rtk_roster *roster, const rtk_roster_entry *entry);
// Makes its first few runs, and settles it if those are all that it needs.
void rtk_suite_test_try(rtk_suite_test *test, const rtk_budget *budget);
// Searches it, and settles it.
void rtk_suite_test_search(rtk_suite_test *test, const rtk_explore_task *task);
// Fills in the result's report, for a test that failed or is inconclusive.
void rtk_suite_test_describe(rtk_suite_test *test, bool colour);
void rtk_suite_test_free(rtk_suite_test *test);

#endif
