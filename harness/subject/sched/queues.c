// queues.c: one first-in, first-out queue for each state of a thread.
#include "subject/sched/queues.h"

#include "subject/base/assert.h"
#include "subject/base/system.h"
#include "subject/run/elapsed.h"
#include "subject/run/run.h"
#include "subject/sched/interrupts.h"
#include "subject/sched/play_listener.h"

rtk_queue_set rtk_queues = {.no_deadline_before_ns = RTK_NEVER};

static bool is_queued(rtk_thread_state state) {
    return state != RTK_THREAD_RUNNING && state != RTK_THREAD_ENDED;
}

static void hold_back(rtk_thread *thread) {
    thread->sched.is_held_back = true;
    thread->sched.previous_held = rtk_queues.held.last;
    thread->sched.next_held = NULL;
    *(rtk_queues.held.last ? &rtk_queues.held.last->sched.next_held : &rtk_queues.held.first) =
        thread;
    rtk_queues.held.last = thread;
}

static void let_go(rtk_thread *thread) {
    rtk_thread *previous = thread->sched.previous_held, *next = thread->sched.next_held;
    *(previous ? &previous->sched.next_held : &rtk_queues.held.first) = next;
    *(next ? &next->sched.previous_held : &rtk_queues.held.last) = previous;
    thread->sched.is_held_back = false;
}

void rtk_queue_move(rtk_thread *thread, rtk_thread_state state) {
    RTK_ASSERT(thread->state != RTK_THREAD_ENDED);
    if (is_queued(thread->state)) {
        *(thread->sched.previous ? &thread->sched.previous->sched.next
                                 : &rtk_queues.of[thread->state].first) = thread->sched.next;
        *(thread->sched.next ? &thread->sched.next->sched.previous
                             : &rtk_queues.of[thread->state].last) = thread->sched.previous;
    }
    if (thread->sched.is_held_back) let_go(thread);
    thread->state = state;
    if (!is_queued(state)) return;

    if (state == RTK_THREAD_READY && thread->sched.held_until) hold_back(thread);
    thread->sched.ticket = ++rtk_queues.tickets;
    thread->sched.previous = rtk_queues.of[state].last;
    thread->sched.next = NULL;
    *(thread->sched.previous ? &thread->sched.previous->sched.next : &rtk_queues.of[state].first) =
        thread;
    rtk_queues.of[state].last = thread;
    thread->sched.ready_since_ns = rtk_elapsed.now_ns;
    if (rtk_thread_sleeps(thread) &&
        thread->sched.wait.deadline_ns < rtk_queues.no_deadline_before_ns)
        rtk_queues.no_deadline_before_ns = thread->sched.wait.deadline_ns;
}

rtk_thread *rtk_first_sleeper(void) {
    rtk_thread *first = NULL;
    RTK_EACH (thread, RTK_THREAD_WAITING)
        if (thread->sched.wait.deadline_ns < (first ? first->sched.wait.deadline_ns : RTK_NEVER))
            first = thread;
    return first;
}

// The time that the clock would reach with no early wake-up: now if a thread can run, or else the
// earliest deadline.
static uint64_t unforced_ns(bool self_can_run) {
    const rtk_thread *sleeper =
        rtk_queue_first(RTK_THREAD_READY) || self_can_run ? NULL : rtk_first_sleeper();
    return sleeper ? sleeper->sched.wait.deadline_ns : rtk_elapsed.now_ns;
}

static uint64_t sum(uint64_t a, uint64_t b) {
    return a < RTK_NEVER - 1 - b ? a + b : RTK_NEVER - 1;
}

uint64_t rtk_latest_wake_ns(bool self_can_run) {
    // Early wake-ups may total 5 times --slack, and that allowance refills while every thread is
    // blocked. With no total, a thread could be delayed by the slack at each of many sleeps, and so
    // miss any timeout.
    enum { SLACKS_IN_ALL = 5 };
    uint64_t slack_ns =
        rtk_run.request->slack_ns < RTK_NEVER / 8 ? rtk_run.request->slack_ns : RTK_NEVER / 8;
    uint64_t most_ns = slack_ns * SLACKS_IN_ALL,
             left_ns = most_ns > rtk_queues.ahead_ns ? most_ns - rtk_queues.ahead_ns : 0;
    const rtk_thread *longest = rtk_queue_first(RTK_THREAD_READY);
    uint64_t from_ns = unforced_ns(self_can_run);
    uint64_t for_one_ns = sum(longest ? longest->sched.ready_since_ns : from_ns, slack_ns),
             for_all_ns = sum(from_ns, left_ns);
    return for_one_ns < for_all_ns ? for_one_ns : for_all_ns;
}

void rtk_wake_sleeper(const rtk_thread *sleeper, bool is_early) {
    RTK_ASSERT(rtk_thread_sleeps(sleeper) && sleeper->sched.wait.deadline_ns >= rtk_elapsed.now_ns);
    uint64_t deadline_ns = sleeper->sched.wait.deadline_ns,
             from_ns = is_early ? unforced_ns(false) : deadline_ns;
    uint64_t blocked_ns = from_ns - rtk_elapsed.now_ns;
    rtk_queues.ahead_ns -= blocked_ns < rtk_queues.ahead_ns ? blocked_ns : rtk_queues.ahead_ns;
    rtk_queues.ahead_ns += deadline_ns - from_ns;
    rtk_advance_time(deadline_ns);
    RTK_ASSERT(sleeper->state == RTK_THREAD_READY);
}

static inline void pass_deadlines(uint64_t time_ns) {
    if (RTK_UNLIKELY(rtk_run.is_play)) rtk_current_play.time_will_reach(time_ns);
    while (time_ns >= rtk_queues.no_deadline_before_ns) {
        rtk_thread *sleeper = rtk_first_sleeper();
        rtk_queues.no_deadline_before_ns = sleeper ? sleeper->sched.wait.deadline_ns : RTK_NEVER;
        if (!sleeper || sleeper->sched.wait.deadline_ns > time_ns) break;
        // The sleeper has been able to run since its deadline, and its slack counts from then.
        if (sleeper->sched.wait.deadline_ns > rtk_elapsed.now_ns)
            rtk_elapsed.now_ns = sleeper->sched.wait.deadline_ns;
        sleeper->sched.timed_out = true;
        rtk_queue_move(sleeper, RTK_THREAD_READY);
    }
    if (time_ns > rtk_elapsed.now_ns) rtk_elapsed.now_ns = time_ns;
}

void rtk_advance_time(uint64_t time_ns) {
    // A timer goes off on time, before any thread that sleeps as long or longer.
    while (RTK_UNLIKELY(rtk_interrupts.alarm_ns) && rtk_interrupts.alarm_ns <= time_ns) {
        pass_deadlines(rtk_interrupts.alarm_ns - 1);
        rtk_elapsed.now_ns = rtk_interrupts.alarm_ns;
        rtk_interrupts.at_alarm();
        RTK_ASSERT(!rtk_interrupts.alarm_ns || rtk_interrupts.alarm_ns > rtk_elapsed.now_ns);
    }
    pass_deadlines(time_ns);
}
