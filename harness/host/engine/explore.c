// explore.c: takes a search through its four stages, and gives it a verdict.
#include "host/engine/explore.h"

#include <assert.h>
#include <string.h>
#include <uv.h>

#include "common/strategies.h"
#include "host/engine/confirm.h"
#include "host/engine/desync.h"
#include "host/engine/fallback.h"
#include "host/engine/mute.h"
#include "host/engine/shrink.h"
#include "host/supervise/interrupt.h"

// If any run has a finding, drops the runs that only met a limit: they say less, and take long to
// record.
static void drop_limited_if_found(rtk_runs *reported) {
    size_t found = 0, kept = 0;
    for (size_t i = 0; i < reported->count; i++) found += reported->items[i].findings.count;
    if (!found) return;
    for (size_t i = 0; i < reported->count; i++) {
        rtk_run_result *run = &reported->items[i];
        if (run->met_limit && !run->findings.count)
            rtk_run_free(run);
        else
            reported->items[kept++] = *run;
    }
    reported->count = kept;
}

static bool has_only_leaks(const rtk_run_result *run) {
    for (size_t i = 0; i < run->findings.count; i++)
        if (run->findings.items[i].kind != RTK_LEAK) return false;
    return run->findings.count > 0;
}

static bool has_any_finding(const rtk_search *search) {
    for (size_t i = 0; i < search->reported.count; i++)
        if (search->reported.items[i].findings.count) return true;
    return false;
}

// Most programs that leak do so in every schedule, so a leak would end the search at its first. The
// rest of the budget goes to a search that ignores leaks, and what that finds takes their place.
static void look_past_leaks(rtk_subject *subject, const rtk_budget *budget, uint64_t start_ns,
                            rtk_search *search) {
    size_t count = search->reported.count;
    if (budget->keep_going || rtk_interrupted || !count) return;
    const rtk_run_result *last = &search->reported.items[count - 1];
    if (!has_only_leaks(last) || last->reason) return;

    rtk_budget left = rtk_budget_left(budget, start_ns);
    left.first_run = rtk_search_clean_until(search);
    left.stop_if_only_one = true;
    rtk_search later;
    subject->plan.ignored |= RTK_VERDICT_BIT(RTK_LEAK);
    rtk_search_muting(subject, &left, &later);
    subject->plan.ignored &= ~RTK_VERDICT_BIT(RTK_LEAK);
    later.steps += search->steps;
    if (has_any_finding(&later)) {
        rtk_search_free(search);
        *search = later;
        return;
    }
    search->steps = later.steps;
    if (later.runs > search->runs) search->runs = later.runs;
    rtk_search_free(&later);
}

// After Ctrl-C in the search, its findings are kept as they were found.
static void shrink_unless_interrupted(rtk_subject *subject, const rtk_explore_task *task,
                                      uint64_t start_ns, rtk_search *search) {
    if (!task->is_one_of_many && atomic_exchange(&rtk_interrupted, 0)) {
        rtk_mute_reported(subject, search);
    } else if (!task->no_shrink) {
        if (task->shrinking_ns)
            subject->shrink_until_ns = uv_hrtime() + task->shrinking_ns;
        else if (task->budget.time_ns)
            subject->shrink_until_ns =
                uv_hrtime() + rtk_budget_left(&task->budget, start_ns).time_ns;
        rtk_shrink_all(subject, task->budget.keep_going, &search->reported);
        if (!task->is_one_of_many) rtk_interrupted = 0;
    }
}

static bool confirm_all(const rtk_subject *subject, const char *recording, rtk_exploration *it,
                        rtk_error *error) {
    bool ok = true;
    for (size_t i = 0; i < it->search.reported.count && !rtk_interrupted; i++) {
        rtk_run_result run;
        ok &=
            rtk_confirm(subject, &it->search.reported.items[i], ok ? recording : NULL, &run, error);
        RTK_PUSH(&it->confirmed, run);
    }
    return ok;
}

// The reported run comes last, since it may have findings that the simpler ones lost.
static void review(const rtk_subject *subject, const rtk_explore_task *task,
                   const rtk_run_result *seen) {
    const rtk_reviewer *reviewer = task->reviewer;
    const rtk_finding *sought;
    rtk_run_result simpler;
    while (!task->no_shrink &&
           (sought = reviewer->worth_shrinking(reviewer->context, seen)) != NULL &&
           rtk_shrink(subject, seen, sought, &simpler)) {
        bool goes_on = reviewer->take(reviewer->context, &simpler);
        rtk_run_free(&simpler);
        if (!goes_on) return;
    }
    reviewer->take(reviewer->context, seen);
}

