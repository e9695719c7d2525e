// scheduler.c: works out what the canonical schedule would do at each step, asks the strategy, and
// logs the answer where the two differ. So those choices alone repeat the run.
#include "subject/sched/scheduler.h"

#include "subject/base/assert.h"
#include "subject/detect/desync/states.h"
#include "subject/detect/ownership/growth.h"
#include "subject/run/effects.h"
#include "subject/run/elapsed.h"
#include "subject/run/finding.h"
#include "subject/run/process.h"
#include "subject/run/rare_causes.h"
#include "subject/run/scene.h"
#include "subject/run/site.h"
#include "subject/run/user_fibers.h"
#include "subject/sched/backend.h"
#include "subject/sched/fairness.h"
#include "subject/sched/hidden_state.h"
#include "subject/sched/interrupts.h"
#include "subject/sched/limit.h"
#include "subject/sched/play_listener.h"
#include "subject/sched/queues.h"
#include "subject/sched/spins.h"
#include "subject/sched/stuck.h"
#include "subject/sched/threads.h"
#include "subject/sched/turns.h"

rtk_extra_stops rtk_stops;

enum {
    SYNCS_IN_A_TURN = 100,
    POINTS_IN_A_TURN = 100000, // Ends the turn of a loop that has no lock or atomic in it.
    ACCESSES_IN_A_BATCH = 4096,
    // A loop of plain accesses may be waiting for another thread, so its turn ends after this many
    // batches: the first if it only reads, the second if it writes. Both are large, since the count
    // of accesses depends on the build, and a golden must not.
    QUIET_BATCHES_IN_A_TURN = 1 << 10,
    BATCHES_IN_A_TURN = 1 << 16,
    ACCESSES_IN_A_POINT = 16, // Toward the limit of steps, and toward time.
    POINTS_A_YIELD_COSTS = 20,
    // The proof of a spin can't see a library's own state, so spinners get this many more tries
    // before they are called a livelock. If memory changes in the last few, they get as many again,
    // but each round is slow, so not without end.
    ROUNDS_BEFORE_LIVELOCK = 20000,
    WATCHED_ROUNDS = 1000,
    MOST_REPRIEVES = 50,
    // A busy thread may be waiting for a sleeper in a way that we can't see. So after this many
    // points with no sleeper woken, far more than any frame takes, each point counts as time.
    BUSY_POINTS = 2000000,
    BUSY_POINT_NS = 100,
    // Threads that only yield or read are most likely waiting. So once `idleness` reaches this, a
    // sleeper with a near deadline wakes, long before BUSY_POINTS.
    IDLENESS_FOR_A_NEAR_WAKE = 256,
    IDLENESS_OF_A_QUIET_TURN = 16,
};

const rtk_strategy *rtk_strategy_in_use;

static struct {
    uint64_t points, switches;
    uint64_t busy_points; // Since a sleeper last woke.
    uint64_t changes_spun_on, changes_polled_on;
    uint32_t idle_rounds;
    // As the watched rounds began: the thread that ended a round, and memory as it saw that.
    const rtk_thread *watcher;
    uint64_t hidden_print;
    uint64_t idleness; // Counts yields and turns that changed nothing. Any other turn clears it.
} scheduler;

static inline uint64_t cost_so_far(void) {
    return scheduler.points + (rtk_elapsed.steps - scheduler.points) / ACCESSES_IN_A_POINT +
           scheduler.switches * RTK_COST_OF_A_SWITCH;
}

static inline rtk_work work_so_far(void) {
    return (rtk_work){rtk_elapsed.cost, scheduler.points};
}

void rtk_scheduler_renew_limit(void) {
    rtk_elapsed.cost = cost_so_far();
    rtk_limit_count_from(work_so_far());
}

void rtk_scheduler_begin(const rtk_strategy *strategy) {
    RTK_ASSERT(strategy->pick);
    rtk_strategy_in_use = strategy;
    rtk_run_on_limit(rtk_stuck_show_threads);
    rtk_scheduler_renew_limit();
    if (strategy->begin) strategy->begin();
}

