// mute.c: a muted finding no longer ends its run, so the run may then reach another finding. That
// is why each function here repeats until nothing new is muted.
#include "host/engine/mute.h"

#include "host/base/words.h"
#include "host/binary/symbols.h"
#include "host/engine/fallback.h"
#include "host/engine/suppressions.h"
#include "host/supervise/interrupt.h"

static bool is_muted(const rtk_plan *plan, const rtk_finding *finding) {
    for (size_t i = 0; i < plan->muted.count; i++)
        if (plan->muted.items[i] == finding->key) return true;
    return false;
}

static void mention_far_match(const rtk_plan *plan, const rtk_finding *finding) {
    static atomic_flag mentioned = ATOMIC_FLAG_INIT;
    const char *rule = rtk_suppression_for(&plan->suppressions, finding, SIZE_MAX);
    if (!rule || atomic_flag_test_and_set(&mentioned)) return;
    rtk_text text = {0};
    rtk_put_printable(&text, rule);
    fprintf(stderr,
            "retake: note: the suppression '%s' matches a finding only beyond its %d innermost "
            "calls, where it might hide others too; name a function that is closer\n",
            text.bytes, RTK_KEY_CALLERS);
    rtk_text_free(&text);
}

// Makes one run, and mutes the findings that a rule matches. True if any of those is new.
static bool try_run(rtk_subject *subject, const rtk_choices *follow) {
    rtk_plan *plan = &subject->plan;
    if (plan->suppressions.count == 0 || rtk_interrupted) return false;
    size_t before = plan->muted.count;
    rtk_run_result run;
    rtk_supervise_once(subject, &(rtk_once_task){.follow = follow}, &run);
    rtk_resolve_sites(&run);
    for (size_t i = 0; i < run.findings.count; i++) {
        const rtk_finding *finding = &run.findings.items[i];
        if (!rtk_suppression_for(&plan->suppressions, finding, RTK_KEY_CALLERS))
            mention_far_match(plan, finding);
        else if (!is_muted(plan, finding))
            RTK_PUSH(&plan->muted, finding->key);
    }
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
    rtk_search_with_fallback(subject, budget, out);
    while (try_reported(subject, out)) {
        rtk_search_free(out);
        rtk_search_with_fallback(subject, budget, out);
    }
}

void rtk_mute_reported(rtk_subject *subject, rtk_search *search) {
    if (!try_reported(subject, search)) return;
    size_t kept_runs = 0;
    for (size_t i = 0; i < search->reported.count; i++) {
        rtk_run_result *run = &search->reported.items[i];
        size_t kept = 0;
        for (size_t f = 0; f < run->findings.count; f++)
            if (!is_muted(&subject->plan, &run->findings.items[f]))
                run->findings.items[kept++] = run->findings.items[f];
        run->findings.count = kept;
        if (kept || run->reason)
            search->reported.items[kept_runs++] = *run;
        else
            rtk_run_free(run);
    }
    search->reported.count = kept_runs;
}
