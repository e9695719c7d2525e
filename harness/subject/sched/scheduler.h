// scheduler.h: lets one thread run at a time. All switching and all waiting go through here.
#ifndef RTK_SCHED_SCHEDULER_H
#define RTK_SCHED_SCHEDULER_H

#include "subject/base/system.h"
#include "subject/run/run.h"
#include "subject/sched/strategy.h"

extern const rtk_strategy *rtk_strategy_in_use;

void rtk_scheduler_begin(const rtk_strategy *strategy);
// The first thread is about to get its turn.
void rtk_scheduler_start(const rtk_thread *first);
// The limit on steps counts from here.
void rtk_scheduler_renew_limit(void);
// For after a step that the strategy has had a say in.
void rtk_plan_next_stop(rtk_thread *thread);
// Ends a run that has gone as far as it can, or as far as it was asked to.
noreturn void rtk_scheduler_end(void);

// A place where another thread may run first. The point is filled in already.
void rtk_step_with(rtk_decision *decision);

// Field by field: a compiler clears or copies a whole struct in ways that stall the reads just
// after.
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

// Before one that touches only `object`.
static inline void rtk_step_on(rtk_thread *self, rtk_point_kind kind, const volatile void *object,
                               rtk_effect effect, uintptr_t pc) {
    rtk_step(self,
             (rtk_point){.kind = kind, .effect = effect, .pc = pc, .address = (uintptr_t)object});
}

void rtk_stop_at_unlock(rtk_thread *self, uintptr_t pc);

// To switch before an unlock can only show to a thread that tries the lock, so it is seldom asked.
static inline void rtk_step_unlock(rtk_thread *self, uintptr_t pc) {
    self->steps++;
    if (rtk_run.stops_at_unlocks) rtk_stop_at_unlock(self, pc);
}

static inline void rtk_yield(rtk_thread *self, uintptr_t pc) {
    rtk_step(self, (rtk_point){.kind = RTK_POINT_YIELD, .effect = RTK_EFFECT_NONE, .pc = pc});
}

void rtk_stop_at_access(rtk_thread *self, uintptr_t address, uintptr_t pc);

static inline void rtk_step_access(rtk_thread *self, uintptr_t address, uintptr_t pc) {
    if (rtk_run.accesses_are_steps && RTK_UNLIKELY(++self->steps >= self->stop_at))
        rtk_stop_at_access(self, address, pc);
}

// Waits for a wake-up on the key, or for the deadline. False if the deadline came first.
bool rtk_block_on(rtk_thread *self, rtk_wait wait);
// The same, for a call that may return with no cause, as if it had been woken.
bool rtk_block_loosely(rtk_thread *self, rtk_wait wait);
// Returns how many waited.
uint32_t rtk_wake_all(const void *key);
// Whether a thread keeps being woken for this lock in vain. The canonical schedule then ends the
// holder's turn as it unlocks.
bool rtk_has_losing_waiter(const void *key);
// Which one is a choice. False if none waits.
bool rtk_wake_one(rtk_thread *self, const void *key);
// The thread is in a loop that will repeat itself until another thread changes something.
void rtk_spin(rtk_thread *self, uintptr_t pc);
// Gives up the thread's turn for good. It returns, and must then touch nothing of the run.
void rtk_retire(rtk_thread *self);

// One of `count` outcomes that the call allows. The canonical one is 0.
uint64_t rtk_choose(rtk_thread *self, uint64_t count);
// Whether the call does what it seldom does. In the canonical schedule it never does.
bool rtk_chance(rtk_thread *self, rtk_rare_outcome which);
// A random number below the bound, or of 64 bits for a bound of 0.
uint64_t rtk_draw(rtk_thread *self, uint64_t bound);
enum { RTK_CLOCK_READ_NS = 1000 };
// Reading the clock is a step, and takes that long.
uint64_t rtk_read_clock_ns(rtk_thread *self, uintptr_t pc);

#endif
