// judge_finding.c: a commit is bad if it has the finding that is sought, and good only if a whole
// search could have shown that and didn't.
#include <inttypes.h>
#include <string.h>

#include "host/base/words.h"
#include "host/bisect/goal.h"

#define FORMAT(it, ...) rtk_format_in(&(it)->tester->tree->arena, __VA_ARGS__)

static void widen(rtk_bisect_goal *it, const rtk_sighting *seen) {
    if (it->runs && it->runs < seen->schedule * RTK_BISECT_MARGIN)
        it->runs = seen->schedule * RTK_BISECT_MARGIN;
}

static rtk_effort effort_of(const rtk_bisect_goal *it, uint32_t ignored, bool keep_going) {
    return (rtk_effort){it->tester->task->spec->plan.seed, it->runs, ignored, keep_going};
}

static void aim_at(rtk_bisect_goal *it, rtk_sighting sought, const rtk_sightings *beside) {
    it->known = sought;
    widen(it, &sought);
    for (size_t i = 0; i < beside->count; i++)
        if (!rtk_sighting_same(&beside->items[i], &sought)) RTK_PUSH(&it->others, beside->items[i]);
}

static void mark_bad(rtk_bisect_goal *it, rtk_commit_test *step, const rtk_sighting *seen,
                     const char *how) {
    step->found = *seen;
    if (!how)
        how = seen->schedule ? FORMAT(it, "in schedule %" PRIu64, seen->schedule)
                             : "in the canonical run";
    rtk_commit_test_mark(step, RTK_MARK_BAD,
                         FORMAT(it, "%s, %s", rtk_verdict_name(seen->kind), how));
}

static void mark_good(rtk_bisect_goal *it, rtk_commit_test *step, uint64_t runs) {
    rtk_text count = {0};
    rtk_put_count(&count, runs, "schedule");
    bool timed = it->tester->task->time_ns != 0;
    rtk_commit_test_mark(step, RTK_MARK_GOOD,
                         FORMAT(it, "not found in %s", timed ? "the time given" : count.bytes));
    rtk_text_free(&count);
}

static void survey(rtk_bisect_goal *it, rtk_commit_test *step, rtk_evidence *seen) {
    rtk_tester_canonical(it->tester, seen);
    step->canonical = seen->doubt ? NULL : seen->recording;
    rtk_effort effort = effort_of(it, 0, true);
    rtk_tester_search(it->tester, &effort, seen);
}

static void judge_bad_end(rtk_bisect_goal *it, rtk_commit_test *step) {
    rtk_evidence seen = {0};
    survey(it, step, &seen);
    it->ends = seen.found;
    if (seen.found.count) {
        widen(it, &seen.found.items[0]);
        mark_bad(it, step, &seen.found.items[0], NULL);
    } else if (seen.doubt) {
        rtk_commit_test_mark(step, RTK_MARK_SKIP, seen.doubt);
    } else {
        mark_good(it, step, it->runs);
    }
}

// Seeks the bad end's first finding that the good end lacks.
static void judge_good_end(rtk_bisect_goal *it, rtk_commit_test *step) {
    rtk_evidence seen = {0};
    uint64_t runs = it->runs;
    survey(it, step, &seen);
    size_t i = 0;
    while (i < it->ends.count && rtk_sightings_find(&seen.found, &it->ends.items[i])) i++;
    if (i == it->ends.count) {
        mark_bad(it, step, rtk_sightings_find(&seen.found, &it->ends.items[0]), NULL);
    } else if (seen.doubt) {
        rtk_commit_test_mark(step, RTK_MARK_SKIP, seen.doubt);
    } else {
        aim_at(it, it->ends.items[i], &it->ends);
        mark_good(it, step, runs);
    }
    free(seen.found.items);
}

static bool is_found(rtk_bisect_goal *it, rtk_commit_test *step, const rtk_evidence *seen,
                     const char *how) {
    const rtk_sighting *same = rtk_sightings_find(&seen->found, &it->known);
    if (!same) return false;
    mark_bad(it, step, same, how);
    // This commit lies nearer to those that are left, so its schedule is likelier to fit them.
    aim_at(it, *same, &seen->found);
    return true;
}

