// fairness_test.c: when the rule of fairness overrides a strategy that starves a thread.
#include "subject/sched/fairness.h"

#include "subject/run/effects.h"
#include "subject/sched/queues.h"
#include "support.h"

enum { LIMIT = 8000000, FIRST_ALLOWANCE = 1 << 15, LEAST_ALLOWANCE = 256 };

static rtk_thread *hog, *other;
static rtk_work work;

static void set_up(void) {
    begin_run();
    hog = start_thread(NULL);
    other = start_thread(hog);
    rtk_queue_move(other, RTK_THREAD_READY);
    rtk_fairness_renew(work, LIMIT);
}

TestSuite(fairness, .init = set_up);

// One decision, made as the scheduler makes it, by a strategy that wants `wanted`. Returns the
// thread that goes on.
static rtk_thread *decide(rtk_thread *self, rtk_thread *wanted, bool turn_is_over) {
    rtk_decision decision = {
        .self = self,
        .point.kind = RTK_POINT_SYNC,
        .canonical = turn_is_over ? rtk_queue_first(RTK_THREAD_READY) : self,
        .can_stay = true,
        .turn_is_over = turn_is_over,
    };
    work.cost++, work.points++;
    if (work.cost >= rtk_fairness_due) decision.starving = rtk_fairness_demand(&decision, work);
    rtk_thread *next = decision.starving ? decision.starving : wanted;
    if (next != self || turn_is_over) rtk_fairness_note(&decision, next, work);
    if (next != self) {
        rtk_queue_move(self, RTK_THREAD_READY);
        rtk_queue_move(next, RTK_THREAD_RUNNING);
    }
    return next;
}

// Runs the hog until `other` is given a turn, which it ends at once. Returns how long it waited.
static uint64_t starve(void) {
    uint64_t start = work.cost;
    do rtk_effects.changes++;
    while (decide(hog, hog, true) == hog && work.cost < LIMIT);
    uint64_t waited = work.cost - start - 2; // Less the decisions at either end.
    rtk_effects.changes++;
    cr_assert_eq(decide(other, hog, true), hog);
    return waited;
}

Test(fairness, a_passed_over_thread_gets_a_turn_and_its_allowance_halves_down_to_a_floor) {
    for (uint64_t allowance = FIRST_ALLOWANCE; allowance >= LEAST_ALLOWANCE; allowance /= 2)
        cr_expect_eq(starve(), allowance);
    cr_expect_eq(starve(), LEAST_ALLOWANCE);
}

Test(fairness, the_allowance_is_about_the_usual_length_of_a_run) {
    rtk_fairness_expect(3000);
    cr_expect_eq(starve(), 4096);
}

Test(fairness, a_held_thread_may_wait_for_an_eighth_of_the_limit_and_is_then_released) {
    other->sched.held_until = RTK_NEVER;
    cr_expect_eq(starve(), LIMIT / 8);
    cr_expect_eq(other->sched.held_until, 0);
}

Test(fairness, round_robin_is_left_alone_while_each_turn_changes_something) {
    for (int round = 0; round < 1000; round++) {
        rtk_effects.changes++;
        if (decide(hog, hog, false) != hog || decide(hog, other, true) != other)
            cr_assert_fail("round %d", round);
        rtk_effects.changes++;
        if (decide(other, other, false) != other || decide(other, hog, true) != hog)
            cr_assert_fail("round %d", round);
    }
}

Test(fairness, a_thread_goes_early_after_256_turns_that_change_nothing) {
    int fruitless = 0;
    for (; fruitless < 1000 && decide(hog, hog, false) == hog; fruitless++) {
        rtk_effects.changes++;
        decide(hog, other, true);
        decide(other, hog, true);
    }
    cr_expect_eq(fruitless, 256);
}

Test(fairness, past_half_the_limit_lots_share_out_the_steps_whatever_the_strategy_wants) {
    enum { STEPS = 200000 };
    work = (rtk_work){LIMIT / 2, LIMIT / 2};
    int others = 0;
    rtk_thread *running = hog;
    for (int step = 0; step < STEPS; step++) {
        running = decide(running, hog, false);
        others += running == other;
    }
    cr_expect(others > STEPS / 3 && others < STEPS * 2 / 3, "it had %d steps", others);
}
