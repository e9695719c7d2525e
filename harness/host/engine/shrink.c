// shrink.c: the subject proposes a simpler schedule, which is taken only if a fresh process that
// follows it has the same finding.
#include "host/engine/shrink.h"

#include "common/strategies.h"

static bool has_schedule(const rtk_choices *choices) {
    return choices->count && choices->items[0].kind != RTK_CHOICE_UNSET;
}

// Only a search can tell whether unset memory matters in a schedule, and at which steps. So this
// makes a search of that one schedule, and takes its choices. If it fails it frees the given ones.
static bool add_story(const rtk_subject *subject, rtk_choices *choices) {
    rtk_subject following = *subject;
    following.plan.strategy = RTK_STRATEGY_FOLLOW;
    following.plan.prefix = choices;
    following.progress = (rtk_progress_sink){0};
    rtk_search search;
    rtk_supervise_search(&following, &(rtk_budget){.runs = 1}, &search);
    free(choices->items);
    bool is_found =
        search.reported.count == 1 && search.reported.items[0].verdict == RTK_UNINITIALIZED_READ;
    if (is_found) {
        *choices = search.reported.items[0].choices;
        search.reported.items[0].choices = (rtk_choices){0};
    }
    rtk_search_free(&search);
    return is_found;
}

bool rtk_shrink(const rtk_subject *subject, const rtk_run_result *seen, const rtk_finding *sought,
                rtk_run_result *out) {
    rtk_choices simpler;
    // The search has cut a desync down already, since only it has the reference.
    if (sought->kind == RTK_DESYNC || seen->reason || !has_schedule(&seen->choices) ||
        !rtk_supervise_shrink(subject, &seen->choices, sought->key, &simpler))
        return false;
    if (sought->kind == RTK_UNINITIALIZED_READ && !add_story(subject, &simpler)) return false;
    rtk_supervise_once(subject, &(rtk_once_task){.follow = &simpler}, out);
    free(out->choices.items);
    out->choices = simpler;
    out->schedule = seen->schedule;
    out->budget = seen->budget;
    bool same_verdict = sought->kind != seen->verdict || out->verdict == seen->verdict;
    if (!out->reason && same_verdict && rtk_run_has_finding(out, sought)) return true;
    rtk_run_free(out);
    return false;
}

static void drop_findings_of(const rtk_run_result *other, rtk_run_result *run) {
    size_t kept = 0;
    for (size_t i = 0; i < run->findings.count; i++)
        if (!rtk_run_has_finding(other, &run->findings.items[i]))
            run->findings.items[kept++] = run->findings.items[i];
    run->findings.count = kept;
}

void rtk_shrink_all(const rtk_subject *subject, bool keep_all, rtk_runs *runs) {
    rtk_runs done = {0};
    for (size_t i = 0; i < runs->count; i++) {
        rtk_run_result *seen = &runs->items[i], simpler;
        for (size_t d = 0; d < done.count && !seen->reason; d++)
            drop_findings_of(&done.items[d], seen);
        while (seen->findings.count && rtk_shrink(subject, seen, seen->findings.items, &simpler)) {
            RTK_PUSH(&done, simpler);
            drop_findings_of(&simpler, seen);
            if (!keep_all) seen->findings.count = 0;
        }
        if (seen->findings.count || seen->reason || done.count == 0)
            RTK_PUSH(&done, *seen);
        else
            rtk_run_free(seen);
    }
    free(runs->items);
    *runs = done;
}