// The first confirmed finding gives the verdict, but if any finding didn't come back the search is
// inconclusive. A search that breaks off after a finding, or a later run that meets a limit,
// doesn't change the verdict.
static rtk_outcome judge(const rtk_search *search, const rtk_runs *recorded) {
    assert(recorded->count <= search->reported.count);
    rtk_outcome outcome = {
        .reason = search->reason.bytes,
        .runs = search->runs,
        .steps = search->steps,
        .recorded = recorded->items,
        .recorded_count = recorded->count,
        .output = search->reason.size ? &search->output : NULL,
    };
    if (!outcome.reason && recorded->count < search->reported.count)
        outcome.reason = "interrupted before every finding was confirmed";
    bool doubt = false;
    for (size_t i = 0; i < recorded->count; i++) {
        const rtk_run_result *run = &recorded->items[i];
        if (rtk_verdict_is_finding(run->verdict) && !outcome.first_failing_run) {
            outcome.verdict = run->verdict;
            outcome.first_failing_run = run->schedule;
        }
        bool lost = !rtk_interrupted && rtk_first_lost(&search->reported.items[i], run);
        if (run->reason && (!outcome.reason || (lost && !doubt))) outcome.reason = run->reason;
        doubt |= lost;
    }
    if (doubt || (outcome.reason && !outcome.first_failing_run)) outcome.verdict = RTK_INCONCLUSIVE;
    return outcome;
}

bool rtk_explore(rtk_subject *subject, const rtk_explore_task *task, rtk_exploration *out,
                 rtk_error *error) {
    *out = (rtk_exploration){0};
    rtk_search *search = &out->search;
    uint64_t start_ns = uv_hrtime();
    rtk_search_and_vary(subject, &task->budget, search);
    if (task->reviewer) {
        task->reviewer->searched(task->reviewer->context, search);
        for (size_t i = 0; i < search->reported.count && !rtk_interrupted; i++)
            review(subject, task, &search->reported.items[i]);
        return true;
    }
    if (!task->stops_at_leaks) look_past_leaks(subject, &task->budget, start_ns, search);
    size_t limited_runs = rtk_count_limited(&search->reported);
    drop_limited_if_found(&search->reported);
    shrink_unless_interrupted(subject, task, start_ns, search);
    bool ok = confirm_all(subject, task->recording, out, error);

    out->outcome = judge(search, &out->confirmed);
    out->outcome.suppressed = rtk_plan_suppressed(&subject->plan);
    out->outcome.limited_runs = limited_runs;
    out->outcome.seed = subject->plan.seed;
    out->outcome.recording = task->recording;
    rtk_outcome_claim(subject, &task->budget, search, &out->outcome);
    return ok;
}

void rtk_outcome_claim(const rtk_subject *subject, const rtk_budget *budget,
                       const rtk_search *search, rtk_outcome *outcome) {
    const rtk_plan *plan = &subject->plan;
    bool is_whole = !outcome->reason && !outcome->limited_runs;
    outcome->claim = (rtk_claim){
        .systematic = strcmp(plan->strategy, RTK_STRATEGY_EXHAUSTIVE) == 0,
        .coverage = is_whole ? search->coverage : RTK_COVERED_SOME,
        .preemption_limit = budget->preemption_limit,
        // A scenario has no binary of its own if it runs on the built-in loop.
        .is_weak = plan->memory_model == RTK_MEMORY_C11 && subject->target.binary &&
                   strcmp(plan->strategy, RTK_STRATEGY_CANONICAL) != 0,
        .is_only_schedule = is_whole && search->only_one,
    };
    if (search->backend) outcome->backend = rtk_backend_names[search->backend];
}

void rtk_exploration_free(rtk_exploration *exploration) {
    rtk_runs_free(&exploration->confirmed);
    rtk_search_free(&exploration->search);
}

void rtk_budget_set_jobs(rtk_budget *budget, uint64_t jobs) {
    budget->jobs = jobs ? jobs : uv_available_parallelism();
    budget->start_solo = !jobs;
}
