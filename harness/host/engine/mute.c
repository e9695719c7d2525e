// mute.c: a muted finding no longer ends its run, so the run may then reach another finding. That
// is why each function here repeats until nothing new is muted.
#include "host/engine/mute.h"

#include <uv.h>

#include "host/binary/symbols.h"
#include "host/engine/fallback.h"
#include "host/engine/shrink.h"
#include "host/known/ledger.h"
#include "host/supervise/interrupt.h"

// What a run is tried for. A wait is muted only where the choices can still be made afresh.
typedef enum reach { FINDINGS, FINDINGS_AND_WAITS } reach;

// What a try has muted. Each is more than the one before.
typedef enum gain { NOTHING, A_FINDING, A_WAIT } gain;

typedef struct matcher {
    rtk_subject *subject;
    rtk_rulebook book;
    rtk_keys keys, marks; // Of what has matched. The marks are those that its keys lack.
} matcher;

static matcher open_matcher(rtk_subject *subject) {
    return (matcher){subject, .book = rtk_rulebook_open(&subject->plan)};
}

static void close_matcher(matcher *it) {
    rtk_rulebook_close(&it->book);
    free(it->keys.items);
    free(it->marks.items);
}

// For a finding, or one of a run's wakes.
static bool match(matcher *it, const rtk_finding *finding, bool may_write) {
    rtk_traits traits = rtk_traits_of(&it->subject->target, finding);
    rtk_traits_frames used = {0};
    bool is_named = rtk_rulebook_knows(&it->book, &traits, may_write, &used);
    if (is_named) RTK_PUSH(&it->keys, finding->key);
    for (size_t i = 0; is_named && i < used.count; i++)
        if (used.items[i].depth >= RTK_KEY_CALLERS)
            RTK_PUSH(&it->marks, rtk_mark_of(used.items[i].caller->offset));
    free(used.items);
    rtk_traits_free(&traits);
    return is_named;
}

// True if any is new.
static bool mute_each(rtk_plan *plan, const rtk_keys *keys) {
    size_t before = plan->muted.count;
    for (size_t i = 0; i < keys->count; i++)
        if (!rtk_keys_have(&plan->muted, keys->items[i])) RTK_PUSH(&plan->muted, keys->items[i]);
    return plan->muted.count > before;
}

// Writes a rule for a wait, if the finding's simplest schedule still has that wake spuriously.
static bool write_needed_wait(matcher *it, const rtk_run_result *run, const rtk_finding *finding) {
    rtk_run_result simpler;
    if (!rtk_shrink(it->subject, run, finding, &simpler)) return false;
    rtk_resolve_sites(&simpler);
    bool is_written = simpler.wakes.count && match(it, simpler.wakes.items, true);
    rtk_run_free(&simpler);
    return is_written;
}

// For a run that has gone wrong. `finding` is one that no rule names, or NULL if it ended early.
static bool match_waits(matcher *it, const rtk_run_result *run, const rtk_finding *finding) {
    bool is_named = false;
    for (size_t i = 0; i < run->wakes.count; i++)
        is_named |= match(it, &run->wakes.items[i], false);
    return is_named || (finding && run->wakes.count && it->subject->plan.writes_suppressions &&
                        write_needed_wait(it, run, finding));
}

// A thread that goes on after a spurious wake-up may race with everything that it touches. Rules
// for those races would hide real ones later, so the wait is tried before any is written.
static gain match_run(matcher *it, const rtk_run_result *run, reach scope) {
    const rtk_finding *unknown = NULL;
    for (size_t i = 0; i < run->findings.count; i++) {
        const rtk_finding *finding = &run->findings.items[i];
        // The one that gave the verdict is first, and otherwise the last is the likeliest sequel.
        bool has_worse = unknown && rtk_kind_aftermath(unknown->kind) != RTK_CUTS_NOTHING_SHORT;
        if (!match(it, finding, false) && !has_worse) unknown = finding;
    }
    if (scope == FINDINGS_AND_WAITS && (unknown || run->reason) && match_waits(it, run, unknown))
        return A_WAIT;
    for (size_t i = 0; it->subject->plan.writes_suppressions && i < run->findings.count; i++)
        if (!rtk_keys_have(&it->keys, run->findings.items[i].key))
            match(it, &run->findings.items[i], true);
    return A_FINDING;
}

// Makes one run, and mutes what a rule matches in it.
static gain try_run(rtk_subject *subject, const rtk_choices *follow, reach scope) {
    rtk_plan *plan = &subject->plan;
    if (!rtk_plan_has_rules(plan) || rtk_interrupted) return NOTHING;
    rtk_run_result run;
    rtk_supervise_once(subject, &(rtk_once_task){.follow = follow}, &run);
    rtk_resolve_sites(&run);
    matcher it = open_matcher(subject);
    gain gained = match_run(&it, &run, scope);
    // A new mark changes keys, so they must come from another run.
    if (mute_each(plan, &it.marks))
        gained = A_FINDING;
    else if (!mute_each(plan, &it.keys))
        gained = NOTHING;
    close_matcher(&it);
    rtk_run_free(&run);
    return gained;
}

static gain try_until_settled(rtk_subject *subject, const rtk_choices *follow, reach scope) {
    gain most = NOTHING;
    // Choices that have a wait wake spuriously can't be followed once it is muted.
    for (gain one;
         !(follow && most == A_WAIT) && (one = try_run(subject, follow, scope)) != NOTHING;)
        most = one;
    return most;
}

void rtk_mute_run(rtk_subject *subject, const rtk_choices *follow) {
    try_until_settled(subject, follow, follow ? FINDINGS : FINDINGS_AND_WAITS);
}

static gain try_reported(rtk_subject *subject, const rtk_search *search, reach scope) {
    gain most = NOTHING;
    for (size_t i = 0; i < search->reported.count && most != A_WAIT; i++) {
        const rtk_run_result *run = &search->reported.items[i];
        if (!run->findings.count && !(run->met_limit && scope == FINDINGS_AND_WAITS)) continue;
        gain one = try_until_settled(subject, &run->choices, scope);
        if (one > most) most = one;
    }
    return most;
}

void rtk_search_muting(rtk_subject *subject, const rtk_budget *budget, rtk_search *out) {
    uint64_t start_ns = uv_hrtime(), steps = 0;
    rtk_budget left = *budget;
    rtk_search_with_fallback(subject, &left, out);
    for (gain gained; (gained = try_reported(subject, out, FINDINGS_AND_WAITS)) != NOTHING;) {
        left = rtk_budget_left(budget, start_ns);
        uint64_t clean_until = rtk_search_clean_until(out);
        // A muted wait changes earlier schedules too. With those tried again, the schedules that
        // count don't depend on which run first showed the wait.
        if (gained != A_WAIT && clean_until > left.first_run && !budget->keep_going)
            left.first_run = clean_until;
        steps = left.first_run > RTK_WARM_UP_RUNS ? steps + out->steps : 0;
        rtk_search_free(out);
        rtk_search_with_fallback(subject, &left, out);
    }
    out->steps += steps;
}

// A run may have reached other findings since, and marks may have changed their keys. So its own
// are replaced by what a run with the same choices has now.
void rtk_mute_reported(rtk_subject *subject, rtk_search *search) {
    if (try_reported(subject, search, FINDINGS) == NOTHING) return;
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
    matcher it = open_matcher(subject);
    bool is_named = match(&it, scratch.findings.items, true);
    mute_each(&subject->plan, &it.keys);
    close_matcher(&it);
    rtk_run_free(&scratch);
    run->plan.muted = subject->plan.muted;
    return is_named;
}
