// pos.c: partial order sampling (Yuan, Yang and Gu, 2018). Each pending operation has a random
// priority, which is drawn again whenever another operation touches the same thing.
#include "subject/sched/queues.h"
#include "subject/search/sites.h"
#include "subject/search/strategies/crowd.h"
#include "subject/search/strategies/strategies.h"

// Hundreds of threads may be about to take one lock. A few of them at each step mix the priorities
// nearly as well as all would.
static void draw_some_again(uintptr_t touched) {
    enum { SAMPLES = 2 };
    for (int i = 0; i < SAMPLES; i++) {
        rtk_thread *thread = rtk_crowd_sample();
        if (!thread || thread->search.pending != touched) continue;
        thread->search.priority = 0;
        rtk_crowd_weigh_again(thread);
    }
}

rtk_thread *rtk_pos_rank(const rtk_decision *decision, bool self_can_stay) {
    rtk_thread *self = decision->self;
    self->search.pending = decision->point.address;
    self->search.priority = 0;
    rtk_thread *next = rtk_chance_highest(decision, self_can_stay);
    if (!next || !next->search.pending) return next;
    if (self->search.pending == next->search.pending) self->search.priority = 0;
    if (rtk_is_crowded()) {
        draw_some_again(next->search.pending);
        return next;
    }
    RTK_EACH (thread, RTK_THREAD_READY)
        if (thread->search.pending == next->search.pending) thread->search.priority = 0;
    return next;
}

static rtk_thread *pick(const rtk_decision *decision) {
    return rtk_chance_pick(decision, rtk_pos_rank);
}

const rtk_strategy rtk_strategy_pos = {.begin = rtk_chance_begin, .pick = pick, RTK_BY_CHANCE};
