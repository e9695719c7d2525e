// chance.c: what the random strategies have in common: when sleepers wake early, what calls do, and
// threads' priorities.
#include "subject/run/elapsed.h"
#include "subject/sched/fairness.h"
#include "subject/sched/queues.h"
#include "subject/sched/threads.h"
#include "subject/search/sites.h"
#include "subject/search/strategies/crowd.h"
#include "subject/search/strategies/strategies.h"
#include "subject/search/warm_up.h"

static struct {
    uint64_t switches_between_wakes;
    // The step after which no sleeper wakes early. Each early wake-up can add a frame, and most
    // runs should stay short.
    uint64_t last_early_wake;
    uint64_t spawns_between_failures;
    uint64_t steps_before_interrupt; // On average, for the latest that was put off.
    bool wakes_spuriously;
} parameters;

void rtk_chance_begin(void) {
    static const uint64_t switches[] = {2, 8, 64};
    parameters.switches_between_wakes = switches[rtk_below(sizeof switches / sizeof *switches)];
    bool is_long = !rtk_learned->canonical_steps || rtk_below(32) == 0;
    parameters.last_early_wake = is_long ? RTK_NEVER : rtk_learned->canonical_steps * 5 / 4 + 2000;
    parameters.wakes_spuriously = rtk_below(4) == 0;
    parameters.spawns_between_failures = switches[rtk_run.number % 3];
    rtk_fairness_expect(rtk_learned->canonical_steps);
    rtk_stops.at_accesses = rtk_looks_past_races();
    rtk_stops.at_unlocks = rtk_learned->tries_locks || rtk_below(16) == 0;
    rtk_weak_chance_begin();
}

rtk_thread *rtk_chance_sleeper(const rtk_decision *decision) {
    if (!rtk_may_have_sleeper() || rtk_elapsed.steps > parameters.last_early_wake) return NULL;
    uint64_t latest_ns = rtk_latest_wake_ns(decision->self->state == RTK_THREAD_RUNNING), seen = 0;
    rtk_thread *chosen = NULL;
    RTK_EACH (thread, RTK_THREAD_WAITING)
        if (thread->sched.wait.deadline_ns <= latest_ns && rtk_below(++seen) == 0) chosen = thread;
    return chosen;
}

static uint64_t priority_of(rtk_thread *thread) {
    if (!thread->search.priority) thread->search.priority = rtk_random_priority();
    return thread->search.priority;
}

rtk_thread *rtk_chance_highest(const rtk_decision *decision, bool self_can_stay) {
    rtk_thread *best = self_can_stay ? decision->self : NULL;
    uint64_t highest = best ? priority_of(best) : 0;
    if (rtk_is_crowded()) {
        rtk_thread *other = rtk_crowd_heaviest(priority_of);
        return other && other->search.priority > highest ? other : best;
    }
    RTK_EACH (thread, RTK_THREAD_READY) {
        if (thread->sched.held_until || priority_of(thread) <= highest) continue;
        best = thread;
        highest = thread->search.priority;
    }
    return best;
}

rtk_thread *rtk_chance_runner(const rtk_decision *decision, rtk_ranker *rank) {
    rtk_thread *self = decision->self;
    bool can_stay = decision->can_stay && !self->sched.held_until;
    if (decision->turn_is_over && self->state == RTK_THREAD_RUNNING) {
        // The scheduler wakes a sleeper beside a runner only when it has waited far too long.
        if (rtk_thread_sleeps(decision->canonical)) return decision->canonical;
        // A fresh priority now and then lets each thread in turn get far ahead.
        if (!decision->can_stay || rtk_below(4) == 0) self->search.priority = 0;
    }
    rtk_thread *best = rank(decision, can_stay);
    if (!best || !rtk_may_have_sleeper()) return best;
    bool is_a_break = best != self || decision->turn_is_over;
    if (rtk_below(parameters.switches_between_wakes * (is_a_break ? 1 : 8)) != 0) return best;
    rtk_thread *sleeper = rtk_chance_sleeper(decision);
    return sleeper ? sleeper : best;
}

rtk_thread *rtk_chance_pick(const rtk_decision *decision, rtk_ranker *rank) {
    if (rtk_threads_live() == 1 || !rtk_sites_matter(decision)) return decision->canonical;
    rtk_thread *next = rtk_chance_runner(decision, rank);
    if (!next && rtk_below(parameters.switches_between_wakes) == 0)
        next = rtk_chance_sleeper(decision);
    return next ? next : decision->canonical;
}

uint64_t rtk_chance_outcome(rtk_thread *self, uint64_t count) {
    (void)self;
    return rtk_below(count);
}

enum { LOOP_DISCOUNT = 32 };

// Most windows lie a few accesses after a lock or a call, and a few lie far on.
static bool puts_off_interrupt(void) {
    parameters.steps_before_interrupt = (uint64_t)2 << rtk_below(rtk_below(4) ? 3 : 8);
    return rtk_below(2);
}

bool rtk_chance_rare_outcome(rtk_thread *self, rtk_rare_outcome which) {
    (void)self;
    if (which == RTK_RARE_SPURIOUS_WAKE) return parameters.wakes_spuriously && rtk_below(3) == 0;
    if (which == RTK_RARE_FAILED_SPAWN) return rtk_below(parameters.spawns_between_failures) == 0;
    if (which == RTK_RARE_FREES_HELD) return rtk_below(8) == 0;
    if (which == RTK_RARE_LATE_INTERRUPT) return puts_off_interrupt();
    if (which == RTK_RARE_INTERRUPT_NOW) return rtk_below(parameters.steps_before_interrupt) == 0;
    // Or a loop would take nearly every interrupt that is meant for the code after it.
    if (which == RTK_RARE_INTERRUPT_IN_LOOP)
        return rtk_below(parameters.steps_before_interrupt * LOOP_DISCOUNT) == 0;
    // Once a block is reused, a use after free shows only by its consequences. So the first runs
    // never reuse one.
    return rtk_run.number > RTK_RUNS_BEFORE_REUSE && rtk_below(8) == 0;
}