void rtk_scheduler_take_over(const rtk_strategy *strategy, rtk_thread *self) {
    rtk_strategy_in_use = strategy;
    // A replay counts from the start, so this run must too.
    rtk_limit_count_from((rtk_work){0});
    if (strategy->begin) strategy->begin();
    if (rtk_run.is_watched) self->stop_at = 0;
    if (rtk_run.accesses_are_steps) rtk_plan_next_stop(self);
}

void rtk_scheduler_end(void) {
    if (!rtk_process.has_hooks && rtk_run.request->last_step)
        rtk_run_give_up("the play was cut short before the game had taken a step");
    if (!rtk_process.has_hooks)
        rtk_run_give_up(
            "the program was linked by `retake cc`, but none of its code was compiled by it");
    if (rtk_process.outsider_ran)
        rtk_run_give_up(
            "the program's code ran on a thread that retake doesn't control, such as one "
            "that a library started by clone() or for a POSIX timer");
    if (rtk_elapsed.frame < rtk_run.request->from_frame)
        rtk_run_give_up("the run ended before frame %u, from which the search was to start",
                        rtk_run.request->from_frame);
    if (rtk_run.doubt && !rtk_run.has_finding) rtk_run_meet_limit(0, "%s", rtk_run.doubt);
    rtk_growth_require_ended(rtk_threads_list());
    rtk_current_play.program_ends();
    if (rtk_is_compared) rtk_states_end();
    if (rtk_strategy_in_use->end) rtk_strategy_in_use->end();
    rtk_run_end(RTK_ENDED_NORMALLY, RTK_OK);
}

static inline void count_steps(rtk_thread *self, uintptr_t pc) {
    uint64_t steps = self->steps - self->sched.counted_steps;
    self->sched.counted_steps = self->steps;
    rtk_elapsed.steps += steps;
    _Atomic uint64_t *shown = &rtk_run.stream->progress.steps;
    atomic_store_explicit(shown, atomic_load_explicit(shown, memory_order_relaxed) + steps,
                          memory_order_relaxed);
    rtk_elapsed.cost = cost_so_far();
    if (RTK_UNLIKELY(rtk_elapsed.cost > rtk_limit_due) && rtk_limit_is_passed())
        rtk_stuck_at_limit(self, pc);
}

static inline void show_step_counter(const rtk_thread *running) {
    atomic_store_explicit(&rtk_run.stream->progress.step_counter, (uintptr_t)&running->steps,
                          memory_order_relaxed);
}

static inline void plan_next_stop(rtk_thread *thread) {
    uint64_t stop = thread->sched.is_interrupted ? 0 : thread->sched.checkpoint;
    if (rtk_stops.at_accesses) {
        uint64_t wanted = rtk_strategy_in_use->next_stop(thread);
        if (wanted < stop) stop = wanted;
    }
    bool stops_always = thread->fiber.exit_trap || rtk_run.is_watched;
    *(RTK_UNLIKELY(stops_always) ? &thread->fiber.planned_stop : &thread->stop_at) = stop;
}

static inline __attribute__((always_inline)) void decide(rtk_decision *decision) {
    if (RTK_UNLIKELY(rtk_elapsed.cost >= rtk_fairness_due))
        decision->starving = rtk_fairness_demand(decision, work_so_far());
    rtk_thread *self = decision->self, *next = rtk_strategy_pick(rtk_strategy_in_use, decision);
    if (next != self || decision->turn_is_over) rtk_fairness_note(decision, next, work_so_far());
    if (next != decision->canonical) {
        RTK_ASSERT(next->state <= RTK_THREAD_READY || rtk_thread_sleeps(next));
        rtk_run_log_choice(
            self, rtk_decisive.is_next ? RTK_CHOICE_DECISIVE_SWITCH : RTK_CHOICE_SWITCH, next->id);
        rtk_decisive.is_next = false;
        rtk_elapsed.preemptions += decision->canonical == self && decision->can_stay;
    }
    if (next != self && self->state == RTK_THREAD_RUNNING) rtk_queue_move(self, RTK_THREAD_READY);
    if (next->state == RTK_THREAD_WAITING) {
        rtk_wake_sleeper(next, next != decision->canonical);
        scheduler.busy_points = scheduler.idleness = 0;
    }
    if (next->state != RTK_THREAD_RUNNING) {
        next->sched.syncs_in_a_row = next->sched.points_in_a_row = 0;
        rtk_queue_move(next, RTK_THREAD_RUNNING);
    }
    if (rtk_run.accesses_are_steps) plan_next_stop(next);
    if (next == self) return;
    show_step_counter(next);
    scheduler.switches++;
    self->sched.stopped_at = decision->point.pc;
    if (RTK_UNLIKELY(rtk_run.detailed)) {
        rtk_turns_note_switch(decision, next);
        return rtk_scene_park(self, next, rtk_backend_in_use->pass);
    }
    rtk_backend_in_use->pass(self, next);
}

