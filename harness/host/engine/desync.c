// desync.c: adds a search for a desync to an ordinary one, and joins their results.
#include "host/engine/desync.h"

#include "host/engine/mute.h"
#include "host/supervise/interrupt.h"

// With races ignored, the strategies switch threads at them, which shows whether they matter.
static void seek(rtk_subject *subject, rtk_budget budget, rtk_search *out) {
    uint32_t ignored = subject->plan.ignored;
    budget.causes = subject->plan.causes;
    budget.stop_if_only_one = false;
    subject->plan.ignored |= rtk_kinds_with(RTK_CUTS_NOTHING_SHORT);
    rtk_search_muting(subject, &budget, out);
    if (!subject->plan.seeks_only_desync) subject->plan.ignored = ignored;
}

static bool is_settled(const rtk_budget *budget, const rtk_search *search) {
    for (size_t i = 0; i < search->reported.count; i++)
        if (!budget->keep_going || search->reported.items[i].reason) return true;
    return search->reason.size || rtk_interrupted;
}

void rtk_search_and_vary(rtk_subject *subject, const rtk_budget *budget, rtk_search *out) {
    const rtk_plan *plan = &subject->plan;
    if (plan->seeks_only_desync) return seek(subject, *budget, out);
    if (!plan->causes || plan->ignored & RTK_VERDICT_BIT(RTK_DESYNC))
        return rtk_search_muting(subject, budget, out);
    rtk_budget half = *budget;
    half.time_ns = (budget->time_ns + 1) / 2;
    rtk_search first;
    rtk_search_muting(subject, &half, &first);
    if (is_settled(budget, &first)) {
        *out = first;
        return;
    }
    seek(subject, half, out);
    for (size_t i = 0; i < out->reported.count; i++)
        RTK_PUSH(&first.reported, out->reported.items[i]);
    free(out->reported.items);
    out->reported = first.reported;
    first.reported = (rtk_runs){0};
    out->runs += first.runs;
    out->steps += first.steps;
    rtk_search_free(&first);
}

rtk_choices rtk_reference_choices(const rtk_run_result *varied) {
    rtk_choices choices = {0};
    for (size_t i = 0; i < varied->choices.count; i++) {
        rtk_choice choice = varied->choices.items[i];
        if (choice.kind != RTK_CHOICE_VARIED || choice.step >= RTK_REFERENCE_WORDS) break;
        if (choice.step == 0) choice.value = RTK_CAUSE_NONE;
        RTK_PUSH(&choices, choice);
    }
    return choices;
}
