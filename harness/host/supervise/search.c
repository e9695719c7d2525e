// search.c: spreads a search over jobs, each of which is one subject process.
//
// Every job makes the warm-up's runs, and then every Nth run: with two jobs, 13, 15, 17... and 14,
// 16, 18... A run depends only on the seed and its number. So the jobs' reports are sorted by run
// number and cut after the first that ends the search, and the result is what one job would have
// reported. A job that ends the search lowers the shared `last_run`, and the others stop there.
#include <uv.h>

#include "host/supervise/interrupt.h"
#include "host/supervise/job.h"

// With `start_solo`, one job searches for this long before more are started.
#define SOLO_NS UINT64_C(200000000)

static uint64_t least(uint64_t a, uint64_t b) {
    return a < b ? a : b;
}

static int ascending(const void *a, const void *b) {
    uint64_t left = *(const uint64_t *)a, right = *(const uint64_t *)b;
    return (left > right) - (left < right);
}

// A run that is examined for unset memory may have a second report, which comes after its own.
// And run 1 of a search for a desync may have one for each cause.
static uint64_t rank_of(const rtk_run_result *run) {
    return (run->schedule * RTK_CAUSE_COUNT + rtk_run_cause(run)) * 2 +
           (run->verdict == RTK_UNINITIALIZED_READ);
}

static int by_number(const void *a, const void *b) {
    uint64_t left = rank_of(a), right = rank_of(b);
    return ascending(&left, &right);
}

static bool is_known(const rtk_runs *runs, const rtk_finding *finding) {
    for (size_t i = 0; i < runs->count; i++)
        if (rtk_run_has_finding(&runs->items[i], finding)) return true;
    return false;
}

// Drops the findings that another job reported in an earlier run. False if that leaves nothing to
// report.
static bool keep_news(const rtk_runs *earlier, rtk_run_result *run) {
    if (earlier->count && rank_of(&earlier->items[earlier->count - 1]) == rank_of(run))
        return false;
    size_t kept = 0;
    for (size_t i = 0; i < run->findings.count; i++)
        if (!is_known(earlier, &run->findings.items[i]))
            run->findings.items[kept++] = run->findings.items[i];
    run->findings.count = kept;
    if (!kept && run->reason) run->verdict = RTK_INCONCLUSIVE;
    return kept || (run->reason && !(run->met_limit && rtk_first_limited(earlier)));
}

// Takes from the runs the numbers of all that met a limit. Each job has made the warm-up's runs, so
// a number may come more than once.
static rtk_keys take_limited(rtk_runs *runs) {
    rtk_keys numbers = {0};
    for (rtk_run_result *run = runs->items; run < runs->items + runs->count; run++) {
        if (run->met_limit) RTK_PUSH(&numbers, run->schedule);
        for (size_t i = 0; i < run->also_limited.count; i++)
            RTK_PUSH(&numbers, run->also_limited.items[i]);
        run->also_limited.count = 0;
    }
    if (numbers.count) qsort(numbers.items, numbers.count, sizeof *numbers.items, ascending);
    return numbers;
}

// Gives the first limited run those of the numbers, up to `last`, that no report stands for.
static void list_limited(const rtk_keys *numbers, uint64_t last, rtk_runs *reports) {
    rtk_run_result *first = rtk_first_limited(reports);
    size_t report = 0;
    for (size_t i = 0; first && i < numbers->count && numbers->items[i] <= last; i++) {
        uint64_t number = numbers->items[i];
        while (report < reports->count && reports->items[report].schedule < number) report++;
        bool is_reported = report < reports->count && reports->items[report].schedule == number;
        if (!is_reported && (i == 0 || number != numbers->items[i - 1]))
            RTK_PUSH(&first->also_limited, number);
    }
}

static void gather_reports(rtk_search_job *jobs, size_t count, uint64_t last, rtk_runs *out) {
    rtk_runs all = {0};
    for (size_t i = 0; i < count; i++) {
        rtk_runs *own = &jobs[i].result.reported;
        for (size_t r = 0; r < own->count; r++) RTK_PUSH(&all, own->items[r]);
        own->count = 0;
    }
    if (all.count) qsort(all.items, all.count, sizeof *all.items, by_number);
    rtk_keys limited = take_limited(&all);
    for (size_t i = 0; i < all.count; i++) {
        rtk_run_result *run = &all.items[i];
        if (run->schedule <= last && (count == 1 || keep_news(out, run)))
            RTK_PUSH(out, *run);
        else
            rtk_run_free(run);
    }
    list_limited(&limited, last, out);
    free(limited.items);
    free(all.items);
}

