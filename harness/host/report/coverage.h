// coverage.h: what a search that found nothing may claim, and under which model.
#ifndef RTK_REPORT_COVERAGE_H
#define RTK_REPORT_COVERAGE_H

#include "common/base/text.h"
#include "common/stream/stream.h"
#include "host/base/json.h"

// Zero is one run, or a search that samples.
typedef struct rtk_claim {
    bool systematic; // The search set out to try every schedule.
    rtk_coverage coverage;
    uint32_t preemption_limit; // As in a request.
    bool is_weak;              // Its runs could have C11's weak outcomes.
    bool is_only_schedule;     // The search ended early, since there was no other to try.
} rtk_claim;

// Appends clauses, each after a semicolon.
void rtk_claim_describe(const rtk_claim *claim, rtk_text *out);
// Writes members, into an object that is open.
void rtk_claim_json(rtk_json *json, const rtk_claim *claim);

#endif
