// job.c: has one subject do its share of a search, and checks that it didn't stop too soon.
#include "host/supervise/job.h"

#include <string.h>

#include "common/strategies.h"
#include "host/supervise/listing.h"
#include "host/supervise/service.h"
#include "host/supervise/skips.h"

// Counts from run 0, which cancels out in a difference.
static uint64_t share_up_to(const rtk_search_job *job, uint64_t last) {
    return last / job->shares + (last % job->shares >= job->share);
}

uint64_t rtk_job_own_runs(const rtk_search_job *job, uint64_t last) {
    if (last <= RTK_WARM_UP_RUNS) return 0;
    return share_up_to(job, last) - share_up_to(job, RTK_WARM_UP_RUNS);
}

static bool has_reached(const rtk_search_job *job, uint64_t last) {
    uint64_t done = job->result.runs;
    if (last == 0) return false;
    return done >= last ||
           (done >= RTK_WARM_UP_RUNS && rtk_job_own_runs(job, done) == rtk_job_own_runs(job, last));
}

static const rtk_run_result *final_report(const rtk_search_job *job) {
    const rtk_runs *reported = &job->result.reported;
    const rtk_run_result *last = reported->count ? &reported->items[reported->count - 1] : NULL;
    if (!last || (last->reason && !last->met_limit)) return last;
    return last->findings.count && !job->budget.keep_going ? last : NULL;
}

static bool is_exhaustive(const rtk_search_job *job) {
    return strcmp(job->subject.plan.strategy, RTK_STRATEGY_EXHAUSTIVE) == 0;
}

// The subject may have corrupted its own state, so its claim to have finished is checked against
// the budget.
static bool was_finished(const rtk_search_job *job, const rtk_service *served) {
    if (!rtk_stream_was_whole(served) || served->attached != RTK_STREAM_VERSION) return false;
    if (final_report(job)) return true;
    // A script may go on to something else after the subject, and hang or fail in that.
    if (served->runs == 0 || served->end.fate != RTK_FATE_ENDED || served->end.status != 0)
        return false;
    if (served->finished == RTK_FINISHED_ONLY_SCHEDULE) return job->budget.stop_if_only_one;
    if (served->finished == RTK_FINISHED_AS_ASKED)
        return job->budget.stop_if_several || job->budget.causes || served->skipped;
    if (served->finished == RTK_FINISHED_AT_LIMITS) return rtk_first_limited(&job->result.reported);
    return served->finished == RTK_FINISHED &&
           (job->budget.time_ns || is_exhaustive(job) || has_reached(job, job->budget.runs) ||
            has_reached(job, *job->last_run));
}

static rtk_request request_for(const rtk_search_job *job) {
    const rtk_budget *budget = &job->budget;
    rtk_request request =
        rtk_request_for(RTK_MODE_SEARCH, &job->subject, job->subject.plan.strategy);
    request.runs = budget->runs;
    request.first_run = budget->first_run;
    request.time_ns = budget->time_ns;
    request.keep_going = budget->keep_going;
    request.stop_if_only_one = budget->stop_if_only_one;
    request.stop_if_several = budget->stop_if_several;
    request.asks_after_first_run = !job->subject.target.scenario;
    request.preemption_limit = budget->preemption_limit;
    request.causes = (uint8_t)budget->causes;
    request.needs_state = job->subject.plan.seeks_only_desync;
    request.shares = job->shares > 1 ? job->shares : 0;
    request.share = job->share;
    return request;
}

static void end_search_at(rtk_search_job *job, uint64_t run) {
    job->ended_at = run ? run : 1;
    uint64_t known = *job->last_run;
    while ((!known || known > job->ended_at) &&
           !atomic_compare_exchange_weak(job->last_run, &known, job->ended_at))
        continue;
}

// The kill may be what ended such a run.
static void drop_reports_past(uint64_t last, rtk_runs *reported) {
    while (reported->count && reported->items[reported->count - 1].schedule > last)
        rtk_run_free(&reported->items[--reported->count]);
}

// Leaves out the runs whose exit status only says that their tests were skipped.
static void drop_skipped_reports(const char *skipped, rtk_runs *reported) {
    size_t kept = 0;
    for (size_t i = 0; i < reported->count; i++)
        if (rtk_skip_explains(skipped, &reported->items[i]))
            rtk_run_free(&reported->items[i]);
        else
            reported->items[kept++] = reported->items[i];
    reported->count = kept;
}

void rtk_search_job_run(rtk_search_job *job) {
    rtk_request request = request_for(job);
    rtk_intake intake = {.request = &request, .path = job->subject.target.path};
    rtk_search *out = &job->result;
    rtk_service served = rtk_serve_request(&job->subject, job->subject.plan.prefix, job->last_run,
                                           &intake, &out->output);

    out->reported = intake.ended;
    intake.ended = (rtk_runs){0};
    out->runs = served.runs;
    out->steps = served.steps;
    out->is_exhaustive = is_exhaustive(job);
    out->only_one = served.finished == RTK_FINISHED_ONLY_SCHEDULE;
    if (served.backend <= RTK_BACKEND_FIBERS) out->backend = served.backend;
    for (size_t i = 0; i < out->reported.count; i++) out->reported.items[i].budget = request.runs;

    bool overtaken = served.end.fate == RTK_FATE_OVERTAKEN;
    if (overtaken) drop_reports_past(*job->last_run, &out->reported);
    bool fell_short = !overtaken && (!was_finished(job, &served) || intake.open.findings.count > 0);
    drop_skipped_reports(served.skipped, &out->reported);
    if (!fell_short && !overtaken && !out->reported.count && !served.skipped && !served.has_summary)
        served.skipped = rtk_find_silent_skip(&job->subject);
    if (fell_short)
        rtk_explain_service(&job->subject, &served, intake.fault, &intake.open, &out->reason);
    else if (served.skipped && out->reported.count == 0)
        rtk_text_puts(&out->reason, served.skipped);

    // A skip beside other tests ends nothing: another job may yet have a finding in those.
    if (final_report(job))
        end_search_at(job, final_report(job)->schedule);
    else if (fell_short || (served.finished != RTK_FINISHED && !overtaken))
        end_search_at(job, served.runs);
    else if (is_exhaustive(job) && served.coverage <= RTK_COVERED_ALL)
        out->coverage = served.coverage;
    rtk_text_free(&served.end.stall);
    rtk_intake_free(&intake);
}
