// strategies.h: the strategies, and what they share.
#ifndef RTK_STRATEGIES_STRATEGIES_H
#define RTK_STRATEGIES_STRATEGIES_H

#include "common/base/random.h"
#include "common/scenario/schedule.h"
#include "common/strategies.h"
#include "common/stream/variation.h"
#include "subject/sched/strategy.h"

typedef struct rtk_strategy_state {
    rtk_random random;
    // How many runs this strategy has made in this search, since the warm-up.
    uint64_t earlier_runs;
} rtk_strategy_state;

extern rtk_strategy_state rtk_strategy_run;

// One for each row of common/strategies.h: rtk_strategy_random, rtk_strategy_hold and so on.
#define RTK_DECLARE_STRATEGY(name, ...) extern const rtk_strategy rtk_strategy_##name;
RTK_STRATEGIES(RTK_DECLARE_STRATEGY)
// These run only as parts of `mix`.
extern const rtk_strategy rtk_strategy_vary, rtk_strategy_blind;

static inline uint64_t rtk_below(uint64_t bound) {
    return rtk_random_below(&rtk_strategy_run.random, bound);
}

// Never 0.
static inline uint64_t rtk_random_priority(void) {
    return rtk_random_next(&rtk_strategy_run.random) | 1;
}

// In a schedule's line, the point that every step is.
#define RTK_ANY_STEP "step"

// Has rtk_strategy_canonical follow a scenario's `schedule` block. The lines are borrowed for the
// run.
void rtk_pinned_follow(rtk_schedule schedule);
// Under any other strategy: whether the script has begun, from where a schedule counts its steps.
bool rtk_pinned_has_begun(void);
bool rtk_follow_has_more(void);
// Has rtk_strategy_follow make these choices, and not the request's. They are borrowed for the run.
void rtk_follow_these(const rtk_choice *first, size_t count);
// Before the run's first step, under any strategy: makes it one that a search for a desync
// compares.
void rtk_follow_variation(const rtk_variation *variation);

// From chance.c, for the strategies that leave a run to chance. Held threads are passed over.

enum { RTK_RUNS_BEFORE_REUSE = 64 };

// Picks among the ready threads that aren't held, and `self` if it can stay. NULL if there is none.
typedef rtk_thread *rtk_ranker(const rtk_decision *decision, bool self_can_stay);

void rtk_chance_begin(void);
// Draws without replacement: each `count` turns in a row give every index once.
uint32_t rtk_shuffled(uint64_t turn, uint32_t count);
// What `rank` says, or now and then a sleeper. NULL if only held threads and sleepers could go on.
rtk_thread *rtk_chance_runner(const rtk_decision *decision, rtk_ranker *rank);
// The same, but never NULL.
rtk_thread *rtk_chance_pick(const rtk_decision *decision, rtk_ranker *rank);
// One of the sleepers that the slack allows, or NULL.
rtk_thread *rtk_chance_sleeper(const rtk_decision *decision);
// The thread of highest priority. One that has none gets one.
rtk_thread *rtk_chance_highest(const rtk_decision *decision, bool self_can_stay);
uint64_t rtk_chance_outcome(rtk_thread *self, uint64_t count);
bool rtk_chance_rare_outcome(rtk_thread *self, rtk_rare_outcome which);

// From weak_chance.c. rtk_chance_begin calls the first.
void rtk_weak_chance_begin(void);
// Makes memory weak in this run, whatever that has drawn.
void rtk_weak_chance_insist(void);
uint32_t rtk_weak_chance_outcome(rtk_thread *self, uint64_t outcomes);

#define RTK_BY_CHANCE                                               \
    .next_stop = rtk_sites_next_stop, .choose = rtk_chance_outcome, \
    .rare_outcome = rtk_chance_rare_outcome, .weak_outcome = rtk_weak_chance_outcome

// For `hold`, which runs the threads that it doesn't hold in one of these ways.
void rtk_random_begin(void);
rtk_ranker rtk_random_rank, rtk_pos_rank;

// For `pair`, which is `hold` until its thread goes on. Only the first thread to come to the site
// is held, and if `plain` at its first visit. The site may be NULL.
struct rtk_learned_site;
void rtk_hold_begin_once(const struct rtk_learned_site *site, bool plain);
rtk_thread *rtk_hold_pick(const rtk_decision *decision);

#endif