static void ready_all_spinners(void) {
    for (rtk_thread *spinner; (spinner = rtk_queue_first(RTK_THREAD_SPINNING));)
        rtk_queue_move(spinner, RTK_THREAD_READY);
}

static void ready_spinners(void) {
    if (scheduler.changes_spun_on == rtk_effects.changes) return;
    scheduler.changes_spun_on = rtk_effects.changes;
    scheduler.idle_rounds = 0;
    ready_all_spinners();
}

static rtk_thread *overdue_sleeper(void) {
    bool is_busy = scheduler.busy_points > BUSY_POINTS,
         is_idle = scheduler.idleness >= IDLENESS_FOR_A_NEAR_WAKE;
    rtk_thread *sleeper = is_busy || is_idle ? rtk_first_sleeper() : NULL;
    if (!sleeper) return NULL;
    uint64_t left_ns = sleeper->sched.wait.deadline_ns - rtk_elapsed.now_ns;
    if (is_idle && left_ns <= RTK_DEFAULT_SLACK_NS) return sleeper;
    return is_busy && left_ns <= scheduler.busy_points * BUSY_POINT_NS ? sleeper : NULL;
}

void rtk_scheduler_start(const rtk_thread *first) {
    show_step_counter(first);
}

void rtk_plan_next_stop(rtk_thread *thread) {
    plan_next_stop(thread);
}

static void next_checkpoint(rtk_thread *self) {
    self->sched.checkpoint = self->steps + (rtk_spins_checking(self) ? 1 : ACCESSES_IN_A_BATCH);
}

static inline void begin_point(rtk_thread *self, uintptr_t pc) {
    self->steps++;
    scheduler.points++;
    self->sched.batches_in_a_row = 0;
    self->sched.checkpoint = self->steps + ACCESSES_IN_A_BATCH;
    count_steps(self, pc);
    ready_spinners();
}

static bool spin_if_proven(rtk_thread *self, uintptr_t pc) {
    if (!rtk_spins_checking(self) || !rtk_spins_proven(self, pc)) return false;
    rtk_spin(self, pc);
    rtk_spins_resume(self);
    return true;
}

static void end_turn(rtk_decision *decision) {
    rtk_thread *self = decision->self;
    bool yields = decision->point.kind == RTK_POINT_YIELD;
    self->sched.syncs_in_a_row = self->sched.points_in_a_row = 0;
    if (yields) scheduler.busy_points += POINTS_A_YIELD_COSTS;
    if (rtk_run.accesses_are_steps && self->call_depth > self->call_floor)
        rtk_spins_note_batch(self, decision->point.pc);
    if (yields || self->sched.spin_check.quiet_batches)
        scheduler.idleness += yields ? 1 : IDLENESS_OF_A_QUIET_TURN;
    else
        scheduler.idleness = 0;
    rtk_thread *other = overdue_sleeper();
    if (!other) other = rtk_queue_first(RTK_THREAD_READY);
    decision->turn_is_over = true;
    if (other) decision->canonical = other;
    if (other && yields) decision->can_stay = false;
}

static __attribute__((noinline, cold)) void interrupt_point(rtk_thread *self,
                                                            const rtk_point *point) {
    if (rtk_interrupts.watches_work) rtk_interrupts.at_work(self);
    if (!rtk_takes_interrupt(self) || !rtk_interrupts.at_step(self, true, point->pc)) return;
    // Another thread may come between the handler and the operation that it interrupted.
    if (point->kind == RTK_POINT_SYNC || point->kind == RTK_POINT_CALL) rtk_step(self, *point);
}

