// scheduler.h: lets one thread run at a time. All switching and all waiting go through here.
//
// The program's threads are serialised, as in CHESS (Musuvathi and others, 2008): the running
// thread calls the scheduler before each operation that another thread could notice, and the
// scheduler says which thread goes on. The others are parked in the back end (backend.h), so the
// kernel's scheduler has no say, and the same decisions always give the same run.
//
//   step      Any hook that a thread passes. Each thread counts its own.
//   point     A step that always calls the scheduler: a lock, an atomic, an event, a wait. A plain
//             access is a step but no point. It only bumps the count, until that reaches `stop_at`.
//   decision  One call of the strategy, at a point or at an access where it asked to stop.
//   turn      The steps that a thread takes until it waits, yields or has run for too long.
//   choice    A decision that differs from the canonical schedule's.
//
// The canonical schedule is round robin: a thread keeps running for its turn, and then the thread
// that has been ready longest goes on. If none is ready, virtual time jumps to the earliest
// deadline (queues.h). If there is no deadline either, the run is a deadlock or a livelock
// (stuck.h).
//
// Each decision has four parts. The scheduler works out the canonical answer. The rule of fairness
// may name a thread that is starving (fairness.h). The strategy picks (strategy.h). If the pick
// isn't the canonical answer, it is logged as a choice: the thread, its count of steps, and who
// went on. A replay makes those choices and is canonical between them, so it needs no strategy and
// no seed.
//
// A thread that can't go on calls rtk_block_on with a key, such as its mutex's address, and becomes
// ready when another thread wakes that key. A busy-wait loop makes no such call. So the scheduler
// proves that the loop repeats itself (spins.h), and parks the thread until `rtk_effects.changes`
// moves.
#ifndef RTK_SCHED_SCHEDULER_H
#define RTK_SCHED_SCHEDULER_H

#include "common/base/random.h"
#include "subject/base/system.h"
#include "subject/run/effects.h"
#include "subject/run/run.h"
#include "subject/sched/strategy.h"

extern const rtk_strategy *rtk_strategy_in_use;

void rtk_scheduler_begin(const rtk_strategy *strategy);
// The run's set-up (setup.h) ends, and it goes on as if it had begun with this strategy.
void rtk_scheduler_take_over(const rtk_strategy *strategy, rtk_thread *self);
// The first thread is about to get its turn.
void rtk_scheduler_start(const rtk_thread *first);
// The limit on steps counts from here.
void rtk_scheduler_renew_limit(void);
// Sets `stop_at` again. Call it after the strategy has decided anything for this thread.
void rtk_plan_next_stop(rtk_thread *thread);
// Ends a run that has gone as far as it can, or as far as it was asked to.
noreturn void rtk_scheduler_end(void);

// A place where another thread may run first. The point is filled in already.
void rtk_step_with(rtk_decision *decision);

// This fills field by field. A compiler would clear or copy the whole struct with wide stores,
// which stall the narrow reads just after.
static inline __attribute__((always_inline)) void
rtk_decision_fill(rtk_decision *out, rtk_thread *self, rtk_point point) {
    out->self = out->canonical = self;
    out->starving = NULL;
    out->can_stay = true;
    out->turn_is_over = false;
    out->point.kind = point.kind;
    out->point.word = point.word;
    out->point.object = point.object;
    out->point.effect = point.effect;
    out->point.pc = point.pc;
    out->point.address = point.address;
    out->point.gate = point.gate;
}

static inline __attribute__((always_inline)) void rtk_step(rtk_thread *self, rtk_point point) {
    rtk_decision decision;
    rtk_decision_fill(&decision, self, point);
    rtk_step_with(&decision);
}

// Before an operation whose effect on other threads isn't known.
static inline void rtk_step_sync(rtk_thread *self, uintptr_t pc) {
    rtk_step(self, (rtk_point){.kind = RTK_POINT_SYNC, .pc = pc});
}

