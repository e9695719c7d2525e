// interrupts.h: makes a thread break off what it is doing, for a signal or a cancellation.
//
// The scheduler knows neither of those. The model interrupts a thread, and is called back when that
// thread next has the turn:
//
//   at a step   An interrupted thread stops at every step, plain accesses and unlocks too, until
//               the model clears `is_interrupted`. Every strategy then makes the same stops, so the
//               model's choices there replay.
//   in a wait   The thread leaves the queue of waiters, and its wait is *set aside*. A wake-up that
//               comes meanwhile is kept there. Unless the wait is interruptible, it is taken up
//               again afterwards, and its caller notices nothing.
//
// A thread that keeps its turn holds a lock of libc's, and isn't interrupted until it lets go.
#ifndef RTK_SCHED_INTERRUPTS_H
#define RTK_SCHED_INTERRUPTS_H

#include "subject/run/thread.h"

typedef struct rtk_wait_aside {
    struct rtk_wait_aside *next;
    const void *key;
    bool was_woken;
} rtk_wait_aside;

// The model sets each function once it needs it.
typedef struct rtk_interrupt_state {
    // `at_work` must be called, at each point and each checkpoint of every thread.
    bool watches_work;
    rtk_wait_aside *waits_aside;

    // True if the program's code has run. `is_point`: the step is no plain access and no unlock.
    bool (*at_step)(rtk_thread *self, bool is_point, uintptr_t pc);
    // Must clear `is_interrupted`. True if the wait is to end, as if it had been woken.
    bool (*in_wait)(rtk_thread *self, const rtk_wait *wait);
    void (*at_work)(rtk_thread *self);
    // The thread was parked for spinning while this much time passed. RTK_NEVER: until nothing else
    // was left to happen.
    void (*after_spin)(rtk_thread *self, uint64_t span_ns);

    // The clock stops at `alarm_ns`, unless that is 0, and `at_alarm` must then move it on.
    uint64_t alarm_ns;
    void (*at_alarm)(void);
    // A thread of retake's own, which sleeps until the next timer expires. May be NULL.
    rtk_thread *timer_thread;
    uint64_t expiries, idle_expiries; // Of timers. The second, while no thread had any other hope.

    // No thread is ready, and time is about to jump to the deadline. These may ready some. The
    // second is for a run that is otherwise stuck, and gets RTK_NEVER.
    void (*when_idle)(uint64_t deadline_ns), (*when_stuck)(uint64_t deadline_ns);
} rtk_interrupt_state;

extern rtk_interrupt_state rtk_interrupts;

// The thread may be the running one.
void rtk_interrupt(rtk_thread *thread);

// The part of that which is safe in a real signal's handler. It readies no thread that waits.
static inline void rtk_flag_interrupt(rtk_thread *thread) {
    thread->sched.is_interrupted = true;
    thread->stop_at = thread->fiber.planned_stop = 0;
}

// The rest is for the scheduler.

static inline bool rtk_takes_interrupt(const rtk_thread *thread) {
    return thread->sched.is_interrupted && !thread->sched.keeps_turn && !thread->observing;
}

// Leaves the wait that is set aside in the thread's `wait_aside`.
void rtk_interrupts_set_aside(rtk_thread *thread, const void *key);
void rtk_interrupts_wake_aside(const void *key);
// Returns whether it was woken.
bool rtk_interrupts_take_up(rtk_wait_aside *wait);

#endif
