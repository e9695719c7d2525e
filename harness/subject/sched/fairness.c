// fairness.c: tracks how long each thread has been passed over, and how many of its turns in a row
// were fruitless, which means that they changed nothing. From those it says when a thread must go
// next.
#include "subject/sched/fairness.h"

#include "common/base/hash.h"
#include "common/base/random.h"
#include "subject/base/assert.h"
#include "subject/run/effects.h"
#include "subject/run/site.h"
#include "subject/run/thread_table.h"
#include "subject/sched/queues.h"

enum {
    // In the units of --max-steps. A turn of the canonical schedule is about 150.
    LARGEST_ALLOWANCE = 1 << 15,
    HALVINGS = 7,
    SMALLEST_ALLOWANCE = LARGEST_ALLOWANCE >> HALVINGS,
    FAVOURED_TURN = 1024,
    // A strategy may hold a thread on purpose, for an eighth of the run's limit.
    HOLDS_IN_A_LIMIT = 8,
    // An idle worker's turns are fruitless too, so goldens must not feel the first few hundred.
    FRUITLESS_TURNS = 256,
    TURNS_BETWEEN_EARLY_ONES = 4,
    LONGEST_DELAY = 128, // In points: longer than a turn, so that it can fall anywhere in one.
    // A search's run has overrun once its points exceed this many times a usual run's steps.
    OVERRUN_TIMES = 4,
    OVERRUN_MARGIN = 20000,
    UNKNOWN_OVERRUN = 4000000, // For a strategy that hasn't learnt how long a run takes.
    SHORTEST_RUN = 2048,
    LOTS_IN_A_ROUND = 16,
    PLACES_FOR_EACH_STOP = 4,
};

uint64_t rtk_fairness_due;

static struct {
    uint64_t limit;       // Of the cost.
    uint64_t most_points; // 0: only the limit says when the run has overrun.
    rtk_work overrun_from;
    rtk_thread *favoured;          // A thread that was starving, and now has the turn.
    uint64_t favoured_until, turn; // `turn` is the length of the next favoured turn.
    uint64_t lots;                 // How many have been drawn.
    uint64_t changes_seen;         // As the running thread's turn began.
    bool has_changed;  // Whether that turn had changed anything, at rtk_fairness_note_stop.
    uint32_t halvings; // That every thread's allowance starts with.
    // Every ready thread up to this one is held, and counts as passed over. It may since have gone.
    rtk_thread *last_held;
    uint64_t last_held_ticket;
    uint32_t early_count; // Of the threads whose `goes_early` is set.
} fairness;

void rtk_fairness_renew(rtk_work work, uint64_t limit) {
    fairness.limit = limit;
    fairness.overrun_from = (rtk_work){work.cost + limit / 2, work.points + fairness.most_points};
    rtk_fairness_due = 0;
}

void rtk_fairness_put_off_overrun(uint64_t cost) {
    fairness.overrun_from.cost += cost;
}

void rtk_fairness_expect(uint64_t steps) {
    fairness.most_points = steps ? steps * OVERRUN_TIMES + OVERRUN_MARGIN : UNKNOWN_OVERRUN;
    fairness.overrun_from.points += fairness.most_points;
    if (steps < SHORTEST_RUN) steps = steps ? SHORTEST_RUN : LARGEST_ALLOWANCE;
    while ((uint64_t)LARGEST_ALLOWANCE >> (fairness.halvings + 1) >= steps) fairness.halvings++;
}

// The cost at which a thread that has been passed over is starving.
static uint64_t deadline_of(const rtk_thread *thread) {
    uint64_t allowance = LARGEST_ALLOWANCE >> fairness.halvings;
    // To wait while each other thread has a turn isn't to starve, however many there are.
    uint64_t one_round = (uint64_t)rtk_live_threads * SMALLEST_ALLOWANCE;
    if (allowance < one_round) allowance = one_round;
    allowance >>= thread->sched.share.times_starved;
    if (allowance < SMALLEST_ALLOWANCE) allowance = SMALLEST_ALLOWANCE;
    if (thread->sched.held_until && allowance < fairness.limit / HOLDS_IN_A_LIMIT)
        allowance = fairness.limit / HOLDS_IN_A_LIMIT;
    return thread->sched.share.passed_over_at + allowance;
}

