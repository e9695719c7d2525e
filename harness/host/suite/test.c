// test.c: gives a test its result, and tells a skip from the other inconclusive endings.
#include "host/suite/test.h"

#include <string.h>
#include <uv.h>

#include "common/frameworks.h"
#include "host/base/words.h"
#include "host/frameworks/reading.h"

static void skip(rtk_suite_test *test, const char *why, const char *message) {
    test->is_settled = test->result.is_skipped = true;
    rtk_text *report = &test->result.report;
    rtk_text_puts(report, why);
    message += strspn(message, " ");
    char *line = strndup(message, strcspn(message, "\n"));
    if (line && *line) {
        rtk_text_puts(report, ": ");
        rtk_put_printable(report, line);
    }
    free(line);
}

rtk_suite_test rtk_suite_test_of(rtk_roster *roster, const rtk_roster_entry *entry) {
    rtk_suite_test test = {.entry = entry, .framework = roster->framework};
    if (entry->listed->why_skipped)
        skip(&test, entry->listed->why_skipped, "");
    else
        test.subject = rtk_roster_subject(roster, entry);
    return test;
}

// The message that the test gave as it skipped itself, "" for none, or NULL if it didn't skip.
static const char *skip_message(const rtk_suite_test *test, const char *reason,
                                const char *output) {
    if (rtk_reason_is_skip(reason)) {
        const char *heading = test->framework->before_skip_message;
        const char *at = heading ? strstr(output, heading) : NULL;
        return at && !rtk_after(at + strlen(heading), "[  SKIPPED ]") ? at + strlen(heading) : "";
    }
    const char *rest = rtk_after(reason, RTK_REASON_THE_TEST);
    if (rest) rest = rtk_after(rest, test->entry->listed->name);
    if (rest) rest = rtk_after(rest, RTK_REASON_WAS_SKIPPED);
    return rest ? rest + (*rest == ':') : NULL;
}

// For a search with no finding. A test that skips itself only in some later schedule stays
// inconclusive, since the search may have ended there.
static bool skip_if_due(rtk_suite_test *test, const char *reason, const rtk_search *search) {
    if (!reason) return false;
    const char *message = skip_message(test, reason, rtk_text_string(&search->output));
    if (strcmp(reason, RTK_REASON_DEATH_TEST) == 0)
        skip(test, RTK_REASON_DEATH_TEST, "");
    else if (message && search->runs == 1)
        skip(test, "it skipped itself", message);
    return test->result.is_skipped;
}

static void settle(rtk_suite_test *test) {
    const rtk_outcome *outcome = &test->explored.outcome;
    rtk_result *result = &test->result;
    test->is_settled = true;
    result->status = outcome->verdict == RTK_OK             ? RTK_PASSED
                     : outcome->verdict == RTK_INCONCLUSIVE ? RTK_UNDECIDED
                                                            : RTK_FAILED;
    if (outcome->recording && outcome->recorded_count)
        result->recording = rtk_strdup(outcome->recording);
}

// For a search that has reported no run, and so has nothing to shrink or to confirm.
static void settle_as_searched(rtk_suite_test *test, const rtk_budget *budget) {
    const rtk_search *search = &test->explored.search;
    test->explored.outcome = (rtk_outcome){
        .verdict = search->reason.size ? RTK_INCONCLUSIVE : RTK_OK,
        .reason = search->reason.bytes,
        .runs = search->runs,
        .steps = search->steps,
        .seed = test->subject.plan.seed,
        .output = search->reason.size ? &search->output : NULL,
    };
    rtk_outcome_claim(&test->subject, budget, search, &test->explored.outcome);
    settle(test);
}

void rtk_suite_test_try(rtk_suite_test *test, const rtk_budget *budget) {
    uint64_t start_ns = uv_hrtime();
    rtk_budget few = *budget;
    few.stop_if_several = true;
    few.keep_going = false;
    rtk_search *search = &test->explored.search;
    rtk_supervise_search(&test->subject, &few, search);
    test->result.spent_ns = uv_hrtime() - start_ns;
    test->result.runs = search->runs;

    const rtk_run_result *reported = search->reported.count ? search->reported.items : NULL;
    test->will_fail = reported != NULL;
    bool has_finding = reported && reported->findings.count;
    if (!has_finding &&
        skip_if_due(test, reported ? reported->reason : search->reason.bytes, search))
        return;
    bool is_over = search->reason.size || search->only_one ||
                   search->coverage != RTK_COVERED_SOME ||
                   (budget->time_ns && test->result.spent_ns >= budget->time_ns);
    bool has_more = test->subject.plan.causes && !search->reason.size;
    if (!reported && is_over && !has_more) return settle_as_searched(test, budget);
    rtk_search_free(search);
    *search = (rtk_search){0};
}

void rtk_suite_test_search(rtk_suite_test *test, const rtk_explore_task *task) {
    uint64_t start_ns = uv_hrtime();
    rtk_outcome *outcome = &test->explored.outcome;
    rtk_error error;
    if (!rtk_explore(&test->subject, task, &test->explored, &error)) {
        test->unrecorded = rtk_alloc(sizeof error);
        *test->unrecorded = error;
        outcome->recording = NULL;
    }
    test->result.spent_ns += uv_hrtime() - start_ns;
    test->result.runs = outcome->runs;
    if (outcome->verdict != RTK_INCONCLUSIVE ||
        !skip_if_due(test, outcome->reason, &test->explored.search))
        settle(test);
}

void rtk_suite_test_describe(rtk_suite_test *test, bool colour) {
    if (test->result.status == RTK_PASSED) return;
    rtk_outcome outcome = test->explored.outcome;
    rtk_text detail = {0}, *report = &test->result.report;
    rtk_text_puts(&detail, "after ");
    rtk_put_count(&detail, outcome.runs, "schedule");
    outcome.detail = detail.bytes;
    // A report's first line sums it up, and an outcome gives its reason only near the end.
    if (outcome.verdict == RTK_INCONCLUSIVE && outcome.reason) {
        rtk_put_toned(report, colour, RTK_TONE_DOUBT, "inconclusive");
        rtk_text_puts(report, ": ");
        rtk_put_printable(report, outcome.reason);
        rtk_text_puts(report, "\n");
        if (outcome.output) rtk_output_format(outcome.output, report);
        outcome.reason = NULL;
    }
    rtk_outcome_format(&outcome, colour, report);
    if (test->unrecorded) rtk_put_error(report, test->unrecorded);
    rtk_text_free(&detail);
}

void rtk_suite_test_free(rtk_suite_test *test) {
    rtk_exploration_free(&test->explored);
    rtk_result_free(&test->result);
    free(test->subject.target.arguments.items);
    free(test->subject.plan.muted.items);
    free(test->unrecorded);
}
