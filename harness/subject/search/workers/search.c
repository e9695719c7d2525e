// search.c: the campaign that looks for findings. Run N depends only on the seed, N and what the
// warm-up and the lessons before it taught. Every job and shard makes those, so each can take its
// own share of the other numbers.
#include <string.h>
#include <time.h>

#include "common/strategies.h"
#include "subject/base/memory.h"
#include "subject/base/system.h"
#include "subject/run/run.h"
#include "subject/search/campaign.h"
#include "subject/search/desync/seek.h"
#include "subject/search/dpor/tree.h"
#include "subject/search/strategies/lessons.h"
#include "subject/search/strategies/mix.h"
#include "subject/search/strategies/plan.h"
#include "subject/search/strategies/setups.h"
#include "subject/search/unset/examine.h"
#include "subject/search/unset/sample.h"
#include "subject/search/workers/only_schedule.h"

enum {
    // A game that never ends meets the limit in every run. That is plain enough after a few runs of
    // the default length, or after as many short ones as cost the same.
    HOPELESS_COST = RTK_DEFAULT_MAX_STEPS * 5 / 2,
    // Once a run has met a limit the search can't end with `ok`, so it need no longer let each
    // endless run go all the way. Later runs get this many times the longest that came to its end.
    LIMIT_IN_LONGEST_RUNS = 20,
    LOWEST_LIMIT = 1000000,
};

typedef struct tally {
    uint64_t longest_whole_run; // Of the warm-up, which every job shares.
    uint64_t wasted;            // By runs that met a limit.
    // A lesson's limit must follow from the lessons alone.
    bool has_limited_run, has_limited_lesson;
    bool has_whole_run, is_hopeless;
    bool is_foreign;         // The run at hand is a lesson that another job, or search, reports.
    uint64_t limited_runs;   // As that began.
    rtk_finish early_finish; // RTK_UNFINISHED unless the search has ended in one of the other ways.
} tally;

static uint64_t start_ns;
static bool is_exhaustive, seeks_desync;
static tally *costs;

static void open_search(void) {
    costs = rtk_memory_shared(sizeof *costs);
    start_ns = rtk_real_now_ns();
    seeks_desync = rtk_run.request->causes != 0;
    (seeks_desync ? rtk_seek_open : rtk_sample_open)();
    is_exhaustive = strcmp(rtk_run.request->strategy, RTK_STRATEGY_EXHAUSTIVE) == 0;
    if (is_exhaustive) rtk_tree_open(rtk_run.request->preemption_limit);
    if (strcmp(rtk_run.request->strategy, RTK_STRATEGY_MIX) == 0) rtk_lessons_open();
    rtk_only_schedule_open(rtk_run.request->stop_if_only_one && !is_exhaustive &&
                           !rtk_run.request->from_frame);
}

static uint64_t number_after(uint64_t number) {
    const rtk_request *request = rtk_run.request;
    if (++number <= RTK_WARM_UP_RUNS) return number;
    if (number < request->first_run) number = request->first_run;
    if (request->shares < 2) return number;
    return number +
           (request->share % request->shares + request->shares - number % request->shares) %
               request->shares;
}

static void count_whole_run(const rtk_search_state *search) {
    costs->has_whole_run = true;
    if (search->number <= RTK_WARM_UP_RUNS && search->cost > costs->longest_whole_run)
        costs->longest_whole_run = search->cost;
}

static void count_limited_run(const rtk_search_state *search) {
    costs->wasted += search->cost;
    // An exhaustive search has no budget of runs, and an endless run has endless neighbours.
    if (is_exhaustive
            ? search->cost >= rtk_run.request->max_steps || costs->wasted >= HOPELESS_COST
            : !costs->has_whole_run && !rtk_run.request->time_ns && costs->wasted >= HOPELESS_COST)
        costs->is_hopeless = true;
    costs->has_limited_run |= search->number > RTK_WARM_UP_RUNS;
}

static void close_lesson(rtk_search_state *search) {
    costs->has_limited_lesson |=
        search->ending == RTK_ENDED_BY_LIMIT && search->number > RTK_WARM_UP_RUNS;
    rtk_lesson_close();
    if (!costs->is_foreign) return;
    search->is_silent = search->gave_up = false;
    search->limited_runs = costs->limited_runs;
}

// Takes up the run with the given number, or a lesson that comes before it.
static void take_up(rtk_search_state *search, uint64_t own) {
    uint64_t lesson = rtk_lesson_due();
    search->is_silent = costs->is_foreign = lesson && lesson < own;
    costs->limited_runs = search->limited_runs;
    search->number = costs->is_foreign ? lesson : own;
    search->found = false;
    bool is_cut = search->number == lesson ? costs->has_limited_lesson : costs->has_limited_run;
    search->step_limit = is_cut && costs->longest_whole_run
                             ? costs->longest_whole_run * LIMIT_IN_LONGEST_RUNS + LOWEST_LIMIT
                             : 0;
}

