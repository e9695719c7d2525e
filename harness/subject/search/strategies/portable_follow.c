// portable_follow.c: makes the portable choices that the host gives, and the usual picks between
// them.
//
// If the run can't follow them, a data race is the likeliest cause, and its second access may be
// yet to come. So the run goes on by the canonical schedule, and is inconclusive only if it finds
// nothing.
#include "subject/base/format.h"
#include "subject/run/elapsed.h"
#include "subject/sched/queues.h"
#include "subject/sched/threads.h"
#include "subject/sched/ticks.h"
#include "subject/search/strategies/portable.h"

enum {
    MOST_FREE_ATOMICS = 4096,
    // More than a thread of a live game can make in a turn, while another is ready.
    MOST_SYNCS_IN_A_TURN = 20000000,
    // A live turn has fewer ticks, so the thread has done all that it did then.
    TICKS_BEFORE_A_SWITCH = 32,
    // A loop that counts its tries can't be proved to spin. But it uses only a few addresses.
    SAMPLE_EVERY_STEPS = 2003,
    SAMPLES_OF_A_SPIN = 128,
    ADDRESSES_OF_A_SPIN = 8,
};

static struct {
    const rtk_choice *next, *end;
    bool is_lost;
    uint64_t syncs_in_turn, access_step; // The second is the latest at which `pick` was asked.
    uintptr_t access_pc;
    // Since the running thread's last point or call.
    struct {
        uint32_t ticks, samples, address_count;
        uintptr_t addresses[ADDRESSES_OF_A_SPIN];
    } stay;
} follow;

static void lose(const char *how) {
    RTK_APART static char doubt[RTK_MAX_MESSAGE];
    rtk_format(doubt, sizeof doubt,
               "the run departs from the light build's schedule in frame %u: %s", rtk_elapsed.frame,
               how);
    if (!rtk_run.doubt) rtk_run.doubt = doubt;
    follow.is_lost = true;
    follow.next = follow.end;
}

static const rtk_choice *next_of(const rtk_thread *thread) {
    return follow.next < follow.end && follow.next->thread == thread->id ? follow.next : NULL;
}

// Whether a tick broke into the thread before it left its present position.
static bool was_broken_into(const rtk_thread *self, bool leaves_calls_too) {
    const rtk_choice *choice = next_of(self);
    if (!choice || choice->kind != RTK_CHOICE_BETWEEN_SYNCS) return false;
    const rtk_position *position = rtk_position_of(self);
    if (choice->step != rtk_position_step(position))
        return choice->step < rtk_position_step(position);
    return leaves_calls_too || rtk_position_of_choice(choice).calls <= position->calls;
}

static bool can_run(rtk_thread *thread) {
    // When a poller looks again depends on plain writes, which only one of the builds sees.
    if (thread->state == RTK_THREAD_SPINNING ||
        (thread->state == RTK_THREAD_WAITING && thread->sched.wait.polls))
        rtk_queue_move(thread, RTK_THREAD_READY);
    return thread->state <= RTK_THREAD_READY || rtk_thread_sleeps(thread);
}

// Returns the thread that the next choice names, or `otherwise` if that can't run.
static rtk_thread *take(rtk_thread *otherwise) {
    rtk_thread *next = rtk_thread_with_id((uint32_t)follow.next++->value);
    follow.stay = (__typeof__(follow.stay)){0};
    if (follow.next == follow.end && rtk_run.request->last_step) {
        retake_stop(); // If the game was killed for hanging, this is where.
        rtk_scheduler_end();
    }
    if (next && can_run(next)) return next;
    lose("the thread that went on then can't run now");
    return otherwise;
}

static void before_call(rtk_thread *self, uintptr_t pc) {
    while (was_broken_into(self, false)) rtk_portable_switch(self, take(self), pc);
    follow.stay = (__typeof__(follow.stay)){0};
}

// Makes the switches that came before this point. This build may have had fewer syncs than the
// light one, so before a beat that includes all those since the last beat.
static void catch_up(rtk_thread *self, rtk_weight weight, uintptr_t pc) {
    for (const rtk_choice *choice; (choice = next_of(self));) {
        bool is_missed = weight == RTK_BEAT &&
                         rtk_position_of_choice(choice).beats <= rtk_position_of(self)->beats;
        if (!is_missed && !was_broken_into(self, true)) return;
        rtk_portable_switch(self, take(self), pc);
    }
}

static bool keeps_to_few_addresses(uintptr_t address) {
    uint32_t at = 0;
    while (at < follow.stay.address_count && follow.stay.addresses[at] != address) at++;
    if (at == ADDRESSES_OF_A_SPIN) at = follow.stay.address_count = follow.stay.samples = 0;
    follow.stay.addresses[at] = address;
    follow.stay.address_count += at == follow.stay.address_count;
    return ++follow.stay.samples >= SAMPLES_OF_A_SPIN;
}

static rtk_thread *pick_at_access(const rtk_decision *decision) {
    rtk_thread *self = decision->self;
    follow.access_step = self->steps;
    follow.access_pc = decision->point.pc;
    return was_broken_into(self, true) && keeps_to_few_addresses(decision->point.address)
               ? take(self)
               : self;
}