static void look_again_by(uint64_t cost) {
    if (cost < rtk_fairness_due) rtk_fairness_due = cost;
}

static rtk_thread *passed_over_too_long(uint64_t cost) {
    RTK_EACH (thread, RTK_THREAD_READY) {
        if (!thread->sched.share.passed_over_at) continue;
        if (deadline_of(thread) <= cost) return thread;
        look_again_by(deadline_of(thread));
    }
    return NULL;
}

// In points. Every other early turn has no delay, so that the thread runs before its waker can
// retake the lock. The rest have a pseudo-random delay.
static uint64_t delay_of(const rtk_thread *thread) {
    uint32_t round = thread->sched.share.fruitless_turns / TURNS_BETWEEN_EARLY_ONES;
    return round % 2 ? rtk_hash_mix(round) % LONGEST_DELAY : 0;
}

static rtk_thread *due_early(uint64_t points) {
    RTK_EACH (thread, RTK_THREAD_READY) {
        if (!thread->sched.share.goes_early || thread->sched.held_until) continue;
        if (!thread->sched.share.early_at) thread->sched.share.early_at = points + delay_of(thread);
        if (thread->sched.share.early_at <= points) return thread;
    }
    return NULL;
}

static void favour(rtk_thread *thread, uint64_t cost) {
    thread->sched.held_until = 0;
    fairness.favoured = thread;
    fairness.favoured_until = cost + fairness.turn;
}

static bool has_overrun(rtk_work work) {
    look_again_by(fairness.overrun_from.cost);
    if (work.cost >= fairness.overrun_from.cost) return true;
    if (!fairness.most_points) return false;
    if (work.points >= fairness.overrun_from.points) return true;
    look_again_by(work.cost + fairness.overrun_from.points - work.points);
    return false;
}

// In every other round of lots, turns end only at a few code addresses, the same for all threads.
// That lines the threads up, so that for example all readers are outside a lock at once and a
// writer gets in.
static bool stops_at_places(void) {
    return fairness.lots / LOTS_IN_A_ROUND % 2;
}

static bool goes_past(const rtk_decision *decision) {
    uint64_t place =
        rtk_hash_pair(rtk_stable_pc(decision->point.pc), fairness.lots / LOTS_IN_A_ROUND);
    return decision->can_stay && (!stops_at_places() || place % PLACES_FOR_EACH_STOP);
}

// Picks at random among the threads that can run or may wake, for a turn of up to about a thousand
// steps.
static rtk_thread *draw_lots(const rtk_decision *decision, rtk_work work) {
    rtk_random random = {rtk_hash_mix(work.points)};
    fairness.lots++;
    fairness.turn = 1 + rtk_random_below(&random, (uint64_t)2 << rtk_random_below(&random, 10));
    if (stops_at_places()) fairness.turn = FAVOURED_TURN;
    rtk_thread *chosen = decision->canonical;
    uint64_t seen = 1, latest_ns = rtk_latest_wake_ns(decision->self->state == RTK_THREAD_RUNNING);
    RTK_EACH (thread, RTK_THREAD_READY)
        if (thread != decision->canonical && rtk_random_below(&random, ++seen) == 0)
            chosen = thread;
    RTK_EACH (thread, RTK_THREAD_WAITING)
        if (thread->sched.wait.deadline_ns <= latest_ns && rtk_random_below(&random, ++seen) == 0)
            chosen = thread;
    return chosen;
}

static rtk_thread *find_starving(const rtk_decision *decision, rtk_work work) {
    rtk_thread *starving = passed_over_too_long(work.cost), *canonical = decision->canonical;
    if (starving) return starving;
    // A sleeper can starve only once the canonical schedule would wake it.
    if (rtk_thread_sleeps(canonical) && canonical->sched.share.passed_over_at) {
        if (deadline_of(canonical) <= work.cost) return canonical;
        look_again_by(deadline_of(canonical));
    }
    // A build decides where the plain accesses are, and a golden must not depend on that.
    bool is_point = decision->point.kind > RTK_POINT_UNLOCK;
    return fairness.early_count && is_point ? due_early(work.points) : NULL;
}

