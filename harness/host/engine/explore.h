// explore.h: the one search pipeline, behind `explore`, `check` and `bisect`. Any thread.
//
//   1. Search. The subject tries schedules, and reports each run that has a new finding or ends
//      early. If fibers prove unreliable, the search is made again on real threads (fallback.h).
//   2. Suppress. Findings that a rule names are muted, and the search goes on (mute.h). It
//      also goes on past a leak, in case there is a worse finding.
//   3. Shrink. Each failing schedule is traded for a simpler one with the same finding (shrink.h).
//   4. Confirm. A fresh process makes that schedule's choices, and is recorded. A finding that
//      doesn't come back makes the search inconclusive (confirm.h).
#ifndef RTK_ENGINE_EXPLORE_H
#define RTK_ENGINE_EXPLORE_H

#include "host/report/outcome.h"
#include "host/supervise/supervise.h"

// For a caller that wants only some of the findings, as `check` wants the unexpected ones. Stages 3
// and 4 then take one run at a time, so that each answer may depend on the runs before it.
typedef struct rtk_reviewer {
    // Called once, when stage 2 has ended.
    void (*searched)(void *context, const rtk_search *search);
    // The next finding of this run that is worth a simpler schedule, or NULL.
    const rtk_finding *(*worth_shrinking)(void *context, const rtk_run_result *seen);
    // Gets each simpler run, and then the reported one, to pass to rtk_confirm if it matters. False
    // skips the rest of that reported run.
    bool (*take)(void *context, const rtk_run_result *seen);
    void *context;
} rtk_reviewer;

typedef struct rtk_explore_task {
    rtk_budget budget;
    bool no_shrink;
    bool stops_at_leaks; // As at any other finding.
    uint64_t
        shrinking_ns;    // If not 0, the most time for that, in place of what the budget has left.
    bool is_one_of_many; // Ctrl-C ends all of it, and rtk_interrupted stays set for the others.
    const char *recording;        // Gets the confirmed runs. May be NULL.
    const rtk_reviewer *reviewer; // NULL: every finding is shrunk, confirmed and recorded.
} rtk_explore_task;

typedef struct rtk_exploration {
    rtk_search search;
    // With a reviewer, these two stay empty.
    rtk_runs confirmed;
    rtk_outcome outcome; // Borrows from the members above.
} rtk_exploration;

// Adds to the subject's muted keys, and may change its back end. False only if the recording can't
// be written. Whatever this returns, `out` has the findings, and the caller frees it.
//
// With no reviewer, and unless it is one of many, Ctrl-C ends only the stage that is under way, and
// rtk_interrupted is cleared.
bool rtk_explore(rtk_subject *subject, const rtk_explore_task *task, rtk_exploration *out,
                 rtk_error *error);
// Gives the outcome what the search may claim, and its back end.
void rtk_outcome_claim(const rtk_subject *subject, const rtk_budget *budget,
                       const rtk_search *search, rtk_outcome *outcome);
void rtk_exploration_free(rtk_exploration *exploration);

// Sets the budget's jobs. 0: one at first, and one a core once the search proves long.
void rtk_budget_set_jobs(rtk_budget *budget, uint64_t jobs);

#endif
