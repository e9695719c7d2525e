// bisection.h: one bisection, from its two ends to the commits that are left.
#ifndef RTK_BISECT_BISECTION_H
#define RTK_BISECT_BISECTION_H

#include "host/bisect/goal.h"
#include "host/model/exit.h"

// Set the first group of members, and zero the rest. The strings live in the tree's arena.
typedef struct rtk_bisection {
    rtk_bisect_goal *goal;
    rtk_judge *judge;
    const char *good, *bad;
    bool seeks_fix; // The bad end is the older, and the answer is the first good commit.

    RTK_ARRAY(rtk_commit_test) steps; // Every test, in order.
    rtk_strings candidates;           // Oldest first. With just one, that is the answer.
    rtk_commit_test nearest_good, nearest_bad;
    const char *reason; // Why it is inconclusive, or NULL.
} rtk_bisection;

// The newer of the two nearest commits, which is the answer if there is one.
static inline const rtk_commit_test *rtk_bisection_newer(const rtk_bisection *it) {
    return it->seeks_fix ? &it->nearest_good : &it->nearest_bad;
}

// Tells of each test on standard error. With RTK_EXIT_ERROR it has filled in `error`.
rtk_exit rtk_bisection_run(rtk_bisection *bisection, rtk_error *error);
// The commit's newest test, or NULL. Valid until the next test.
const rtk_commit_test *rtk_bisection_test_of(const rtk_bisection *bisection, const char *commit);
// As git's bisect spells it.
const char *rtk_mark_name(rtk_commit_mark mark);

#endif