// Only the first run's output can show that its tests were skipped, and the host reads that.
static bool host_wants_more(void) {
    _Atomic uint32_t *answer = &rtk_run.stream->progress.after_first_run;
    if (!rtk_run.request->asks_after_first_run) return true;
    *answer = RTK_FIRST_RUN_ASKS;
    while (*answer == RTK_FIRST_RUN_ASKS)
        RTK_SYSCALL(SYS_nanosleep, &(struct timespec){.tv_nsec = 200000});
    return *answer != RTK_FIRST_RUN_IS_ENOUGH;
}

static bool has_its_answer(void) {
    const rtk_request *request = rtk_run.request;
    rtk_search_state *search = rtk_run.search;
    if (search->gave_up || (search->found && !request->keep_going)) return true;
    if (search->ending == RTK_ENDED_BY_LIMIT)
        count_limited_run(search);
    else
        count_whole_run(search);
    if (costs->is_hopeless) return true;
    if (is_exhaustive && !rtk_tree_advance()) {
        rtk_run.stream->progress.coverage = rtk_tree_coverage();
        return true;
    }
    // With no choice to make, every later run would meet the same limit.
    costs->is_hopeless =
        search->number == 1 && !search->had_choice && search->ending == RTK_ENDED_BY_LIMIT;
    if (costs->is_hopeless) return true;
    if (rtk_only_schedule_is_covered())
        costs->early_finish = RTK_FINISHED_ONLY_SCHEDULE;
    else if ((search->number == 1 && !host_wants_more()) ||
             (request->stop_if_several && !search->only.is_possible) ||
             (seeks_desync && rtk_seek_is_over()))
        costs->early_finish = RTK_FINISHED_AS_ASKED;
    return costs->early_finish != RTK_UNFINISHED;
}

static rtk_time_left time_left(void) {
    enum { LEAST_OVERTIME_NS = 2000000000, OVERTIMES_IN_THE_TIME = 4 };
    uint64_t time_ns = rtk_run.request->time_ns;
    uint64_t spent_ns = time_ns ? rtk_real_now_ns() - start_ns : 0;
    if (!time_ns || spent_ns < time_ns) return RTK_TIME_IS_LEFT;
    return spent_ns - time_ns < time_ns / OVERTIMES_IN_THE_TIME + LEAST_OVERTIME_NS
               ? RTK_TIME_IS_UP
               : RTK_OVERTIME_IS_UP;
}

static bool next(void) {
    const rtk_request *request = rtk_run.request;
    rtk_search_state *search = rtk_run.search;
    rtk_progress *progress = &rtk_run.stream->progress;
    rtk_time_left time = time_left();
    if (seeks_desync ? rtk_seek_goes_on(time == RTK_TIME_IS_LEFT) : rtk_sample_goes_on(time))
        return true;
    if (search->number && search->number == rtk_lesson_due()) close_lesson(search);
    if (search->number && !costs->is_foreign && has_its_answer()) return false;
    if (search->number && time != RTK_TIME_IS_LEFT) return false;
    uint64_t number = number_after(search->number), last = progress->last_run;
    if ((request->runs && number > request->runs) || (last && number > last)) return false;
    take_up(search, number);
    atomic_store_explicit(&progress->runs, search->number, memory_order_relaxed);
    return true;
}

static uint64_t setup_key(void) {
    if (rtk_examination_is_under_way() && !rtk_examination_shares_setup()) return 0;
    return rtk_setups_key(rtk_run.search->number);
}

static const rtk_strategy *plan(void) {
    if (seeks_desync) return rtk_seek_plan();
    rtk_only_schedule_begin_run(rtk_examination_is_under_way());
    if (rtk_examination_is_under_way()) return rtk_examination_plan();
    rtk_sample_begin_run();
    if (rtk_run.number <= RTK_WARM_UP_RUNS && !setup_key()) rtk_setups_measure();
    return rtk_plan_run();
}

static const rtk_strategy *plan_setup(uint64_t key) {
    rtk_sample_begin_run();
    return rtk_setups_plan(key);
}

static bool can_repeat(void) {
    const rtk_search_state *search = rtk_run.search;
    return !is_exhaustive && !seeks_desync && !rtk_examination_is_under_way() &&
           search->number > RTK_WARM_UP_RUNS && search->ending != RTK_ENDED_BY_LIMIT &&
           (!rtk_lesson_due() || rtk_mix_is_blind(search->number));
}

static void close_search(void) {
    rtk_run.stream->progress.finished = costs->is_hopeless    ? RTK_FINISHED_AT_LIMITS
                                        : costs->early_finish ? costs->early_finish
                                                              : RTK_FINISHED;
}

const rtk_campaign rtk_campaign_search = {open_search,  next,      plan,      can_repeat,
                                          close_search, setup_key, plan_setup};
