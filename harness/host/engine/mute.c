// mute.c: a muted finding no longer ends its run, so the run may then reach another finding. That
// is why each function here repeats until nothing new is muted.
#include "host/engine/mute.h"

#include <uv.h>

#include "host/binary/symbols.h"
#include "host/engine/fallback.h"
#include "host/known/ledger.h"
#include "host/supervise/interrupt.h"

// True if it is new.
static bool add_once(rtk_keys *keys, uint64_t key) {
    for (size_t i = 0; i < keys->count; i++)
        if (keys->items[i] == key) return false;
    RTK_PUSH(keys, key);
    return true;
}

// Adds to `marks` those that the finding's key lacks. It may be NULL.
static bool is_known(const rtk_subject *subject, const rtk_finding *finding, rtk_keys *marks) {
    rtk_traits traits = rtk_traits_of(&subject->target, finding);
    rtk_traits_frames used = {0};
    bool is_named = rtk_ledger_knows(&subject->plan, &traits, &used);
    for (size_t i = 0; is_named && marks && i < used.count; i++)
        if (used.items[i].depth >= RTK_KEY_CALLERS)
            add_once(marks, rtk_mark_of(used.items[i].caller->offset));
    free(used.items);
    rtk_traits_free(&traits);
    return is_named;
}

// Makes one run, and mutes the findings that a rule matches. True if that has added anything.
static bool try_run(rtk_subject *subject, const rtk_choices *follow) {
    rtk_plan *plan = &subject->plan;
    if (!rtk_plan_has_rules(plan) || rtk_interrupted) return false;
    size_t before = plan->muted.count;
    rtk_run_result run;
    rtk_supervise_once(subject, &(rtk_once_task){.follow = follow}, &run);
    rtk_resolve_sites(&run);
    rtk_keys marks = {0}, keys = {0};
    for (size_t i = 0; i < run.findings.count; i++)
        if (is_known(subject, &run.findings.items[i], &marks))
            RTK_PUSH(&keys, run.findings.items[i].key);
    for (size_t i = 0; i < marks.count; i++) add_once(&plan->muted, marks.items[i]);
    // A new mark changes keys, so they must come from another run.
    bool are_final = plan->muted.count == before;
    for (size_t i = 0; are_final && i < keys.count; i++) add_once(&plan->muted, keys.items[i]);
    free(marks.items);
    free(keys.items);
    rtk_run_free(&run);
    return plan->muted.count > before;
}

void rtk_mute_run(rtk_subject *subject, const rtk_choices *follow) {
    while (try_run(subject, follow)) continue;
}

static bool try_reported(rtk_subject *subject, const rtk_search *search) {
    size_t before = subject->plan.muted.count;
    for (size_t i = 0; i < search->reported.count; i++) {
        const rtk_run_result *run = &search->reported.items[i];
        if (run->findings.count) rtk_mute_run(subject, &run->choices);
    }
    return subject->plan.muted.count > before;
}

void rtk_search_muting(rtk_subject *subject, const rtk_budget *budget, rtk_search *out) {
    uint64_t start_ns = uv_hrtime(), steps = 0;
    rtk_budget left = *budget;
    rtk_search_with_fallback(subject, &left, out);
    while (try_reported(subject, out)) {
        left = rtk_budget_left(budget, start_ns);
        uint64_t clean_until = rtk_search_clean_until(out);
        if (clean_until > left.first_run && !budget->keep_going) left.first_run = clean_until;
        steps = left.first_run > RTK_WARM_UP_RUNS ? steps + out->steps : 0;
        rtk_search_free(out);
        rtk_search_with_fallback(subject, &left, out);
    }
    out->steps += steps;
}

// A run may have reached other findings since, and marks may have changed their keys. So its own
// are replaced by what a run with the same choices has now.
void rtk_mute_reported(rtk_subject *subject, rtk_search *search) {
    if (!try_reported(subject, search)) return;
    size_t kept = 0;
    for (size_t i = 0; i < search->reported.count; i++) {
        rtk_run_result *run = &search->reported.items[i];
        if (run->findings.count) {
            rtk_run_result again;
            rtk_supervise_once(subject, &(rtk_once_task){.follow = &run->choices}, &again);
            again.schedule = run->schedule;
            again.budget = run->budget;
            rtk_run_free(run);
            *run = again;
        }
        if (run->findings.count || run->reason)
            search->reported.items[kept++] = *run;
        else
            rtk_run_free(run);
    }
    search->reported.count = kept;
}

bool rtk_mute_if_known(void *context, rtk_run_result *run, const rtk_finding *finding) {
    rtk_subject *subject = context;
    // The run's own findings are resolved at its end, and that can be done only once.
    rtk_run_result scratch = {0};
    rtk_finding copy = *finding;
    copy.sites =
        rtk_arena_copy(&scratch.arena, finding->sites, finding->site_count * sizeof(rtk_site));
    RTK_PUSH(&scratch.findings, copy);
    rtk_resolve_sites(&scratch);
    bool is_named = is_known(subject, scratch.findings.items, NULL);
    rtk_run_free(&scratch);
    if (is_named) add_once(&subject->plan.muted, finding->key);
    run->plan.muted = subject->plan.muted;
    return is_named;
}
