// fairness.c: keeps each thread's waits and fruitless turns, and says when one must go next.
#include "subject/control/fairness.h"

#include "common/base/hash.h"
#include "subject/control/queues.h"

enum {
    // In the units of --max-steps. A turn of the canonical schedule is about 150.
    FIRST_ALLOWANCE = 1 << 15,
    HALVINGS = 5,
    FAVOURED_TURN = FIRST_ALLOWANCE >> HALVINGS,
    // A strategy holds a thread on purpose, and may do so for this part of the run's limit.
    HOLDS_IN_A_LIMIT = 8,
    // An idle worker's turns are fruitless too, so goldens must not feel the first few hundred.
    FRUITLESS_TURNS = 256,
    TURNS_BETWEEN_EARLY_ONES = 4,
    LONGEST_DELAY = 128, // In points: longer than a turn, so that it can fall anywhere in one.
    POINTS_BETWEEN_IRREGULAR_ENDS = 256,
};

uint64_t rtk_fairness_due;

static struct {
    uint64_t limit, irregular_from; // Costs.
    rtk_thread *favoured;           // It was starving, and now has the turn.
    uint64_t favoured_until;
    uint64_t changes_seen; // As the running thread's turn began.
    bool has_changed;      // That thread has made headway, as far as it has been noted.
    uint32_t early_count;  // Of the threads whose `goes_early` is set.
} fairness;

void rtk_fairness_renew(rtk_work work, uint64_t limit) {
    fairness.limit = limit;
    fairness.irregular_from = work.cost + limit / 2;
    rtk_fairness_due = 0;
}

// The cost at which a thread that has been passed over is starving.
static uint64_t deadline_of(const rtk_thread *thread) {
    uint64_t allowance = FIRST_ALLOWANCE >> thread->share.times_starved;
    if (thread->held_until && allowance < fairness.limit / HOLDS_IN_A_LIMIT)
        allowance = fairness.limit / HOLDS_IN_A_LIMIT;
    return thread->share.passed_over_at + allowance;
}

static void look_again_by(uint64_t cost) {
    if (cost < rtk_fairness_due) rtk_fairness_due = cost;
}

static rtk_thread *passed_over_too_long(rtk_thread_state state, uint64_t cost) {
    RTK_EACH (thread, state) {
        if (!thread->share.passed_over_at) continue;
        if (deadline_of(thread) <= cost) return thread;
        look_again_by(deadline_of(thread));
    }
    return NULL;
}

// Every other time it goes as soon as it is ready, before its waker can take back what it released.
static uint64_t delay_of(const rtk_thread *thread) {
    uint32_t round = thread->share.fruitless_turns / TURNS_BETWEEN_EARLY_ONES;
    return round % 2 ? rtk_hash_mix(round) % LONGEST_DELAY : 0;
}

static rtk_thread *due_early(uint64_t points) {
    RTK_EACH (thread, RTK_THREAD_READY) {
        if (!thread->share.goes_early || thread->held_until) continue;
        if (!thread->share.early_at) thread->share.early_at = points + delay_of(thread);
        if (thread->share.early_at <= points) return thread;
    }
    return NULL;
}

// A build decides where the plain accesses are, and a golden must not depend on that.
static rtk_thread *out_of_rhythm(const rtk_decision *decision, rtk_work work) {
    if (decision->point.kind <= RTK_POINT_UNLOCK) return NULL;
    rtk_thread *early = fairness.early_count ? due_early(work.points) : NULL;
    if (early || work.cost < fairness.irregular_from) return early;
    bool ends_turn = rtk_hash_mix(work.points) % POINTS_BETWEEN_IRREGULAR_ENDS == 0;
    return ends_turn ? rtk_queue_first(RTK_THREAD_READY) : NULL;
}

rtk_thread *rtk_fairness_demand(const rtk_decision *decision, rtk_work work) {
    if (fairness.favoured == decision->self && !decision->turn_is_over &&
        work.cost < fairness.favoured_until)
        return decision->self;
    fairness.favoured = NULL;
    rtk_fairness_due = fairness.early_count ? 0 : fairness.irregular_from;
    rtk_thread *starving = passed_over_too_long(RTK_THREAD_READY, work.cost);
    // Time is overdue to pass for a sleeper only when the canonical schedule says so.
    rtk_thread *sleeper = rtk_thread_sleeps(decision->canonical) ? decision->canonical : NULL;
    if (!starving && sleeper && sleeper->share.passed_over_at && deadline_of(sleeper) <= work.cost)
        starving = sleeper;
    if (!starving) starving = out_of_rhythm(decision, work);
    if (starving) rtk_fairness_due = 0;
    return starving;
}

static void set_goes_early(rtk_thread *thread, bool goes_early) {
    fairness.early_count += goes_early - thread->share.goes_early;
    thread->share.goes_early = goes_early;
    thread->share.early_at = 0;
    if (goes_early) rtk_fairness_due = 0;
}

void rtk_fairness_note_stop(rtk_thread *self) {
    // A thread that only polls between sleeps is waiting for nothing that another keeps taking.
    fairness.has_changed = rtk_run.changes != fairness.changes_seen || self->timed_out;
}

static void note_departure(rtk_thread *self, const rtk_decision *decision) {
    bool has_stopped = decision->point.kind == RTK_POINT_STOP;
    if (has_stopped ? fairness.has_changed : rtk_run.changes != fairness.changes_seen) {
        self->share.fruitless_turns = 0;
    } else if (decision->turn_is_over && self->alive) {
        uint32_t turns = ++self->share.fruitless_turns;
        if (turns >= FRUITLESS_TURNS && turns % TURNS_BETWEEN_EARLY_ONES == 0)
            set_goes_early(self, true);
    }
    fairness.changes_seen = rtk_run.changes;
}

static void pass_over(rtk_thread *thread, uint64_t cost) {
    if (!thread->share.passed_over_at) thread->share.passed_over_at = cost + 1;
    look_again_by(deadline_of(thread));
}

// The canonical schedule takes the ready threads in order, so only the first can be wronged.
static void note_passed_over(const rtk_decision *decision, const rtk_thread *next, uint64_t cost) {
    if (rtk_thread_sleeps(decision->canonical)) pass_over(decision->canonical, cost);
    RTK_EACH (thread, RTK_THREAD_READY) {
        if (thread == next) return;
        pass_over(thread, cost);
        if (!thread->held_until) return;
    }
}

void rtk_fairness_note(const rtk_decision *decision, rtk_thread *next, rtk_work work) {
    note_departure(decision->self, decision);
    if (next != decision->canonical && next != decision->starving)
        note_passed_over(decision, next, work.cost);
    if (next == decision->starving) {
        if (next->share.passed_over_at && next->share.times_starved < HALVINGS)
            next->share.times_starved++;
        next->held_until = 0;
        fairness.favoured = next;
        fairness.favoured_until = work.cost + FAVOURED_TURN;
    }
    next->share.passed_over_at = 0;
    if (next->share.goes_early) set_goes_early(next, false);
}
