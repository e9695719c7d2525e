// trap.c: follows a trap's rule. It preempts a thread only to hold it.
#include "subject/search/shrink/trap.h"

#include "subject/run/elapsed.h"
#include "subject/sched/queues.h"
#include "subject/sched/threads.h"
#include "subject/search/sites.h"

static struct {
    rtk_trap *rule;
    uint64_t turns; // A thread's `held_until` counts these.
    uint64_t last_step;
} trap;

static bool is_caught(const rtk_decision *decision) {
    rtk_trap *rule = trap.rule;
    uint32_t place = rtk_sites_place(decision);
    if (!decision->can_stay || (place != rule->places[0] && place != rule->places[1])) return false;
    uint64_t visit = rule->visits++;
    for (uint32_t i = 0; i < rule->single_count; i++)
        if (rule->singles[i] == visit) return true;
    return visit >= rule->from;
}

static rtk_thread *first_unheld(void) {
    RTK_EACH (thread, RTK_THREAD_READY)
        if (!thread->sched.held_until) return thread;
    return NULL;
}

// Who can go on while a thread is held since `since_ns`, or NULL.
static rtk_thread *stand_in(const rtk_decision *decision, uint64_t since_ns) {
    rtk_thread *self = decision->self;
    rtk_thread *next = decision->canonical->sched.held_until ? first_unheld() : decision->canonical;
    if (next) return next;
    if (decision->can_stay && !self->sched.held_until) return self;
    next = rtk_first_sleeper();
    bool is_due =
        next && next->sched.wait.deadline_ns - since_ns <= trap.rule->hold_ns &&
        next->sched.wait.deadline_ns <= rtk_latest_wake_ns(self->state == RTK_THREAD_RUNNING);
    return is_due ? next : NULL;
}

static rtk_thread *pick(const rtk_decision *decision) {
    rtk_thread *self = decision->self;
    bool has_found = rtk_run.search->found;
    trap.turns += decision->turn_is_over;
    if (!has_found && is_caught(decision))
        self->sched.held_until = trap.turns + trap.rule->hold_rounds * rtk_threads_live();
    if (!has_found &&
        (rtk_elapsed.steps > trap.last_step || trap.rule->visits > trap.rule->most_visits))
        rtk_run_end(RTK_ENDED_NORMALLY, RTK_OK);
    if (decision->canonical == self && !self->sched.held_until) return self;
    rtk_thread *longest = rtk_first_held();
    if (!longest && !self->sched.held_until) return decision->canonical;

    uint64_t since_ns = longest ? longest->sched.ready_since_ns : rtk_elapsed.now_ns;
    if (!longest) longest = self;
    bool is_over = has_found || trap.turns >= longest->sched.held_until;
    rtk_thread *next = is_over ? NULL : stand_in(decision, since_ns);
    if (next) return next;
    longest->sched.held_until = 0;
    return longest;
}

static uint64_t next_stop(const rtk_thread *thread) {
    const uint32_t *places = trap.rule->places;
    bool at_access = rtk_sites_is_access(places[0]) || rtk_sites_is_access(places[1]);
    return at_access ? rtk_sites_next_stop(thread) : RTK_NEVER;
}

const rtk_strategy *rtk_trap_set(rtk_trap *rule) {
    static const rtk_strategy strategy = {.pick = pick, .next_stop = next_stop};
    trap.rule = rule;
    trap.last_step = rtk_elapsed.steps + rule->most_steps;
    rule->visits = 0;
    rtk_stops.at_accesses = rtk_stops.at_unlocks = true;
    return &strategy;
}
