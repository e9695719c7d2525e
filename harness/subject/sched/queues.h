// queues.h: the threads that aren't running, by their state, and the virtual clock.
//
// A sleeper is a waiting thread that has a deadline. Time moves only when a clock is read or a
// sleeper is woken, and a thread whose deadline has passed is never left waiting.
#ifndef RTK_SCHED_QUEUES_H
#define RTK_SCHED_QUEUES_H

#include "subject/run/thread.h"

typedef struct rtk_queue_set {
    struct {
        rtk_thread *first, *last;
    } of[RTK_THREAD_ENDED + 1], held;
    uint64_t tickets;               // The latest that a thread has got.
    uint64_t no_deadline_before_ns; // Spares most clock reads a walk over the sleepers.
    // How far early wake-ups have pushed time ahead of threads that could run. It falls again while
    // every thread is blocked.
    uint64_t ahead_ns;
} rtk_queue_set;

extern rtk_queue_set rtk_queues;

// The thread that has been in this state longest; `next` leads to the others.
static inline rtk_thread *rtk_queue_first(rtk_thread_state state) {
    return rtk_queues.of[state].first;
}

#define RTK_EACH(thread, state) \
    for (rtk_thread * (thread) = rtk_queue_first(state); thread; (thread) = (thread)->sched.next)

// Takes the thread out of its queue, and puts it last in the state's.
void rtk_queue_move(rtk_thread *thread, rtk_thread_state state);

static inline bool rtk_thread_sleeps(const rtk_thread *thread) {
    return thread->state == RTK_THREAD_WAITING && thread->sched.wait.deadline_ns != RTK_NEVER;
}

// Of the ready threads that a strategy holds back, the one that has waited longest. May be NULL.
// A hold begins while the thread runs, and ends only as the thread is picked to run again.
static inline rtk_thread *rtk_first_held(void) {
    return rtk_queues.held.first;
}

// False only if no thread is a sleeper. It may still be true just after the last sleeper has woken.
static inline bool rtk_may_have_sleeper(void) {
    return rtk_queues.no_deadline_before_ns != RTK_NEVER;
}

// The sleeper with the earliest deadline, or NULL.
rtk_thread *rtk_first_sleeper(void);
// The latest deadline of a sleeper that the search may wake now, within --slack.
uint64_t rtk_latest_wake_ns(bool self_can_run);
// Lets the sleeper's deadline pass. `is_early`: the canonical schedule wouldn't.
void rtk_wake_sleeper(const rtk_thread *sleeper, bool is_early);
// Readies each sleeper whose deadline is not after `time_ns`. Time never runs backwards.
void rtk_advance_time(uint64_t time_ns);

#endif
