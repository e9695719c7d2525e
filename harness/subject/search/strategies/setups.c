// setups.c: measures the set-up in the first runs, and divides the later ones into stretches.
#include "subject/search/strategies/setups.h"

#include <string.h>

#include "common/base/hash.h"
#include "common/strategies.h"
#include "subject/base/memory.h"
#include "subject/run/elapsed.h"
#include "subject/run/heap.h"
#include "subject/sched/scheduler.h"
#include "subject/sched/setup.h"
#include "subject/search/strategies/strategies.h"

enum {
    // In steps. A shorter set-up takes less time than to restore the pages of a snapshot.
    SHORTEST_SHARED = 2000,
    // A library's work takes no steps, but shows in what it allocates.
    BYTES_IN_A_STEP = 64,
    RUNS_FOR_A_RARE_OUTCOME = 8,
    // A key has the one-off choice that gets its rare outcome in its low bits, and above those a
    // number that isn't 0.
    ODD_BITS = 8,
};

typedef struct measure {
    bool is_taken, is_long, drew_date;
    bool date_matters; // The program has used it, or has taken other steps on another date.
    uint32_t one_offs, reuse_one_off;
    uint64_t steps, time_ns;
} measure;

static measure *it;
static uint64_t start_ns;
static uint32_t odd_one_off;

void rtk_setups_open(void) {
    it = rtk_memory_shared(sizeof *it);
}

static void note_date_used(void) {
    it->date_matters = true;
}

static uint64_t bytes_allocated(void) {
    uint32_t count;
    const rtk_heap_block *blocks = rtk_heap_blocks(&count);
    uint64_t bytes = 0;
    for (uint32_t i = 0; i < count; i++) bytes += blocks[i].size;
    return bytes;
}

static void take_measure(void) {
    uint32_t choices;
    rtk_run_choices(&choices);
    bool had_rare_outcome = choices > rtk_setup.drew_date;
    // A finding that the shrinker seeks must come anew in each trial.
    if (had_rare_outcome || (rtk_run.search->found && rtk_run.request->mode == RTK_MODE_SHRINK))
        return;
    uint64_t steps = rtk_self->steps, time_ns = rtk_real_now_ns() - start_ns;
    if (it->is_taken) {
        it->date_matters |= it->drew_date && steps != it->steps;
        if (time_ns < it->time_ns) it->time_ns = time_ns;
        return;
    }
    it->is_taken = true;
    it->is_long = steps + bytes_allocated() / BYTES_IN_A_STEP >= SHORTEST_SHARED;
    it->drew_date = rtk_setup.drew_date;
    it->one_offs = rtk_setup.one_offs;
    it->reuse_one_off = rtk_setup.reuse_one_off;
    it->steps = steps;
    it->time_ns = time_ns;
}

void rtk_setups_measure(void) {
    // A play's runs share all that comes before `from_frame` instead.
    if (rtk_run.is_play || rtk_run.request->from_frame || (it->is_taken && !it->is_long)) return;
    start_ns = rtk_real_now_ns();
    rtk_setup.on_end = take_measure;
    // Every trial of the shrinker has the same date.
    if (rtk_run.request->mode == RTK_MODE_SEARCH) rtk_setup.on_date_used = note_date_used;
}

uint64_t rtk_setups_shared_steps(void) {
    return it->is_long && !it->date_matters ? it->steps : 0;
}

uint64_t rtk_setups_time_ns(void) {
    enum { STEP_NS = 10 };
    return it->time_ns > it->steps * STEP_NS ? it->time_ns : it->steps * STEP_NS;
}

static uint64_t key_of(uint64_t stretch, uint32_t odd) {
    return (it->drew_date ? stretch : 1) << ODD_BITS | odd;
}

// Of the runs from one power of two to the next, each one-off choice in turn takes an eighth of
// those that are left, as it would by chance.
static uint64_t key_after_warm_up(uint64_t number) {
    uint64_t octave = 63 - (uint64_t)__builtin_clzl(number - 1), left = (uint64_t)1 << octave;
    uint64_t place = number - 1 - left;
    for (uint32_t odd = 1; odd <= it->one_offs && odd < 1 << ODD_BITS; odd++) {
        if (odd == it->reuse_one_off && number <= RTK_RUNS_BEFORE_REUSE) continue;
        uint64_t length = left / RUNS_FOR_A_RARE_OUTCOME;
        if (place < length) return key_of(octave, odd);
        place -= length;
        left -= length;
    }
    return key_of(octave, 0);
}

uint64_t rtk_setups_key(uint64_t number) {
    if (!rtk_setups_shared_steps()) return 0;
    const char *strategy = rtk_run.request->strategy;
    // A scenario's `schedule` block counts its steps from the start.
    if (strcmp(strategy, RTK_STRATEGY_CANONICAL) == 0) return 0;
    // The exhaustive search gives no one-off choice its rare outcome, and draws its own date.
    if (strcmp(strategy, RTK_STRATEGY_EXHAUSTIVE) == 0) return it->drew_date ? 0 : key_of(0, 0);
    if (number > RTK_WARM_UP_RUNS) return key_after_warm_up(number);
    bool may_vary = it->drew_date || it->one_offs > (it->reuse_one_off != 0);
    return may_vary ? 0 : key_of(0, 0);
}

bool rtk_setups_is_plain(uint64_t number) {
    return !it->drew_date && rtk_setups_key(number) == key_of(0, 0);
}

static rtk_thread *pick(const rtk_decision *decision) {
    return decision->canonical;
}

static bool rare_outcome(rtk_thread *self, rtk_rare_outcome which) {
    (void)self, (void)which;
    return rtk_setup.one_offs == odd_one_off;
}

const rtk_strategy *rtk_setups_plan(uint64_t key) {
    static const rtk_strategy strategy = {.pick = pick, .rare_outcome = rare_outcome};
    odd_one_off = key % (1 << ODD_BITS);
    rtk_program_random.state = rtk_hash_pair(~rtk_run.request->seed, key);
    return &strategy;
}
