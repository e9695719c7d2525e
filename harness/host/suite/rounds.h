// rounds.h: spreads a suite's tests over the cores, and its time over the tests.
//
// Most tests have one schedule, but which do is known only once they have run. So there are two
// rounds. The first makes a few runs of every test, which settles those. The second searches the
// others, which share the cores and whatever time is left. A run depends only on the seed and its
// number, so each test's result is the one that `explore` would give it.
#ifndef RTK_SUITE_ROUNDS_H
#define RTK_SUITE_ROUNDS_H

#include "host/suite/test.h"

typedef struct rtk_suite_task {
    rtk_explore_task each; // Its budget's time is for all the tests together.
    size_t jobs;           // 0: one a core.
    // Both are called on the caller's thread. The first is called often, and the second for each
    // test in order, as soon as it is settled.
    void (*show_progress)(void *context, size_t settled, size_t total);
    void (*take)(void *context, rtk_suite_test *test);
    void *context;
} rtk_suite_task;

// False if no thread can be started.
bool rtk_suite_search(rtk_roster *roster, const rtk_suite_task *task, rtk_error *error);

#endif