static inline void rtk_step_call(rtk_thread *self, uintptr_t pc) {
    rtk_step(self, (rtk_point){.kind = RTK_POINT_CALL, .pc = pc});
}

// Before an operation that touches only `object`.
static inline void rtk_step_on(rtk_thread *self, rtk_point_kind kind, const volatile void *object,
                               rtk_effect effect, uintptr_t pc) {
    rtk_step(self,
             (rtk_point){.kind = kind, .effect = effect, .pc = pc, .address = (uintptr_t)object});
}

void rtk_stop_at_unlock(rtk_thread *self, uintptr_t pc);

// Only a thread that tries the lock can notice a switch just before an unlock, so most runs don't
// ask the strategy there.
static inline void rtk_step_unlock(rtk_thread *self, uintptr_t pc) {
    self->steps++;
    if (rtk_stops.at_unlocks | self->sched.is_interrupted) rtk_stop_at_unlock(self, pc);
}

static inline void rtk_yield(rtk_thread *self, uintptr_t pc) {
    rtk_step(self, (rtk_point){.kind = RTK_POINT_YIELD, .effect = RTK_EFFECT_NONE, .pc = pc});
}

void rtk_stop_at_access(rtk_thread *self, uintptr_t address, uintptr_t pc);

static inline void rtk_step_access(rtk_thread *self, uintptr_t address, uintptr_t pc) {
    if (rtk_run.accesses_are_steps && RTK_UNLIKELY(++self->steps >= self->stop_at))
        rtk_stop_at_access(self, address, pc);
}

// Waits for a wake-up on the key, or for the deadline. False if the deadline came first. Like any
// step, it may run the program's signal handlers (interrupts.h).
bool rtk_block_on(rtk_thread *self, rtk_wait wait);
// The same, for a call that may return with no cause, as if it had been woken.
bool rtk_block_loosely(rtk_thread *self, rtk_wait wait);
// Readies each thread that waits on the key, and returns their number.
uint32_t rtk_wake_all(const void *key);
// Whether a thread keeps being woken for this lock in vain. The canonical schedule then ends the
// holder's turn as it unlocks.
bool rtk_has_losing_waiter(const void *key);
// Readies one thread that waits on the key; the strategy chooses which. False if none waits.
bool rtk_wake_one(rtk_thread *self, const void *key);
// The thread is in a loop that will repeat itself until another thread changes something.
void rtk_spin(rtk_thread *self, uintptr_t pc);
// Gives up the thread's turn for good. It returns, and must then touch nothing of the run.
void rtk_retire(rtk_thread *self);

// One of `count` outcomes that the call allows. The canonical one is 0.
uint64_t rtk_choose(rtk_thread *self, uint64_t count);
// Whether the call has this rare outcome, such as a thread that can't start. In the canonical
// schedule it never does.
bool rtk_chance(rtk_thread *self, rtk_rare_outcome which);
// The same for a spurious wake-up of the wait at `pc`, which an option or a suppression may forbid.
bool rtk_wakes_spuriously(rtk_thread *self, uintptr_t pc);
// One of the set's weak outcomes, or 0 as in the canonical schedule. It takes no step of its own,
// so that a thread's count of steps doesn't depend on whether memory is weak.
uint32_t rtk_choose_weak(rtk_thread *self, uint64_t outcomes);
// What rtk_draw takes its numbers from. Each run seeds it.
extern rtk_random rtk_program_random;
// A random number below the bound, or of 64 bits for a bound of 0.
uint64_t rtk_draw(rtk_thread *self, uint64_t bound);
// The same, but the caller says whether the run has had a choice.
uint64_t rtk_draw_in_passing(rtk_thread *self, uint64_t bound);
enum { RTK_CLOCK_READ_NS = 1000 };
// Reading the clock is a step, and takes that long.
uint64_t rtk_read_clock_ns(rtk_thread *self, uintptr_t pc);

#endif