typedef struct strangers {
    const rtk_sighting *akin; // The first finding that resembles the sought one, or NULL.
    uint32_t hiding;          // Kinds of finding that may have ended a run before the sought one.
} strangers;

static strangers sort_out(const rtk_bisect_goal *it, const rtk_evidence *seen, uint32_t ignored) {
    strangers out = {0};
    for (size_t i = seen->found.count; i-- > 0;) {
        const rtk_sighting *one = &seen->found.items[i];
        if (rtk_sightings_find(&it->others, one)) continue;
        if (rtk_sighting_akin(one, &it->known))
            out.akin = one;
        else
            out.hiding |=
                RTK_VERDICT_BIT(one->kind) & ~(rtk_kinds_with(RTK_CUTS_NOTHING_SHORT) | ignored);
    }
    return out;
}

// True if the sought finding turns up. If another comes first, searches again with `keep_going`,
// and ignores each kind that may have ended a run too soon.
static bool search(rtk_bisect_goal *it, rtk_commit_test *step, rtk_effort *effort,
                   rtk_evidence *seen) {
    uint32_t own = RTK_VERDICT_BIT(it->known.kind);
    uint32_t passable = rtk_kinds_with(RTK_ENDS_UNLESS_IGNORED);
    for (;; effort->keep_going = true) {
        size_t count = seen->found.count;
        rtk_tester_search(it->tester, effort, seen);
        if (is_found(it, step, seen, NULL)) return true;
        uint32_t more = sort_out(it, seen, effort->ignored).hiding & passable & ~own;
        if (!more && (effort->keep_going || seen->found.count == count)) return false;
        effort->ignored |= more;
    }
}

static void judge_between(rtk_bisect_goal *it, bool recheck, rtk_commit_test *step,
                          rtk_evidence *seen) {
    uint32_t harmless = rtk_kinds_with(RTK_CUTS_NOTHING_SHORT);
    rtk_effort effort = effort_of(it, harmless & ~RTK_VERDICT_BIT(it->known.kind), recheck);
    if (recheck) {
        effort.seed += ++it->rechecks;
        effort.runs *= 2;
    }
    rtk_tester_canonical(it->tester, seen);
    step->canonical = seen->doubt ? NULL : seen->recording;
    if (is_found(it, step, seen, NULL)) return;
    rtk_tester_replay(it->tester, &it->known, seen);
    if (is_found(it, step, seen, "in the known schedule")) return;
    step->replayed = seen->doubt ? NULL : seen->recording;
    if (search(it, step, &effort, seen)) return;

    // A finding that is only similar to the sought one may be another bug, since fixed. So it
    // counts only on the recheck: if it vanishes in the very commit in which the sought one
    // appears, the two are the same bug, and that commit only reworded the code.
    strangers met = sort_out(it, seen, effort.ignored);
    if (met.akin && recheck) {
        mark_bad(it, step, met.akin, "before its code was reworded");
        it->others.count = 0;
        aim_at(it, *met.akin, &seen->found);
    } else if (seen->doubt) {
        rtk_commit_test_mark(step, RTK_MARK_SKIP, seen->doubt);
    } else if (met.hiding) {
        const char *kind = rtk_verdict_name((rtk_verdict)__builtin_ctz(met.hiding));
        rtk_commit_test_mark(step, RTK_MARK_SKIP,
                             FORMAT(it, "another finding may hide it: %s", kind));
    } else {
        mark_good(it, step, effort.runs);
    }
}

void rtk_judge_finding(rtk_bisect_goal *goal, rtk_occasion occasion, rtk_commit_test *step) {
    rtk_evidence seen = {0};
    if (occasion == RTK_AT_BAD_END)
        judge_bad_end(goal, step);
    else if (occasion == RTK_AT_GOOD_END)
        judge_good_end(goal, step);
    else
        judge_between(goal, occasion == RTK_AT_RECHECK, step, &seen);
    free(seen.found.items);
}
