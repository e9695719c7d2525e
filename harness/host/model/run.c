// run.c: keeps and releases what a run holds.
#include "host/model/run.h"

#include "common/stream/stream.h"

#include <stdarg.h>
#include <string.h>

const char *const rtk_owner_names[RTK_OWNER_COUNT] = {
    [RTK_OWNER_SYSTEM] = "system", [RTK_OWNER_USER] = "user", [RTK_OWNER_RETAKE] = "retake"};

const char *rtk_run_keep(rtk_run_result *run, const char *text) {
    return text ? rtk_arena_copy(&run->arena, text, strlen(text)) : NULL;
}

void rtk_run_make_inconclusive(rtk_run_result *run, const char *format, ...) {
    char reason[8192];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(reason, sizeof reason, format, arguments);
    va_end(arguments);
    run->verdict = RTK_INCONCLUSIVE;
    run->reason = rtk_run_keep(run, reason);
    run->stopped_itself = false;
    run->findings.count = 0;
}

bool rtk_site_is_at_fault(const rtk_finding *finding, const rtk_site *site) {
    if (rtk_site_is_of_schedule(site) || rtk_site_is_hint(site)) return false;
    if (finding->kind == RTK_DESYNC) return strcmp(site->role, RTK_ROLE_PARTS) == 0;
    return rtk_kind_is_retention(finding->kind) ||
           (strcmp(site->role, "made") != 0 && strcmp(site->role, "started") != 0);
}

rtk_cause rtk_run_cause(const rtk_run_result *run) {
    return rtk_choices_cause(run->choices.items, run->choices.count);
}

bool rtk_site_is_hint(const rtk_site *site) {
    return site->note && strcmp(site->role, "hint") == 0;
}

bool rtk_site_is_switch(const rtk_site *site) {
    return strcmp(site->role, "switch") == 0;
}

const char *rtk_site_rare_outcome(const rtk_site *site) {
    static const char *const outcomes[][2] = {
        {RTK_ROLE_STALE, "a stale load, which C11 allows"},
        {RTK_ROLE_OVERTAKEN, "a write that is ordered before an earlier one, which C11 allows"},
        {RTK_ROLE_FAILED_SWAP, "a weak compare-and-swap that fails spuriously"},
        {RTK_ROLE_SPURIOUS, "a spurious wake-up"},
        {RTK_ROLE_REUSED, "a reused address"},
        {RTK_ROLE_MISSED, ""},
        {RTK_ROLE_SIGNAL, ""},
        {RTK_ROLE_VACATED, ""},
    };
    for (size_t i = 0; i < RTK_COUNT(outcomes); i++)
        if (strcmp(site->role, outcomes[i][0]) == 0) return outcomes[i][1];
    return NULL;
}

bool rtk_site_is_of_schedule(const rtk_site *site) {
    return rtk_site_is_switch(site) || rtk_site_rare_outcome(site);
}

bool rtk_run_has_finding(const rtk_run_result *run, const rtk_finding *finding) {
    for (size_t i = 0; i < run->findings.count; i++) {
        const rtk_finding *own = &run->findings.items[i];
        if (own->kind == finding->kind && own->key == finding->key) return true;
    }
    return false;
}

const rtk_finding *rtk_first_lost(const rtk_run_result *seen, const rtk_run_result *again) {
    for (size_t i = 0; i < seen->findings.count; i++)
        if (!rtk_run_has_finding(again, &seen->findings.items[i])) return &seen->findings.items[i];
    return NULL;
}

rtk_run_result *rtk_first_limited(const rtk_runs *runs) {
    for (size_t i = 0; i < runs->count; i++)
        if (runs->items[i].met_limit) return &runs->items[i];
    return NULL;
}

size_t rtk_count_limited(const rtk_runs *runs) {
    size_t count = 0;
    for (size_t i = 0; i < runs->count; i++)
        count += runs->items[i].met_limit + runs->items[i].also_limited.count;
    return count;
}

void rtk_run_free(rtk_run_result *run) {
    free(run->findings.items);
    free(run->why.items);
    free(run->stacks.items);
    free(run->wakes.items);
    free(run->stops.items);
    free(run->also_limited.items);
    free(run->choices.items);
    free(run->builds.items);
    free(run->modules.items);
    rtk_play_free(&run->play);
    rtk_text_free(&run->output);
    rtk_arena_free(&run->arena);
    *run = (rtk_run_result){0};
}

void rtk_runs_free(rtk_runs *runs) {
    for (size_t i = 0; i < runs->count; i++) rtk_run_free(&runs->items[i]);
    free(runs->items);
    *runs = (rtk_runs){0};
}

size_t rtk_plan_suppressed(const rtk_plan *plan) {
    size_t count = 0;
    for (size_t i = 0; i < plan->muted.count; i++) count += !rtk_is_mark(plan->muted.items[i]);
    return count;
}

bool rtk_keys_have(const rtk_keys *keys, uint64_t key) {
    for (size_t i = 0; i < keys->count; i++)
        if (keys->items[i] == key) return true;
    return false;
}

bool rtk_plan_passes_over(const rtk_plan *plan, const rtk_finding *finding) {
    return rtk_keys_have(&plan->muted, finding->key) ||
           (plan->ignored & RTK_VERDICT_BIT(finding->kind));
}
