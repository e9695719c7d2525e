// judge_trace.c: a commit is bad if its canonical run departs from the golden at the same event as
// the bad end's does. A commit that departs later is good, and one that departs sooner is skipped,
// since its change hides the sought one.
#include <string.h>

#include "host/bisect/goal.h"
#include "host/golden/diff.h"
#include "host/golden/limits.h"
#include "host/golden/pictures.h"
#include "host/report/collect.h"

static bool same_event(rtk_trace_event a, rtk_trace_event b) {
    return a.frame == b.frame && a.depth == b.depth && strcmp(a.thread, b.thread) == 0 &&
           strcmp(a.event, b.event) == 0 && strcmp(a.object, b.object) == 0 &&
           strcmp(a.detail, b.detail) == 0;
}

// The verdict counts as what follows the last event. SIZE_MAX for traces that are the same.
static size_t departure_of(const rtk_trace *golden, const rtk_trace *trace) {
    if (rtk_trace_equal(golden, trace)) return SIZE_MAX;
    size_t at = 0;
    while (at < rtk_trace_count(golden) && at < rtk_trace_count(trace) &&
           same_event(rtk_trace_at(golden, at), rtk_trace_at(trace, at)))
        at++;
    return at;
}

static void compare(rtk_bisect_goal *it, rtk_occasion occasion, const rtk_trace *trace,
                    rtk_commit_test *step) {
    size_t departure = departure_of(it->golden, trace);
    rtk_verdict verdict = rtk_trace_verdict(trace);
    if (departure == SIZE_MAX) {
        rtk_commit_test_mark(step, RTK_MARK_GOOD, "the trace matches the golden");
        return;
    }
    if (occasion == RTK_AT_BAD_END) {
        it->departure = departure;
        it->verdict = verdict;
    }
    bool cut_short = departure == rtk_trace_count(trace) && verdict != it->verdict;
    rtk_commit_mark mark = RTK_MARK_BAD;
    rtk_text why = {0};
    if (departure > it->departure) {
        mark = RTK_MARK_GOOD;
        rtk_text_puts(&why, "only a later change: ");
    } else if (departure < it->departure || cut_short) {
        mark = occasion == RTK_AT_GOOD_END ? RTK_MARK_BAD : RTK_MARK_SKIP;
        rtk_text_puts(&why, "another change hides it: ");
    }
    rtk_diff_summary(it->golden, trace, &why);
    rtk_commit_test_mark(step, mark, rtk_format_in(&it->tester->tree->arena, "%s", why.bytes));
    rtk_text_free(&why);
}

void rtk_judge_trace(rtk_bisect_goal *goal, rtk_occasion occasion, rtk_commit_test *step) {
    rtk_evidence seen = {0};
    rtk_tester_canonical(goal->tester, &seen);
    free(seen.found.items);
    rtk_commit_test_mark(step, RTK_MARK_SKIP,
                         seen.doubt ? seen.doubt : "its recording can't be read");
    if (seen.doubt || !seen.recording) return;

    rtk_run_result run;
    rtk_error error;
    rtk_trace *trace = rtk_collect_recorded(seen.recording, 0, &run, &error);
    if (rtk_trace_has_pictures(goal->golden)) trace = rtk_trace_add_pictures(trace, &run.play);
    trace = rtk_trace_limit(trace, &goal->tester->task->spec->limits, NULL);
    if (trace) {
        step->canonical = seen.recording;
        compare(goal, occasion, trace, step);
        if (occasion == RTK_AT_BAD_END)
            goal->picture_frame = rtk_compare_pictures(goal->golden, trace).first_frame;
        // Which two commits the answer lies between isn't known until their builds are gone.
        if (goal->picture_frame && step->mark != RTK_MARK_SKIP)
            step->picture = rtk_tester_picture(goal->tester, goal->picture_frame);
    }
    rtk_trace_free(trace);
    rtk_run_free(&run);
}
