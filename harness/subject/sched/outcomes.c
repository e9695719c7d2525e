// outcomes.c: what a call gives where it could give several things: a waiter, a random number, the
// time. Each is a step, so that a recording can place it.
#include "common/base/random.h"
#include "subject/base/assert.h"
#include "subject/run/effects.h"
#include "subject/run/elapsed.h"
#include "subject/run/variation.h"
#include "subject/run/wakes.h"
#include "subject/sched/interrupts.h"
#include "subject/sched/play_listener.h"
#include "subject/sched/queues.h"
#include "subject/sched/scheduler.h"
#include "subject/sched/setup.h"

rtk_random rtk_program_random;
rtk_setup_state rtk_setup;

const rtk_rare_rule rtk_rare_rules[RTK_RARE_OUTCOMES] = {
    [RTK_RARE_SPURIOUS_WAKE] = {.covered =
                                    RTK_RARE_ONCE}, // With no limit the tree would be endless.
    // Once a block is reused, a use after free shows only by its consequences.
    [RTK_RARE_REUSE_AT_ONCE] = {.is_one_off = true, .comes_late = true},
    [RTK_RARE_FREES_HELD] = {.is_one_off = true},
    [RTK_RARE_FAILED_SPAWN] = {.covered = RTK_RARE_ALWAYS},
    [RTK_RARE_LATE_INTERRUPT] = {.covered = RTK_RARE_ALWAYS},
    [RTK_RARE_INTERRUPT_NOW] = {.covered = RTK_RARE_ALWAYS},
    [RTK_RARE_INTERRUPT_IN_LOOP] = {.covered = RTK_RARE_ALWAYS},
};

enum { LOSSES_BEFORE_A_YIELD = 2 };

uint32_t rtk_wake_all(const void *key) {
    if (RTK_UNLIKELY(rtk_interrupts.waits_aside)) rtk_interrupts_wake_aside(key);
    uint32_t woken = 0;
    for (rtk_thread *thread = rtk_queue_first(RTK_THREAD_WAITING), *next; thread; thread = next) {
        next = thread->sched.next;
        if (thread->sched.wait.key != key) continue;
        rtk_queue_move(thread, RTK_THREAD_READY);
        woken++;
    }
    return woken;
}

bool rtk_has_losing_waiter(const void *key) {
    RTK_EACH (thread, RTK_THREAD_WAITING)
        if (thread->sched.wait.key == key && thread->sched.wait.losses >= LOSSES_BEFORE_A_YIELD)
            return true;
    return false;
}

bool rtk_wake_one(rtk_thread *self, const void *key) {
    if (RTK_UNLIKELY(rtk_interrupts.waits_aside)) rtk_interrupts_wake_aside(key);
    uint64_t count = 0;
    RTK_EACH (thread, RTK_THREAD_WAITING) count += thread->sched.wait.key == key;
    if (!count) return false;
    uint64_t before = rtk_choose(self, count);
    rtk_thread *woken = rtk_queue_first(RTK_THREAD_WAITING);
    while (woken->sched.wait.key != key || before--) woken = woken->sched.next;
    rtk_queue_move(woken, RTK_THREAD_READY);
    return true;
}

uint64_t rtk_choose(rtk_thread *self, uint64_t count) {
    if (count < 2) return 0;
    rtk_setup_end();
    self->steps++;
    rtk_run.search->had_choice = true;
    uint64_t outcome = rtk_strategy_in_use->choose ? rtk_strategy_in_use->choose(self, count) : 0;
    RTK_ASSERT(outcome < count);
    if (outcome) rtk_run_log_choice(self, RTK_CHOICE_DRAW, outcome);
    rtk_plan_next_stop(self);
    return outcome;
}

static bool is_drawn(rtk_thread *self, rtk_rare_outcome which) {
    const rtk_rare_rule *rule = &rtk_rare_rules[which];
    // These would vary more than the schedule: addresses, or what the program is able to do.
    if (rtk_is_compared && (rule->is_one_off || which == RTK_RARE_FAILED_SPAWN)) return false;
    if (!rule->is_one_off) rtk_setup_end();
    if (rtk_setup.on_end) rtk_setup.one_offs++;
    if (rtk_setup.on_end && rule->comes_late) rtk_setup.reuse_one_off = rtk_setup.one_offs;
    rtk_search_state *search = rtk_run.search;
    search->had_choice |= !rule->is_one_off;
    bool odd = rtk_strategy_in_use->rare_outcome && rtk_strategy_in_use->rare_outcome(self, which);
    if (search->only.is_counting && !search->had_choice)
        odd = ++search->only.one_offs == search->only.odd_one_off &&
              rtk_strategy_in_use->rare_outcome;
    return odd;
}

static bool settle(rtk_thread *self, bool odd) {
    if (odd) rtk_run_log_choice(self, RTK_CHOICE_DRAW, 1);
    rtk_plan_next_stop(self);
    return odd;
}

bool rtk_chance(rtk_thread *self, rtk_rare_outcome which) {
    self->steps++;
    return settle(self, is_drawn(self, which));
}

bool rtk_wakes_spuriously(rtk_thread *self, uintptr_t pc) {
    self->steps++;
    // Suppressions are asked last, since that may unwind the stack.
    return settle(self, !rtk_run.request->no_spurious_wakes &&
                            is_drawn(self, RTK_RARE_SPURIOUS_WAKE) && rtk_wake_admit(self, pc));
}

uint32_t rtk_choose_weak(rtk_thread *self, uint64_t outcomes) {
    // A choice is placed by its step alone, and under one of libc's own locks the steps stand
    // still.
    if (!outcomes || self->steps == self->sched.weak_step) return 0;
    self->sched.weak_step = self->steps;
    uint32_t outcome = rtk_strategy_in_use->weak_outcome(self, outcomes);
    if (!outcome) return 0;
    RTK_ASSERT(outcomes & RTK_WEAK_BIT(outcome));
    rtk_run_log_choice(self, RTK_CHOICE_WEAK, outcome);
    rtk_effects.changes++; // The same operation may go otherwise next time, so this is no spin.
    rtk_plan_next_stop(self);
    return outcome;
}

uint64_t rtk_draw(rtk_thread *self, uint64_t bound) {
    rtk_setup_end();
    rtk_run.search->had_choice = true;
    return rtk_draw_in_passing(self, bound);
}

uint64_t rtk_draw_in_passing(rtk_thread *self, uint64_t bound) {
    if (bound != RTK_START_TIMES) rtk_setup_end();
    rtk_setup.drew_date |= rtk_setup.on_end != NULL;
    self->steps++;
    rtk_effects.changes++;
    uint64_t value =
        bound ? rtk_random_below(&rtk_program_random, bound) : rtk_random_next(&rtk_program_random);
    if (rtk_is_compared && !rtk_run.is_play)
        value = rtk_variation_draw(self, bound, bound == RTK_START_TIMES);
    if (rtk_strategy_in_use->draw) value = rtk_strategy_in_use->draw(self, bound, value);
    RTK_ASSERT(!bound || value < bound);
    rtk_run_log_choice(self, RTK_CHOICE_DRAW, value);
    rtk_plan_next_stop(self);
    return value;
}

uint64_t rtk_read_clock_ns(rtk_thread *self, uintptr_t pc) {
    rtk_step_sync(self, pc);
    rtk_effects.changes += rtk_run.accesses_are_steps;
    rtk_advance_time(rtk_elapsed.now_ns + RTK_CLOCK_READ_NS);
    if (RTK_UNLIKELY(rtk_run.is_play)) rtk_current_play.clock_was_read();
    return rtk_elapsed.now_ns;
}
