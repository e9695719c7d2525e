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
    return (rtk_effort){.seed = it->tester->task->spec->plan.seed,
                        .runs = it->runs,
                        .ignored = ignored,
                        .keep_going = keep_going};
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

static const rtk_sighting *find_reworked(const rtk_sightings *all, const rtk_sighting *wanted) {
    for (size_t i = 0; i < all->count; i++)
        if (rtk_sighting_reworked(&all->items[i], wanted)) return &all->items[i];
    return NULL;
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
        it->has_look_alike = find_reworked(&seen.found, &it->known);
        mark_good(it, step, runs);
    }
    free(seen.found.items);
}

static bool is_found(rtk_bisect_goal *it, rtk_commit_test *step, const rtk_evidence *seen,
                     const char *how) {
    const rtk_sighting *same = rtk_sightings_find(&seen->found, &it->known);
    if (!same && !it->has_look_alike) {
        same = find_reworked(&seen->found, &it->known);
        how = "in another form";
    }
    if (!same) return false;
    mark_bad(it, step, same, how);
    // This commit lies nearer to those that are left, so its schedule is likelier to fit them.
    aim_at(it, *same, &seen->found);
    return true;
}

static bool may_hide(const rtk_bisect_goal *it, const rtk_sighting *one) {
    rtk_aftermath aftermath = rtk_kind_aftermath(one->kind);
    if (aftermath != RTK_ALWAYS_ENDS) return aftermath == RTK_ENDS_UNLESS_IGNORED;
    return !rtk_sightings_find(&it->others, one) && !rtk_sighting_akin(one, &it->known);
}

static const rtk_sighting *find_akin(const rtk_bisect_goal *it, const rtk_evidence *seen) {
    for (const rtk_sighting *one = seen->found.items; one < seen->found.items + seen->found.count;
         one++)
        if (!rtk_sightings_find(&it->others, one) && rtk_sighting_akin(one, &it->known)) return one;
    return NULL;
}

// Has later searches pass over each finding, from `first` on, that may have ended a run before the
// sought one. It returns the last of those, or NULL.
static const rtk_sighting *pass_over(const rtk_bisect_goal *it, const rtk_evidence *seen,
                                     size_t first, rtk_effort *effort) {
    const rtk_sighting *last = NULL;
    for (size_t i = first; i < seen->found.count; i++) {
        const rtk_sighting *one = &seen->found.items[i];
        if (!may_hide(it, one)) continue;
        if (one->kind == it->known.kind)
            RTK_PUSH(&effort->muted, one->key);
        else
            effort->ignored |= RTK_VERDICT_BIT(one->kind);
        last = one;
    }
    return last;
}

// True if the sought finding turns up. If another comes first, searches again with `keep_going`,
// and passes over those that end runs. Where no run can go on past them, they count as unfinished
// runs (attempt.h), and `hiding` gets their kind.
static bool search(rtk_bisect_goal *it, rtk_commit_test *step, rtk_effort *effort,
                   rtk_evidence *seen, rtk_verdict *hiding) {
    enum { MOST_SEARCHES = 8 };
    for (size_t searches = 0, passed = 0;; effort->keep_going = true) {
        const rtk_sighting *stranger = pass_over(it, seen, passed, effort);
        if (stranger) *hiding = stranger->kind;
        if (searches++ == MOST_SEARCHES) {
            seen->doubt = "other findings keep coming";
            return false;
        }
        passed = seen->found.count;
        rtk_tester_search(it->tester, effort, seen);
        if (is_found(it, step, seen, NULL)) return true;
        bool has_more = !effort->keep_going && seen->found.count > passed;
        for (size_t i = passed; i < seen->found.count; i++)
            has_more |= may_hide(it, &seen->found.items[i]);
        if (!has_more) return false;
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
    // A desync takes two runs of one build, so to replay one of them would prove nothing.
    if (it->known.kind != RTK_DESYNC) rtk_tester_replay(it->tester, &it->known, seen);
    if (is_found(it, step, seen, "in the known schedule")) return;
    step->replayed = seen->doubt || it->known.kind == RTK_DESYNC ? NULL : seen->recording;
    rtk_verdict hiding = RTK_OK;
    bool is_bad = search(it, step, &effort, seen, &hiding);
    free(effort.muted.items);
    if (is_bad) return;

    // A finding that is only similar to the sought one may be another bug, since fixed. So it
    // counts only on the recheck: if it vanishes in the very commit in which the sought one
    // appears, the two are the same bug, and that commit only reworded the code.
    const rtk_sighting *akin = find_akin(it, seen);
    bool is_doubted = seen->doubt && !akin;
    if (akin && recheck) {
        mark_bad(it, step, akin, "with its code reworded");
        it->others.count = 0;
        aim_at(it, *akin, &seen->found);
    } else if (is_doubted && hiding) {
        rtk_commit_test_mark(
            step, RTK_MARK_SKIP,
            FORMAT(it, "another finding may hide it: %s", rtk_verdict_name(hiding)));
    } else if (is_doubted) {
        rtk_commit_test_mark(step, RTK_MARK_SKIP, seen->doubt);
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
