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

enum { LONGEST_GRACE = 64 };

static struct {
    uint64_t switches_between_wakes;
    // The step after which no sleeper wakes early. Each early wake-up can add a frame, and most
    // runs should stay short.
    uint64_t last_early_wake;
    uint64_t spawns_between_failures;
    uint64_t steps_before_interrupt; // On average, for the latest that was put off.
    bool wakes_spuriously;
    // The thread that is about to end the process, and for how many more decisions it lets the
    // others go first. Otherwise few runs would get to see what threads do that nobody joins.
    const rtk_thread *leaver;
    uint64_t grace;
} parameters;

void rtk_chance_begin(void) {
    static const uint64_t switches[] = {2, 8, 64};
    parameters.switches_between_wakes = switches[rtk_below(sizeof switches / sizeof *switches)];
    bool is_long = !rtk_learned->canonical_steps || rtk_below(32) == 0;
    parameters.last_early_wake = is_long ? RTK_NEVER : rtk_learned->canonical_steps * 5 / 4 + 2000;
    parameters.wakes_spuriously = rtk_below(4) == 0;
    parameters.spawns_between_failures = switches[rtk_run.number % 3];
    parameters.grace = rtk_below(8) ? LONGEST_GRACE : 0;
    rtk_fairness_expect(rtk_learned->canonical_steps);
    rtk_stops.at_accesses = rtk_looks_past_races();
    rtk_stops.at_unlocks = rtk_learned->tries_locks || rtk_below(16) == 0;
    rtk_weak_chance_begin();
}

static uint32_t common_divisor(uint32_t a, uint32_t b) {
    return b ? common_divisor(b, a % b) : a;
}

uint32_t rtk_shuffled(uint64_t turn, uint32_t count) {
    rtk_random round = {rtk_hash_pair(rtk_run.request->seed, turn / count)};
    uint64_t start = rtk_random_below(&round, count);
    uint32_t stride = (uint32_t)rtk_random_below(&round, count) + 1;
    while (common_divisor(stride, count) != 1) stride++;
    return (uint32_t)((start + turn % count * stride) % count);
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

static rtk_thread *in_place_of_leaver(rtk_thread *leaver, const rtk_decision *decision,
                                      bool self_can_stay) {
    rtk_thread *chosen = self_can_stay && decision->self != leaver ? decision->self : leaver;
    uint64_t seen = chosen != leaver;
    RTK_EACH (thread, RTK_THREAD_READY)
        if (thread != leaver && !thread->sched.held_until && rtk_below(++seen) == 0)
            chosen = thread;
    parameters.grace--;
    return chosen == leaver && rtk_first_held() ? NULL : chosen;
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
    if (rtk_point_is_exit(&decision->point)) parameters.leaver = self;
    if (best && best == parameters.leaver && parameters.grace)
        best = in_place_of_leaver(best, decision, can_stay);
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

enum { LOOP_DISCOUNT = 32, RUNS_FOR_A_ONE_OFF = 8 };

// The outcome has one chance in so many just now. 0: none.
static uint64_t odds_of(rtk_rare_outcome which) {
    switch (which) {
    case RTK_RARE_SPURIOUS_WAKE: return parameters.wakes_spuriously ? 3 : 0;
    case RTK_RARE_FAILED_SPAWN: return parameters.spawns_between_failures;
    case RTK_RARE_LATE_INTERRUPT: return 2;
    case RTK_RARE_INTERRUPT_NOW: return parameters.steps_before_interrupt;
    // Or a loop would take nearly every interrupt that is meant for the code after it.
    case RTK_RARE_INTERRUPT_IN_LOOP: return parameters.steps_before_interrupt * LOOP_DISCOUNT;
    default: return RUNS_FOR_A_ONE_OFF;
    }
}

bool rtk_chance_rare_outcome(rtk_thread *self, rtk_rare_outcome which) {
    (void)self;
    if (rtk_rare_rules[which].comes_late && rtk_run.number <= RTK_RUNS_BEFORE_REUSE) return false;
    // Most windows lie a few accesses after a lock or a call, and a few lie far on.
    if (which == RTK_RARE_LATE_INTERRUPT)
        parameters.steps_before_interrupt = (uint64_t)2 << rtk_below(rtk_below(4) ? 3 : 8);
    uint64_t odds = odds_of(which);
    return odds && rtk_below(odds) == 0;
}