static inline void interrupt_between_points(rtk_thread *self, uintptr_t pc) {
    if (RTK_UNLIKELY(rtk_takes_interrupt(self))) rtk_interrupts.at_step(self, false, pc);
}

// A library may call the program back while a fiber keeps its turn, and that code may spin.
static void bound_kept_turn(rtk_thread *self) {
    enum { MOST_KEPT_POINTS = 1000 };
    rtk_user_fiber *fiber = self->fiber.current;
    if (!fiber || ++fiber->kept_points <= MOST_KEPT_POINTS) return;
    self->sched.keeps_turn -= fiber->keeps_turn;
    fiber->keeps_turn = 0;
}

void rtk_step_with(rtk_decision *decision) {
    rtk_thread *self = decision->self;
    const rtk_point *point = &decision->point;
    rtk_notice_stack(self);
    if (RTK_LIKELY(!self->sched.keeps_turn) && !spin_if_proven(self, point->pc)) {
        begin_point(self, point->pc);
        scheduler.busy_points++;
        if (RTK_UNLIKELY(point->kind >= RTK_POINT_TURN_END ||
                         self->sched.syncs_in_a_row >= SYNCS_IN_A_TURN ||
                         ++self->sched.points_in_a_row >= POINTS_IN_A_TURN))
            end_turn(decision);
        decide(decision);
        self->sched.syncs_in_a_row += point->kind == RTK_POINT_SYNC;
    } else if (self->sched.keeps_turn) {
        bound_kept_turn(self);
    }
    if (RTK_UNLIKELY(self->sched.is_interrupted | rtk_interrupts.watches_work))
        interrupt_point(self, point);
    // A lock's model reports its own dependence, once it knows whether it got the lock.
    if (point->effect <= RTK_EFFECT_WRITE) rtk_depend(point->address, point->effect);
}

// Lets the strategy switch at an access or an unlock, where the canonical schedule never does.
static inline __attribute__((always_inline)) void offer(rtk_thread *self, rtk_point_kind kind,
                                                        uintptr_t address, uintptr_t pc) {
    rtk_decision decision;
    rtk_decision_fill(&decision, self,
                      (rtk_point){kind, .effect = RTK_EFFECT_NONE, .pc = pc, .address = address});
    decide(&decision);
}

void rtk_stop_at_unlock(rtk_thread *self, uintptr_t pc) {
    bool offers = rtk_stops.at_unlocks;
    if (RTK_UNLIKELY(self->fiber.exit_trap)) {
        rtk_notice_stack(self);
        // A fiber with none of the program's calls is a library's scheduler. Another thread might
        // wait for this lock while it holds a spinlock that we can't see.
        offers &= !self->fiber.current || self->fiber.current->owner || self->call_depth > 1;
    }
    if (!self->sched.keeps_turn && offers) offer(self, RTK_POINT_UNLOCK, 0, pc);
    interrupt_between_points(self, pc);
}

static void look_at_batch(rtk_thread *self, uintptr_t address, uintptr_t pc) {
    rtk_limit_note_access(address);
    rtk_notice_stack(self);
    if (rtk_interrupts.watches_work) rtk_interrupts.at_work(self);
    if (rtk_spins_checking(self)) {
        spin_if_proven(self, pc);
    } else {
        rtk_spins_note_batch(self, pc);
        uint32_t batches = ++self->sched.batches_in_a_row;
        if (batches == BATCHES_IN_A_TURN || (batches >= QUIET_BATCHES_IN_A_TURN &&
                                             self->sched.spin_check.quiet_batches >= batches)) {
            scheduler.busy_points += (uint64_t)batches * ACCESSES_IN_A_BATCH / ACCESSES_IN_A_POINT;
            self->sched.spin_check.steps_left = 0;
            rtk_yield(self, pc);
        }
    }
    next_checkpoint(self);
    plan_next_stop(self);
}