// Releases the jobs' results.
static void gather(rtk_search_job *jobs, size_t count, rtk_search *out) {
    rtk_search_job *decisive = jobs;
    for (rtk_search_job *job = jobs; job < jobs + count; job++)
        if (job->ended_at && (!decisive->ended_at || job->ended_at < decisive->ended_at))
            decisive = job;
    // Otherwise any job that saw a skip speaks for all.
    for (rtk_search_job *job = jobs; job < jobs + count && !decisive->ended_at; job++)
        if (job->result.reason.size) decisive = job;
    // Ctrl-C stops each job wherever it is, and must lose no job's findings.
    uint64_t last = decisive->ended_at && !rtk_interrupted ? decisive->ended_at : UINT64_MAX;
    rtk_runs reported = {0};
    gather_reports(jobs, count, last, &reported);

    uint64_t furthest = 0, runs = 0, steps = 0;
    for (rtk_search_job *job = jobs; job < jobs + count; job++) {
        uint64_t reached = least(job->result.runs, last);
        if (reached > furthest) furthest = reached;
        runs += rtk_job_own_runs(job, reached);
        steps += job->result.steps;
        if (job != decisive) rtk_search_free(&job->result);
    }
    *out = decisive->result;
    rtk_runs_free(&out->reported);
    out->reported = reported;
    out->runs = runs + least(furthest, RTK_WARM_UP_RUNS);
    out->steps = steps;
}

static rtk_search_job job_for(const rtk_subject *subject, const rtk_budget *budget, uint64_t index,
                              uint64_t count, _Atomic uint64_t *last_run) {
    uint64_t shards = budget->shards ? budget->shards : 1;
    rtk_search_job job = {
        .subject = *subject,
        .budget = *budget,
        .shares = shards * count,
        .share = budget->shard + shards * index,
        .last_run = last_run,
    };
    if (index > 0) job.subject.progress = (rtk_progress_sink){0};
    return job;
}

static void work(void *job) {
    rtk_search_job_run(job);
}

static void search_with(const rtk_subject *subject, const rtk_budget *budget, size_t count,
                        rtk_search *out) {
    _Atomic uint64_t last_run = 0;
    rtk_search_job *jobs = rtk_alloc(count * sizeof *jobs);
    uv_thread_t *threads = rtk_alloc(count * sizeof *threads);
    for (size_t i = 0; i < count; i++) jobs[i] = job_for(subject, budget, i, count, &last_run);
    size_t started = 1;
    while (started < count && uv_thread_create(&threads[started], work, &jobs[started]) == 0)
        started++;
    rtk_search_job_run(&jobs[0]);
    for (size_t i = started; i < count; i++)
        rtk_search_job_run(&jobs[i]); // No thread could be had.
    for (size_t i = 1; i < started; i++) uv_thread_join(&threads[i]);
    gather(jobs, count, out);
    free(threads);
    free(jobs);
}

typedef struct solo {
    const rtk_budget *budget;
    rtk_progress_sink next;
    uint64_t start_ns;
    _Atomic uint64_t last_run;
    bool outgrown;
} solo;

// More jobs would start again from run 1, and each would repeat the warm-up. That pays only if many
// runs are left.
static bool is_worth_sharing(const solo *it, uint64_t run, uint64_t spent_ns) {
    const rtk_budget *budget = it->budget;
    uint64_t sunk = run + RTK_WARM_UP_RUNS * (budget->shards ? budget->shards : 1);
    return run && spent_ns >= SOLO_NS && (!budget->runs || budget->runs / 4 > sunk) &&
           (!budget->time_ns || budget->time_ns / 4 / sunk > spent_ns / run);
}

static void watch_solo(void *context, uint64_t runs, uint64_t steps) {
    solo *it = context;
    if (it->next.show) it->next.show(it->next.context, runs, steps);
    if (it->outgrown || !is_worth_sharing(it, runs, uv_hrtime() - it->start_ns)) return;
    it->outgrown = true;
    it->last_run = runs;
}

// False, with nothing in `out`, if the search should start again with more jobs.
static bool search_solo(const rtk_subject *subject, rtk_budget *budget, rtk_search *out) {
    solo it = {.budget = budget, .next = subject->progress, .start_ns = uv_hrtime()};
    rtk_search_job job = job_for(subject, budget, 0, 1, &it.last_run);
    job.subject.progress = (rtk_progress_sink){watch_solo, &it};
    rtk_search_job_run(&job);
    gather(&job, 1, out);
    uint64_t spent_ns = uv_hrtime() - it.start_ns;
    if (!it.outgrown || job.ended_at || rtk_interrupted ||
        (budget->time_ns && spent_ns >= budget->time_ns))
        return true;
    if (budget->time_ns) budget->time_ns -= spent_ns;
    rtk_search_free(out);
    return false;
}

void rtk_supervise_search(const rtk_subject *subject, const rtk_budget *budget, rtk_search *out) {
    rtk_budget left = *budget;
    size_t jobs = budget->jobs ? budget->jobs : 1;
    if (jobs > 1 && budget->start_solo && search_solo(subject, &left, out)) return;
    search_with(subject, &left, jobs, out);
}

uint64_t rtk_search_clean_until(const rtk_search *search) {
    if (search->reported.count != 1 || search->reason.size || search->is_exhaustive) return 0;
    return search->reported.items[0].reason ? 0 : search->reported.items[0].schedule;
}

void rtk_search_free(rtk_search *search) {
    rtk_runs_free(&search->reported);
    rtk_text_free(&search->reason);
    rtk_text_free(&search->output);
}
