// walk.c: a uniform random walk (Zhao, Wolff, Mathur and Roychoudhury, 2025). A thread's odds
// follow the steps that it has left, which makes each interleaving about as likely as any other.
#include "subject/sched/queues.h"
#include "subject/sched/threads.h"
#include "subject/search/sites.h"
#include "subject/search/strategies/crowd.h"
#include "subject/search/strategies/strategies.h"
#include "subject/search/warm_up.h"

static uint32_t counted_threads = 1;

static uint64_t expected_of(uint32_t id) {
    return id < RTK_LEARNED_THREADS ? rtk_learned->decisions[id] : 0;
}

// Here a thread's `priority` counts the decisions that it has used up: its own, and those expected
// of the threads that it has started.
static uint64_t weight_of(rtk_thread *thread) {
    uint64_t expected = expected_of(thread->id);
    return expected > thread->search.priority ? expected - thread->search.priority : 1;
}

static rtk_thread *rank(const rtk_decision *decision, bool self_can_stay) {
    rtk_thread *self = decision->self;
    self->search.priority++;
    while (counted_threads < rtk_threads_started())
        self->search.priority += expected_of(counted_threads++);
    uint64_t total = self_can_stay ? weight_of(self) : 0;
    if (rtk_is_crowded()) {
        rtk_thread *other = rtk_crowd_draw(weight_of, total);
        return other || !self_can_stay ? other : self;
    }
    RTK_EACH (thread, RTK_THREAD_READY) total += weight_of(thread);
    uint64_t drawn = rtk_below(total);
    RTK_EACH (thread, RTK_THREAD_READY) {
        if (drawn < weight_of(thread)) return thread;
        drawn -= weight_of(thread);
    }
    return self_can_stay ? self : NULL;
}

static rtk_thread *pick(const rtk_decision *decision) {
    uint64_t done = decision->self->search.priority;
    rtk_thread *next = rtk_chance_pick(decision, rank);
    // rtk_chance_runner may have cleared the count at the end of a turn.
    if (decision->self->search.priority < done) decision->self->search.priority += done;
    return next;
}

const rtk_strategy rtk_strategy_walk = {.begin = rtk_chance_begin, .pick = pick, RTK_BY_CHANCE};
