// coverage.c: only a search that left nothing out is called exhaustive.
#include "host/report/coverage.h"

#include "host/base/words.h"

static const char *const names[] = {
    [RTK_COVERED_SOME] = "some",
    [RTK_COVERED_TO_BOUND] = "bounded",
    [RTK_COVERED_BUT_DRAWS] = "all-but-draws",
    [RTK_COVERED_ALL] = "all",
};

static const char *model_of(const rtk_claim *claim) {
    if (!claim->systematic) return claim->is_weak ? "C11" : "sequential consistency";
    if (!claim->is_weak)
        return "sequential consistency, at most one spurious wake-up a run, "
               "freed addresses not reused";
    return "C11 (RC11, but seq_cst stores and fences in the order run), a thread reads each of an "
           "atomic's last 15 overwritten stores at most twice, at most one spurious wake-up and "
           "one spurious failure of a weak swap a run, freed addresses not reused";
}

static void put_coverage(const rtk_claim *claim, rtk_text *out) {
    switch (claim->coverage) {
    case RTK_COVERED_SOME:
        rtk_text_puts(out, "; not exhaustive: schedules are left untried");
        break;
    case RTK_COVERED_TO_BOUND:
        rtk_text_puts(out, "; not exhaustive: covered every schedule with at most ");
        rtk_put_count(out, claim->preemption_limit - 1, "preemption");
        break;
    case RTK_COVERED_BUT_DRAWS:
        rtk_text_puts(out, "; not exhaustive: covered every schedule, but not every random number");
        break;
    case RTK_COVERED_ALL: rtk_text_puts(out, "; exhaustive: covered every schedule"); break;
    }
}

void rtk_claim_describe(const rtk_claim *claim, rtk_text *out) {
    if (claim->systematic) put_coverage(claim, out);
    rtk_text_printf(out, "; memory model: %s", model_of(claim));
}

void rtk_claim_json(rtk_json *json, const rtk_claim *claim) {
    rtk_json_bool(json, "exhaustive", claim->coverage == RTK_COVERED_ALL);
    rtk_json_bool(json, "only_schedule", claim->is_only_schedule);
    rtk_json_string(json, "coverage", names[claim->coverage]);
    rtk_json_optional_number(json, "preemption_bound", (uint64_t)claim->preemption_limit - 1,
                             UINT64_MAX);
    rtk_json_string(json, "memory_model", model_of(claim));
}
