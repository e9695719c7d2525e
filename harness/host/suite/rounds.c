// rounds.c: a test's share of the time is worked out as it starts, so what one leaves goes to the
// later ones.
#include "host/suite/rounds.h"

#include <assert.h>
#include <string.h>
#include <uv.h>

#include "common/strategies.h"
#include "host/base/pool.h"

typedef struct rounds {
    const rtk_suite_task *task;
    size_t jobs;
    uint64_t deadline_ns;
    rtk_suite_test *tests;
    size_t count;
    atomic_size_t settled;
    size_t taken;
    RTK_ARRAY(size_t) queue; // The tests of the round at hand.
    size_t *turns;           // For each test, its place in the queue plus one, or 0.
} rounds;

// The budget, with the time that is left divided into this many parts.
static rtk_budget budget_for(const rounds *it, size_t parts) {
    rtk_budget budget = it->task->each.budget;
    uint64_t now_ns = uv_hrtime();
    // Even with no time left, a test gets its first run.
    if (budget.time_ns)
        budget.time_ns = (now_ns < it->deadline_ns ? it->deadline_ns - now_ns : 0) / parts + 1;
    return budget;
}

static void try_test(void *context, size_t turn) {
    rounds *it = context;
    rtk_suite_test *test = &it->tests[it->queue.items[turn]];
    rtk_budget budget = budget_for(it, 1);
    rtk_suite_test_try(test, &budget);
    it->settled += test->is_settled;
}

static void search_test(void *context, size_t turn) {
    rounds *it = context;
    size_t unstarted = it->queue.count - turn;
    rtk_explore_task task = it->task->each;
    task.is_one_of_many = true;
    task.budget = budget_for(it, (unstarted + it->jobs - 1) / it->jobs);
    rtk_suite_test *test = &it->tests[it->queue.items[turn]];
    size_t long_searches = 0;
    for (size_t i = 0; i < it->queue.count; i++)
        long_searches += !it->tests[it->queue.items[i]].will_fail;
    if (!test->will_fail && strcmp(test->subject.plan.strategy, RTK_STRATEGY_EXHAUSTIVE) != 0) {
        assert(long_searches > 0);
        task.budget.jobs = it->jobs / long_searches;
        task.budget.start_solo = true;
    }
    rtk_suite_test_search(test, &task);
    it->settled++;
}

static void enqueue(rounds *it, bool those_that_will_fail) {
    for (size_t i = 0; i < it->count; i++) {
        if (it->tests[i].is_settled || it->tests[i].will_fail != those_that_will_fail) continue;
        RTK_PUSH(&it->queue, i);
        it->turns[i] = it->queue.count;
    }
}

static bool play_round(rounds *it, void (*work)(void *, size_t), rtk_error *error) {
    const rtk_suite_task *task = it->task;
    it->queue.count = 0;
    memset(it->turns, 0, it->count * sizeof *it->turns);
    // Those end soonest, and leave their time to the others.
    enqueue(it, true);
    enqueue(it, false);
    rtk_pool *pool = rtk_pool_start(&(rtk_pool_task){work, it, it->queue.count, it->jobs}, error);
    if (!pool) return false;
    for (size_t i = it->taken; i < it->count; i++) {
        while (it->turns[i] && !rtk_pool_poll(pool, it->turns[i] - 1))
            task->show_progress(task->context, it->settled, it->count);
        if (i == it->taken && it->tests[i].is_settled)
            task->take(task->context, &it->tests[it->taken++]);
    }
    rtk_pool_free(pool);
    return true;
}

bool rtk_suite_search(rtk_roster *roster, const rtk_suite_task *task, rtk_error *error) {
    size_t count = roster->entries.count;
    rounds it = {
        .task = task,
        .jobs = task->jobs ? task->jobs : uv_available_parallelism(),
        .tests = rtk_alloc((count + 1) * sizeof *it.tests),
        .count = count,
        .turns = rtk_alloc((count + 1) * sizeof *it.turns),
    };
    if (__builtin_add_overflow(uv_hrtime(), task->each.budget.time_ns, &it.deadline_ns))
        it.deadline_ns = UINT64_MAX;
    for (size_t i = 0; i < count; i++) {
        it.tests[i] = rtk_suite_test_of(roster, &roster->entries.items[i]);
        it.settled += it.tests[i].is_settled;
    }
    bool ok = play_round(&it, try_test, error) && play_round(&it, search_test, error);
    assert(!ok || it.taken == count);
    for (size_t i = 0; i < count; i++) rtk_suite_test_free(&it.tests[i]);
    free(it.tests);
    free(it.turns);
    free(it.queue.items);
    return ok;
}