// Each strategy stops at different accesses, and a replay at few. So nothing here may affect a
// later canonical decision, except at a checkpoint, where every strategy stops.
void rtk_stop_at_access(rtk_thread *self, uintptr_t address, uintptr_t pc) {
    if (RTK_UNLIKELY(self->fiber.exit_trap)) {
        rtk_notice_stack(self);
        if (self->steps < self->fiber.planned_stop) return;
    }
    count_steps(self, pc);
    if (self->sched.keeps_turn) return;
    offer(self, RTK_POINT_ACCESS, address, pc);
    if (self->steps >= self->sched.checkpoint) look_at_batch(self, address, pc);
    interrupt_between_points(self, pc);
}

static void ready_pollers(void) {
    if (scheduler.changes_polled_on == rtk_effects.changes) return;
    scheduler.changes_polled_on = rtk_effects.changes;
    for (rtk_thread *thread = rtk_queue_first(RTK_THREAD_WAITING), *next; thread; thread = next) {
        next = thread->sched.next;
        if (thread->sched.wait.polls) rtk_queue_move(thread, RTK_THREAD_READY);
    }
}

static rtk_thread *ready_from_outside(void (*wait_until)(uint64_t), uint64_t deadline_ns) {
    if (wait_until) wait_until(deadline_ns);
    return rtk_queue_first(RTK_THREAD_READY);
}

// For when only spinners are left. Counts a round, and says whether they may yet end by themselves.
static bool spinners_get_a_round(const rtk_thread *self) {
    uint32_t round = scheduler.idle_rounds++, place = round % ROUNDS_BEFORE_LIVELOCK;
    // In a play, drivers' threads change memory all the time.
    if (rtk_run.is_play) return round < ROUNDS_BEFORE_LIVELOCK;
    if (place < ROUNDS_BEFORE_LIVELOCK - WATCHED_ROUNDS && round < ROUNDS_BEFORE_LIVELOCK)
        scheduler.watcher = NULL;
    if (place == ROUNDS_BEFORE_LIVELOCK - WATCHED_ROUNDS) {
        scheduler.watcher = self;
        scheduler.hidden_print = rtk_hidden_state_print(self);
    }
    // Spinners take turns at ending a round, and only one thread's prints can be compared.
    if (self != scheduler.watcher || place >= ROUNDS_BEFORE_LIVELOCK - WATCHED_ROUNDS) return true;
    if (rtk_hidden_state_print(self) == scheduler.hidden_print) {
        scheduler.idle_rounds = round;
        return false;
    }
    scheduler.watcher = NULL;
    if (round > MOST_REPRIEVES * ROUNDS_BEFORE_LIVELOCK)
        rtk_run_meet_limit(self->sched.wait.pc,
                           "'%s' has gone round a loop %u times in which only a library changes "
                           "memory, so it may be stuck",
                           rtk_name_text(self->name), round);
    return true;
}

static rtk_thread *successor(const rtk_thread *self) {
    if (!rtk_queue_first(RTK_THREAD_READY)) ready_pollers();
    rtk_thread *next = rtk_queue_first(RTK_THREAD_READY);
    if (RTK_UNLIKELY(rtk_interrupts.when_idle) && !next && rtk_first_sleeper())
        next = ready_from_outside(rtk_interrupts.when_idle,
                                  rtk_first_sleeper()->sched.wait.deadline_ns);
    if (!next) next = rtk_first_sleeper();
    if (next) return next;
    if (rtk_run.accesses_are_steps && spinners_get_a_round(self)) ready_all_spinners();
    next = rtk_queue_first(RTK_THREAD_READY);
    if (!next) next = ready_from_outside(rtk_interrupts.when_stuck, RTK_NEVER);
    if (!next) rtk_stuck_report();
    return next;
}