rtk_thread *rtk_fairness_demand(const rtk_decision *decision, rtk_work work) {
    rtk_fairness_due = fairness.early_count ? 0 : RTK_NEVER;
    bool overruns = has_overrun(work);
    bool keeps_turn = fairness.favoured == decision->self && work.cost < fairness.favoured_until &&
                      (overruns ? goes_past(decision) : !decision->turn_is_over);
    if (!keeps_turn) fairness.favoured = NULL;
    fairness.turn = FAVOURED_TURN;
    rtk_thread *starving = keeps_turn ? decision->self
                           : overruns ? draw_lots(decision, work)
                                      : find_starving(decision, work);
    if (starving == decision->self && !keeps_turn) favour(starving, work.cost);
    if (starving || overruns) rtk_fairness_due = 0;
    return starving;
}

static void set_goes_early(rtk_thread *thread, bool goes_early) {
    RTK_ASSERT(fairness.early_count > 0 || !thread->sched.share.goes_early);
    fairness.early_count += goes_early - thread->sched.share.goes_early;
    thread->sched.share.goes_early = goes_early;
    thread->sched.share.early_at = 0;
    if (goes_early) rtk_fairness_due = 0;
}

void rtk_fairness_note_stop(rtk_thread *self) {
    // A thread that last woke by its timeout is polling, and isn't losing a contest for a lock. So
    // its turn doesn't count as fruitless.
    fairness.has_changed = rtk_effects.changes != fairness.changes_seen || self->sched.timed_out;
}

static void note_departure(rtk_thread *self, const rtk_decision *decision) {
    bool has_stopped = decision->point.kind == RTK_POINT_STOP;
    if (has_stopped ? fairness.has_changed : rtk_effects.changes != fairness.changes_seen) {
        self->sched.share.fruitless_turns = 0;
    } else if (decision->turn_is_over && self->life.alive) {
        uint32_t turns = ++self->sched.share.fruitless_turns;
        if (turns >= FRUITLESS_TURNS && turns % TURNS_BETWEEN_EARLY_ONES == 0)
            set_goes_early(self, true);
    }
    fairness.changes_seen = rtk_effects.changes;
}

static void pass_over(rtk_thread *thread, uint64_t cost) {
    if (!thread->sched.share.passed_over_at) thread->sched.share.passed_over_at = cost + 1;
    look_again_by(deadline_of(thread));
}

// The canonical schedule takes the ready threads in order, so only the first counts as passed over.
// Held threads count too, but don't shield the thread behind them.
static void note_passed_over(const rtk_decision *decision, const rtk_thread *next, uint64_t cost) {
    if (rtk_thread_sleeps(decision->canonical)) pass_over(decision->canonical, cost);
    rtk_thread *thread = rtk_queue_first(RTK_THREAD_READY), *last = fairness.last_held;
    if (last && last->sched.is_held_back && last->sched.ticket == fairness.last_held_ticket) {
        if (next->state == RTK_THREAD_READY && next->sched.ticket <= last->sched.ticket) return;
        thread = last->sched.next;
    }
    for (; thread && thread != next; thread = thread->sched.next) {
        pass_over(thread, cost);
        if (!thread->sched.held_until) return;
        fairness.last_held = thread;
        fairness.last_held_ticket = thread->sched.ticket;
    }
}

void rtk_fairness_note(const rtk_decision *decision, rtk_thread *next, rtk_work work) {
    note_departure(decision->self, decision);
    if (next != decision->canonical && next != decision->starving)
        note_passed_over(decision, next, work.cost);
    if (next == decision->starving && next != decision->self) {
        if (next->sched.share.passed_over_at && next->sched.share.times_starved < HALVINGS)
            next->sched.share.times_starved++;
        favour(next, work.cost + RTK_COST_OF_A_SWITCH);
    }
    next->sched.share.passed_over_at = 0;
    if (next->sched.share.goes_early) set_goes_early(next, false);
}
