// random.c: switches by chance. Each run draws how often, since some bugs need threads to alternate
// closely and others need one thread to get far ahead.
#include "subject/sched/queues.h"
#include "subject/search/sites.h"
#include "subject/search/strategies/crowd.h"
#include "subject/search/strategies/strategies.h"
#include "subject/search/warm_up.h"

static uint64_t steps_between_switches; // On average. 0: by priority, until a turn is over.

void rtk_random_begin(void) {
    static const uint64_t steps[] = {1, 3, 10, 50, 0, 0};
    rtk_chance_begin();
    steps_between_switches = steps[rtk_below(sizeof steps / sizeof *steps)];
}

static uint64_t the_same(rtk_thread *thread) {
    (void)thread;
    return 1;
}

rtk_thread *rtk_random_rank(const rtk_decision *decision, bool self_can_stay) {
    if (!steps_between_switches) return rtk_chance_highest(decision, self_can_stay);
    if (self_can_stay && !decision->turn_is_over && rtk_below(steps_between_switches) != 0)
        return decision->self;
    if (rtk_is_crowded()) {
        rtk_thread *other = rtk_crowd_draw(the_same, self_can_stay);
        return other || !self_can_stay ? other : decision->self;
    }
    uint64_t count = self_can_stay;
    RTK_EACH (thread, RTK_THREAD_READY) count += !thread->sched.held_until;
    uint64_t before = rtk_below(count);
    RTK_EACH (thread, RTK_THREAD_READY)
        if (!thread->sched.held_until && before-- == 0) return thread;
    return self_can_stay ? decision->self : NULL;
}

static rtk_thread *pick(const rtk_decision *decision) {
    return rtk_chance_pick(decision, rtk_random_rank);
}

const rtk_strategy rtk_strategy_random = {.begin = rtk_random_begin, .pick = pick, RTK_BY_CHANCE};

// Past races, the others switch only at the accesses that they know of. This one takes a stretch of
// the run and switches at any, so that no window is out of the search's reach.
static void begin_blind(void) {
    enum { STRETCH = 512 };
    rtk_random_begin();
    uint64_t steps = rtk_learned->canonical_steps;
    uint64_t first = steps > STRETCH ? rtk_below(steps) : 0;
    rtk_sites_go_blind(first, first + STRETCH);
}

const rtk_strategy rtk_strategy_blind = {.begin = begin_blind, .pick = pick, RTK_BY_CHANCE};
