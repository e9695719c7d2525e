// interrupts.c: readies an interrupted thread, and keeps the wake-ups that it would miss.
#include "subject/sched/interrupts.h"

#include "subject/base/assert.h"
#include "subject/base/memory.h"
#include "subject/sched/queues.h"

rtk_interrupt_state rtk_interrupts;

void rtk_interrupt(rtk_thread *thread) {
    RTK_ASSERT(rtk_interrupts.at_step && thread->state != RTK_THREAD_ENDED);
    rtk_flag_interrupt(thread);
    if (thread->state <= RTK_THREAD_READY || !rtk_takes_interrupt(thread)) return;
    if (thread->state == RTK_THREAD_WAITING)
        rtk_interrupts_set_aside(thread, thread->sched.wait.key);
    rtk_queue_move(thread, RTK_THREAD_READY);
}

void rtk_interrupts_set_aside(rtk_thread *thread, const void *key) {
    RTK_ASSERT(!thread->sched.wait_aside);
    // Not on the thread's stack, since a handler may jump out and never come back.
    rtk_wait_aside *wait = rtk_take(sizeof *wait);
    *wait = (rtk_wait_aside){rtk_interrupts.waits_aside, key, false};
    rtk_interrupts.waits_aside = thread->sched.wait_aside = wait;
}

void rtk_interrupts_wake_aside(const void *key) {
    for (rtk_wait_aside *wait = rtk_interrupts.waits_aside; wait; wait = wait->next)
        wait->was_woken |= wait->key == key;
}

bool rtk_interrupts_take_up(rtk_wait_aside *wait) {
    rtk_wait_aside **link = &rtk_interrupts.waits_aside;
    while (*link != wait) link = &(*link)->next;
    *link = wait->next;
    bool was_woken = wait->was_woken;
    rtk_give(wait, sizeof *wait);
    return was_woken;
}