static bool is_parked_spin(const rtk_decision *decision) {
    const rtk_thread *self = decision->self;
    const rtk_wait *wait = &self->sched.wait;
    return decision->point.kind == RTK_POINT_STOP && self->state != RTK_THREAD_ENDED &&
           !wait->key && !wait->what && wait->deadline_ns == RTK_NEVER;
}

// The scheduler has ended the turn of a loop of plain accesses, where a light build has no point.
static rtk_thread *pick_in_loop(const rtk_decision *decision) {
    rtk_thread *self = decision->self;
    // A switch that came too early for this thread to see a flag needs one that wasn't recorded.
    if (!was_broken_into(self, true)) return is_parked_spin(decision) ? decision->canonical : self;
    can_run(self); // In the light build it stayed ready.
    return take(self);
}

static rtk_thread *pick_at_point(const rtk_decision *decision) {
    rtk_thread *self = decision->self;
    // A proof would park a thread that spins on an atomic, whose every load is counted.
    self->sched.spin_check.steps_left = 0;
    rtk_weight weight = rtk_portable_weigh(&decision->point);
    if (weight == RTK_UNCOUNTED) return self;
    if (self->state == RTK_THREAD_RUNNING) catch_up(self, weight, decision->point.pc);
    rtk_position_advance(self, weight);
    follow.stay = (__typeof__(follow.stay)){0};
    rtk_thread *usual = rtk_portable_usual(decision);
    const rtk_choice *choice = next_of(self);
    uint64_t step = rtk_position_step(rtk_position_of(self));
    if (choice && choice->step + (choice->kind == RTK_CHOICE_BETWEEN_SYNCS) <= step)
        return take(usual);
    follow.syncs_in_turn = usual == self && weight == RTK_SYNC ? follow.syncs_in_turn + 1 : 0;
    if (!choice && rtk_queue_first(RTK_THREAD_READY) && follow.syncs_in_turn > MOST_SYNCS_IN_A_TURN)
        lose("a thread spins where it didn't then");
    return usual;
}

// How many atomics the thread can make before the one at which its next choice must be looked at.
static uint32_t atomics_before_choice(const rtk_thread *thread) {
    const rtk_choice *choice = next_of(thread);
    if (!choice) return follow.is_lost ? 0 : MOST_FREE_ATOMICS;
    uint64_t step =
        rtk_position_step(rtk_position_of(thread)) + (choice->kind == RTK_CHOICE_AT_SYNC);
    uint64_t left = choice->step > step ? choice->step - step : 0;
    return left < MOST_FREE_ATOMICS ? (uint32_t)left : MOST_FREE_ATOMICS;
}

static rtk_thread *pick(const rtk_decision *decision) {
    rtk_thread *self = decision->self, *next = rtk_portable_forced();
    const rtk_point *point = &decision->point;
    rtk_ticks_follow(self);
    bool is_in_loop = is_parked_spin(decision) ||
                      (point->kind == RTK_POINT_YIELD && point->pc == follow.access_pc &&
                       self->steps == follow.access_step + 1);
    if (!next)
        next = follow.is_lost                    ? rtk_fair_choice(decision)
               : point->kind == RTK_POINT_ACCESS ? pick_at_access(decision)
               : is_in_loop                      ? pick_in_loop(decision)
                                                 : pick_at_point(decision);
    if (next != self) follow.syncs_in_turn = 0;
    if (rtk_light.is_light) rtk_portable_grant(next, atomics_before_choice(next));
    return next;
}

static uint64_t next_stop(const rtk_thread *thread) {
    const rtk_choice *choice = next_of(thread);
    bool awaits_spin = choice && choice->kind == RTK_CHOICE_BETWEEN_SYNCS;
    return awaits_spin ? thread->steps + SAMPLE_EVERY_STEPS + follow.stay.samples % 7 : RTK_NEVER;
}

static bool on_tick(const rtk_look *look) {
    rtk_thread *self = look->self, *next = self;
    follow.stay.ticks += look->ticks;
    bool is_due = was_broken_into(self, true);
    bool has_stayed = look->is_spinning || follow.stay.ticks >= TICKS_BEFORE_A_SWITCH;
    if (is_due && has_stayed) {
        next = take(self);
    } else if (follow.is_lost) {
        rtk_thread *ready = rtk_queue_first(RTK_THREAD_READY);
        if (ready) next = ready;
    }
    rtk_portable_switch(self, next, look->pc);
    return is_due && !has_stayed;
}

static void begin(void) {
    size_t count;
    const rtk_choice *given = rtk_portable_given(&count);
    follow.next = given + 1;
    follow.end = given + count;
    // These are the run's choices whether it can follow them or not, since only they repeat it.
    for (size_t i = 0; i < count; i++) rtk_run_log_whole_choice(given[i]);
    rtk_light.is_portable = rtk_stops.at_accesses = rtk_stops.at_unlocks = true;
    rtk_portable_before_call = before_call;
    if (rtk_light.is_light) rtk_ticks_listen(on_tick);
}

static void end(void) {
    bool is_cut = rtk_run.request->frames && rtk_elapsed.frame >= rtk_run.request->frames;
    if (follow.next == follow.end || is_cut || rtk_run.has_finding) return;
    lose("it ended with switches still to make");
    rtk_run_meet_limit(0, "%s", rtk_run.doubt);
}

const rtk_strategy rtk_strategy_portable_follow = {
    .begin = begin, .pick = pick, .next_stop = next_stop, .end = end, .hears_all = true};
