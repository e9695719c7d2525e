// waiting.c: the calls that wait for a signal.
#include <errno.h>

#include "subject/model/signals/actions.h"
#include "subject/model/signals/delivery.h"
#include "subject/model/signals/pending.h"
#include "subject/model/time.h"
#include "subject/model/waits.h"
#include "subject/run/thread_table.h"
#include "subject/sched/interrupts.h"
#include "subject/sched/queues.h"

// What a thread waits for, which also tells which call it is in.
static const char in_sigwait[] = "a signal, in sigwait",
                  in_sigsuspend[] = "a signal, in sigsuspend", in_pause[] = "a signal, in pause";

static rtk_wait_end await(rtk_thread *self, const char *what, uint64_t deadline_ns, uintptr_t pc) {
    rtk_wait wait = {&self->model.signals.awaited, deadline_ns, what, .pc = pc};
    return rtk_wait_in_call(self, wait, RTK_RESTART_NEVER);
}

uint64_t rtk_signals_pending(rtk_thread *self, uintptr_t pc) {
    rtk_delivery_step(self, pc);
    rtk_signals_collect();
    return rtk_pending_for(self) & self->signal_mask;
}

static void stop_awaiting(rtk_thread *const *self) {
    (*self)->model.signals.awaited = 0;
    rtk_pending_review(*self);
}

int rtk_signals_await(rtk_thread *self, const sigset_t *set, siginfo_t *out,
                      const struct timespec *span, bool restarts, uintptr_t pc) {
    if (!rtk_time_is_valid(span) || (span && span->tv_sec < 0)) return EINVAL;
    rtk_delivery_step(self, pc);
    rtk_cancellation_point(self, pc);
    rtk_signals_collect();
    uint64_t deadline_ns = rtk_deadline_after(span);
    uint64_t wanted = rtk_signal_bits(set) & RTK_BLOCKABLE_SIGNALS;

    __attribute__((cleanup(stop_awaiting))) rtk_thread *waiter = self;
    waiter->model.signals.awaited = wanted;
    rtk_signal signal;
    for (rtk_wait_end end = RTK_WAIT_WOKEN; !rtk_pending_take(self, wanted, &signal);
         end = await(self, in_sigwait, deadline_ns, pc)) {
        if (end == RTK_WAIT_TIMED_OUT) return EAGAIN;
        if (end == RTK_WAIT_INTERRUPTED && !restarts) return EINTR;
    }
    *out = signal.info;
    return 0;
}

int rtk_signals_suspend(rtk_thread *self, const sigset_t *mask, uintptr_t pc) {
    rtk_delivery_step(self, pc);
    uint64_t saved = rtk_wait_swap_mask(self, mask);
    rtk_wait_end end;
    do {
        // With no handler the program can only be waiting for its alarm to kill it. Otherwise such
        // an alarm is a guard, which mustn't hide a lost wake-up.
        bool awaits_death = !rtk_actions_handled() && rtk_interrupts.alarm_ns;
        end = await(self, mask ? in_sigsuspend : in_pause,
                    awaits_death ? rtk_interrupts.alarm_ns : RTK_NEVER, pc);
    } while (end != RTK_WAIT_INTERRUPTED);
    rtk_wait_restore_mask(self, saved, pc);
    return EINTR;
}

static bool may_read_signal(const rtk_thread *waiter) {
    return rtk_pending_watch.set && rtk_pending_watch.may_be_awaited(waiter);
}

static bool waits_for_signal(const rtk_thread *thread) {
    return thread->state == RTK_THREAD_WAITING &&
           (thread->sched.wait.key == &thread->model.signals.awaited || may_read_signal(thread));
}

static uint64_t signals_that_wake(const rtk_thread *waiter) {
    if (may_read_signal(waiter)) return rtk_pending_watch.set;
    uint64_t awaited = waiter->model.signals.awaited;
    return awaited ? awaited : rtk_actions_handled() & ~waiter->signal_mask;
}

bool rtk_signals_listen_to_children(void) {
    // The others mostly come from a terminal, a timer or a fault.
    uint64_t usual = RTK_SIGNAL_BIT(SIGCHLD) | RTK_SIGNAL_BIT(SIGUSR1) | RTK_SIGNAL_BIT(SIGUSR2) |
                     -RTK_SIGNAL_BIT(SIGRTMIN);
    RTK_EACH (thread, RTK_THREAD_WAITING)
        if (waits_for_signal(thread) && thread->id == 0) return true;
    uint64_t heard = rtk_actions_handled() | rtk_pending_watch.set;
    RTK_EACH (thread, RTK_THREAD_WAITING) heard |= thread->model.signals.awaited;
    return heard & usual;
}

// A server runs until it is told to stop: its main thread waits for a signal, or joins one that
// does. If the program sends that signal itself, the wait is for a wake-up that was lost.
void rtk_signals_require_sender(void) {
    const rtk_thread *last = rtk_thread_with_id(0);
    if (!last || !last->life.alive) last = rtk_queue_first(RTK_THREAD_WAITING);
    for (int hops = 0; last && !waits_for_signal(last) && hops < RTK_MAX_LIVE_THREADS; hops++) {
        const uint32_t *holder = last->state == RTK_THREAD_WAITING ? last->sched.wait.holder : NULL;
        last = holder && *holder ? rtk_thread_with_id(*holder - 1) : NULL;
    }
    if (!last || !waits_for_signal(last) || signals_that_wake(last) & rtk_pending_ever_sent) return;
    bool reads = may_read_signal(last);
    rtk_run_meet_limit(0,
                       "'%s' %s %s, and waits for a signal that the program hasn't sent itself; "
                       "retake doesn't control other processes",
                       rtk_name_text(last->name), reads ? "has a" : "called",
                       reads ? "signalfd" : strrchr(last->sched.wait.what, ' ') + 1);
}
