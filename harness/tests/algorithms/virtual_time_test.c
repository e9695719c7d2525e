// virtual_time_test.c: the order in which sleepers wake, and how early a search may wake them.
#include "subject/run/elapsed.h"
#include "subject/sched/queues.h"
#include "support.h"

#define SLACK_NS ((uint64_t)RTK_DEFAULT_SLACK_NS)

static rtk_thread *parent;

static void set_up(void) {
    begin_run();
    parent = start_thread(NULL);
}

TestSuite(virtual_time, .init = set_up);

static rtk_thread *sleep_until(rtk_thread *thread, uint64_t deadline_ns) {
    thread->sched.wait.deadline_ns = deadline_ns;
    rtk_queue_move(thread, RTK_THREAD_WAITING);
    return thread;
}

Test(virtual_time, sleepers_become_ready_by_deadline_and_then_by_arrival) {
    const rtk_thread *third = sleep_until(start_thread(parent), 30),
                     *first = sleep_until(start_thread(parent), 10),
                     *late = sleep_until(start_thread(parent), 31),
                     *second = sleep_until(start_thread(parent), 10);
    rtk_advance_time(30);
    cr_expect_eq(rtk_queue_first(RTK_THREAD_READY), first);
    cr_expect(first->sched.next == second && second->sched.next == third && !third->sched.next);
    cr_expect(first->sched.timed_out && first->sched.ready_since_ns == 10);
    cr_expect_eq(rtk_first_sleeper(), late);
    rtk_advance_time(20);
    cr_expect_eq(rtk_elapsed.now_ns, 30);
}

Test(virtual_time, the_slack_counts_from_when_the_first_ready_thread_began_to_wait) {
    rtk_advance_time(7);
    rtk_queue_move(start_thread(parent), RTK_THREAD_READY);
    rtk_advance_time(1000);
    cr_expect_eq(rtk_latest_wake_ns(true), 7 + SLACK_NS);
}

Test(virtual_time, early_wake_ups_total_five_slacks_and_blocked_time_refills_that) {
    rtk_thread *sleeper = start_thread(parent);
    for (int i = 0; i < 5; i++) {
        rtk_queue_move(parent, RTK_THREAD_READY);
        cr_assert_eq(rtk_latest_wake_ns(false), rtk_elapsed.now_ns + SLACK_NS);
        rtk_wake_sleeper(sleep_until(sleeper, rtk_elapsed.now_ns + SLACK_NS), true);
        rtk_queue_move(sleeper, RTK_THREAD_RUNNING);
    }
    rtk_queue_move(parent, RTK_THREAD_RUNNING);
    cr_expect_eq(rtk_latest_wake_ns(true), rtk_elapsed.now_ns);
    rtk_wake_sleeper(sleep_until(sleeper, rtk_elapsed.now_ns + 500), false);
    cr_expect_eq(rtk_latest_wake_ns(true), rtk_elapsed.now_ns + 500);
}