static void stop(rtk_thread *self, rtk_thread_state state) {
    RTK_ASSERT(self->state == RTK_THREAD_RUNNING);
    if (state != RTK_THREAD_ENDED) rtk_notice_stack(self);
    // The thread may have changed memory inside a library, where no hook counts the change.
    rtk_effects.changes +=
        state != RTK_THREAD_SPINNING && !self->sched.wait.polls && rtk_run.accesses_are_steps;
    if (rtk_run.detailed && state != RTK_THREAD_ENDED)
        self->library_call = rtk_site_library_call(self, self->sched.wait.pc);
    begin_point(self, self->sched.wait.pc);
    self->sched.stops++;
    rtk_queue_move(self, state);
    if (state == RTK_THREAD_WAITING) rtk_stuck_check_cycle(self);
    rtk_decision decision;
    rtk_decision_fill(
        &decision, self,
        (rtk_point){RTK_POINT_STOP, .effect = RTK_EFFECT_NONE, .pc = self->sched.wait.pc});
    decision.canonical = successor(self);
    decision.can_stay = false;
    decision.turn_is_over = true;
    uint64_t switches = scheduler.switches;
    decide(&decision);
    // An ended thread may get here too, on its own real thread, and must then touch nothing.
    if (state != RTK_THREAD_ENDED && RTK_UNLIKELY(rtk_run.detailed) &&
        scheduler.switches == switches)
        rtk_turns_note_lone_wait(self, state);
}

// Returns with `wait_aside` set if the thread was interrupted.
static inline __attribute__((always_inline)) bool block(rtk_thread *self, rtk_wait wait) {
    if (wait.deadline_ns <= rtk_elapsed.now_ns) {
        rtk_yield(self, wait.pc);
        return false;
    }
    if (RTK_UNLIKELY(rtk_takes_interrupt(self))) {
        rtk_interrupts_set_aside(self, wait.key);
        return true;
    }
    rtk_fairness_note_stop(self);
    self->sched.wait = wait;
    self->sched.timed_out = false;
    bool is_timed = wait.deadline_ns != RTK_NEVER || wait.polls;
    if (is_timed) rtk_depend(0, RTK_EFFECT_UNKNOWN);
    stop(self, RTK_THREAD_WAITING);
    if (is_timed || !wait.takes_lock)
        rtk_depend((uintptr_t)wait.key, is_timed ? RTK_EFFECT_UNKNOWN : RTK_EFFECT_WRITE);
    return !self->sched.timed_out;
}

static __attribute__((noinline, cold)) bool go_on_waiting(rtk_thread *self, rtk_wait wait) {
    bool is_woken = true;
    for (rtk_wait_aside *aside; (aside = self->sched.wait_aside);) {
        self->sched.wait_aside = NULL;
        bool ends = wait.is_interruptible || rtk_interrupts.in_wait(self, &wait);
        self->sched.was_cut_short = ends;
        is_woken = rtk_interrupts_take_up(aside) || ends || block(self, wait);
    }
    return is_woken;
}

bool rtk_block_on(rtk_thread *self, rtk_wait wait) {
    bool is_woken = block(self, wait);
    return RTK_UNLIKELY(self->sched.wait_aside) ? go_on_waiting(self, wait) : is_woken;
}

bool rtk_block_loosely(rtk_thread *self, rtk_wait wait) {
    if (!rtk_run.accesses_are_steps || !rtk_wakes_spuriously(self, wait.pc))
        return rtk_block_on(self, wait);
    rtk_effects.changes++;
    rtk_rare_cause_note(self, wait.pc, RTK_ROLE_SPURIOUS,
                        "it waits for %s, and wakes with no cause", wait.what);
    rtk_step_on(self, RTK_POINT_CALL, wait.key, RTK_EFFECT_WRITE, wait.pc);
    return true;
}

void rtk_spin(rtk_thread *self, uintptr_t pc) {
    if (rtk_takes_interrupt(self)) return;
    uint64_t since_ns = rtk_elapsed.now_ns;
    rtk_fairness_note_stop(self);
    self->sched.timed_out = false;
    self->sched.wait = (rtk_wait){.deadline_ns = RTK_NEVER, .pc = pc};
    rtk_depend(0, RTK_EFFECT_UNKNOWN);
    stop(self, RTK_THREAD_SPINNING);
    rtk_depend(0, RTK_EFFECT_UNKNOWN);
    if (rtk_interrupts.after_spin)
        rtk_interrupts.after_spin(self, scheduler.idle_rounds ? RTK_NEVER
                                                              : rtk_elapsed.now_ns - since_ns);
}

void rtk_retire(rtk_thread *self) {
    RTK_ASSERT(!self->life.alive);
    rtk_effects.changes++;
    stop(self, RTK_THREAD_ENDED);
}
