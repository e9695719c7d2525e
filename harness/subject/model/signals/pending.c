// pending.c: one list for the whole process, in order of sending.
#include "subject/model/signals/pending.h"

#include "subject/base/assert.h"
#include "subject/base/format.h"
#include "subject/base/memory.h"
#include "subject/detect/happens_before.h"
#include "subject/model/crashes.h"
#include "subject/model/signals/actions.h"
#include "subject/model/signals/delivery.h"
#include "subject/run/finding.h"
#include "subject/run/site.h"
#include "subject/run/thread_table.h"
#include "subject/sched/interrupts.h"
#include "subject/sched/scheduler.h"

void (*rtk_pending_on_review)(void);
uint64_t rtk_pending_ever_sent;
rtk_signal_watch rtk_pending_watch;

static struct {
    rtk_signal *first;
    const rtk_thread *ending; // Takes no more signals, though it is still alive.
} pending;

static uint64_t bit_of(const rtk_signal *signal) {
    return RTK_SIGNAL_BIT(signal->info.si_signo);
}

static bool is_listening(const rtk_thread *thread) {
    return thread->life.alive && thread != pending.ending && thread != rtk_interrupts.timer_thread;
}

static bool would_take(const rtk_thread *thread, int number) {
    return thread && is_listening(thread) &&
           (~thread->signal_mask | thread->model.signals.awaited) & RTK_SIGNAL_BIT(number);
}

// Of the threads that come before `end` in the table, or of all.
static uint32_t count_takers_before(const rtk_thread *end, int number) {
    uint32_t count = 0, rows = end ? end->stack_index : rtk_thread_table_size();
    for (uint32_t row = 0; row < rows; row++) count += would_take(rtk_thread_in_row(row), number);
    return count;
}

uint32_t rtk_pending_count_takers(int number) {
    return count_takers_before(NULL, number);
}

uint64_t rtk_pending_index_of(const rtk_thread *thread, int number) {
    return would_take(thread, number) ? count_takers_before(thread, number) : 0;
}

// The table starts with main, which Linux prefers.
static rtk_thread *find_taker(int number, uint64_t index) {
    uint32_t count = rtk_pending_count_takers(number), row = 0;
    if (!count) return NULL;
    index %= count;
    while (!would_take(rtk_thread_in_row(row), number) || index--) row++;
    return rtk_thread_in_row(row);
}

static bool lets_in(const rtk_thread *thread, int number) {
    return thread && !(thread->signal_mask & RTK_SIGNAL_BIT(number));
}

bool rtk_pending_would_kill(int number, const rtk_thread *receiver) {
    return rtk_disposition_of(number) >= RTK_SIGNAL_KILLS &&
           lets_in(receiver ? receiver : find_taker(number, 0), number);
}

// A signal that is blocked stays pending, since its action may yet change.
bool rtk_pending_would_drop(int number, const rtk_thread *receiver) {
    return rtk_disposition_of(number) == RTK_SIGNAL_IGNORED &&
           lets_in(receiver ? receiver : find_taker(number, 0), number);
}

static void alert_receiver(const rtk_signal *signal) {
    rtk_thread *receiver = signal->receiver;
    if (!receiver) return;
    if (receiver->model.signals.awaited & bit_of(signal))
        rtk_wake_all(&receiver->model.signals.awaited);
    else if (lets_in(receiver, signal->info.si_signo))
        rtk_interrupt(receiver);
}

// A standard signal merges with one that is pending for the same thread, or for the process. A
// timer has a place of its own.
static bool merges(const rtk_signal *fresh, const rtk_signal *earlier) {
    return fresh->info.si_signo == earlier->info.si_signo && fresh->info.si_signo <= SIGSYS &&
           !fresh->timer && fresh->is_for_process == earlier->is_for_process &&
           (fresh->is_for_process || fresh->receiver == earlier->receiver);
}

static rtk_signal *insert(const rtk_signal *signal) {
    rtk_signal **link = &pending.first;
    while (*link && !merges(signal, *link)) link = &(*link)->next;
    if (*link) return *link;
    *link = rtk_take(sizeof **link);
    **link = *signal;
    rtk_order_forget(*link);
    return *link;
}

bool rtk_pending_add(const rtk_signal *signal, rtk_thread *sender, uint64_t taker) {
    rtk_signal fresh = *signal;
    int number = fresh.info.si_signo;
    RTK_ASSERT(!fresh.next && number > 0 && number < NSIG);
    rtk_delivery_prepare();
    rtk_pending_ever_sent |= bit_of(&fresh);
    fresh.is_for_process = !fresh.receiver;
    if (fresh.is_for_process) fresh.receiver = find_taker(number, taker);
    rtk_thread *receiver = fresh.receiver;
    if (receiver && (!is_listening(receiver) || rtk_pending_would_drop(number, receiver)))
        return false;
    if (receiver && rtk_pending_would_kill(number, receiver)) rtk_pending_report_fatal(&fresh);
    if (fresh.is_from_guard && receiver &&
        receiver->sched.wait.key != &receiver->model.signals.awaited)
        fresh.standstill = (rtk_standstill){receiver, receiver->state, receiver->call_depth,
                                            receiver->library_call, receiver->sched.wait};

    rtk_signal *kept = insert(&fresh);
    if (sender) rtk_order_release(sender, kept);
    rtk_effects.changes++;
    rtk_depend(0, RTK_EFFECT_UNKNOWN);
    if (lets_in(kept->receiver, number))
        rtk_delivery_note_sender(kept->receiver, sender,
                                 fresh.origin == RTK_FROM_OUTSIDE ||
                                     fresh.origin == RTK_FROM_A_WRITE);
    alert_receiver(kept);
    if (rtk_pending_watch.set & bit_of(kept)) rtk_pending_watch.announce(bit_of(kept));
    return true;
}

uint64_t rtk_pending_for(const rtk_thread *thread) {
    uint64_t set = 0;
    for (const rtk_signal *at = pending.first; at; at = at->next)
        if (at->is_for_process || at->receiver == thread) set |= bit_of(at);
    return set;
}

uint64_t rtk_pending_due(const rtk_thread *thread) {
    uint64_t set = 0;
    for (const rtk_signal *at = pending.first; at; at = at->next)
        if (at->receiver == thread) set |= bit_of(at);
    return set & ~thread->signal_mask & ~thread->model.signals.awaited;
}

static void remove_at(rtk_signal **link, rtk_thread *taker, rtk_signal *out) {
    rtk_signal *signal = *link;
    *link = signal->next;
    *out = *signal;
    if (taker) rtk_order_acquire(taker, signal);
    rtk_give(signal, sizeof *signal);
    if (out->on_leaving) out->on_leaving(out, taker);
}

// The thread's own signals come before the process's, and then the lowest number.
static int rank_of(const rtk_signal *signal) {
    return signal->is_for_process * NSIG + signal->info.si_signo;
}

bool rtk_pending_take(rtk_thread *self, uint64_t set, rtk_signal *out) {
    rtk_signal **best = NULL;
    for (rtk_signal **link = &pending.first; *link; link = &(*link)->next) {
        const rtk_signal *it = *link;
        if (!(set & bit_of(it)) || !(it->is_for_process || it->receiver == self)) continue;
        if (!best || rank_of(it) < rank_of(*best)) best = link;
    }
    if (!best) return false;
    rtk_effects.changes++;
    rtk_depend(0, RTK_EFFECT_UNKNOWN);
    remove_at(best, self, out);
    return true;
}

// Those with the number, and those for the thread alone.
static void discard(int number, const rtk_thread *thread) {
    rtk_signal unused;
    for (rtk_signal **link = &pending.first; *link;) {
        const rtk_signal *it = *link;
        if (it->info.si_signo == number || (!it->is_for_process && it->receiver == thread))
            remove_at(link, NULL, &unused);
        else
            link = &(*link)->next;
    }
}

void rtk_pending_discard(int number) {
    discard(number, NULL);
}

void rtk_pending_review(rtk_thread *self) {
    for (rtk_signal *at = pending.first; at; at = at->next) {
        int number = at->info.si_signo;
        if (at->is_for_process && !(at->receiver && would_take(at->receiver, number))) {
            at->receiver = would_take(self, number) ? self : find_taker(number, 0);
            rtk_depend(0, RTK_EFFECT_UNKNOWN);
        }
        alert_receiver(at);
    }
    if (rtk_pending_on_review) rtk_pending_on_review();
}

void rtk_signals_end_thread(rtk_thread *self) {
    // A handler may still run after the thread has freed what that uses.
    if (rtk_actions_handled() & ~self->signal_mask) rtk_delivery_open_window(self, 0);
    if (!pending.first && !rtk_pending_on_review) return;
    rtk_deliver(self, 0);
    pending.ending = self;
    discard(0, self);
    rtk_pending_review(self);
    pending.ending = NULL;
}

void rtk_signal_name(int number, char *out, size_t size) {
    if (number <= SIGSYS)
        rtk_format(out, size, "SIG%s", sigabbrev_np(number));
    else
        rtk_format(out, size, "SIGRTMIN+%d", number - SIGRTMIN);
}

void rtk_pending_report_fatal(const rtk_signal *signal) {
    static const char *const deeds[] = {
        [RTK_FROM_A_CALL] = "that %s sent",
        [RTK_FROM_A_WRITE] = "from a write by %s that nothing could take",
        [RTK_FROM_A_TIMER] = "from a timer that %s set",
    };
    int number = signal->info.si_signo;
    char name[32];
    rtk_signal_name(number, name, sizeof name);
    if (rtk_disposition_of(number) == RTK_SIGNAL_STOPS)
        rtk_run_give_up("%s would stop the program, and only another process could let it go on",
                        name);
    if (signal->origin == RTK_FROM_OUTSIDE)
        rtk_run_give_up("the program was killed by a %s from another process", name);
    rtk_crashes_report_handled();
    if (rtk_self && signal->origin == RTK_FROM_A_CALL) rtk_signals_blame_deadlock(rtk_self);

    rtk_finding_record *finding = rtk_finding_open(
        RTK_CRASH, 0, (uint64_t)rtk_site_key(signal->sent_at.site) * NSIG + number);
    if (!finding) rtk_run_end_at_ignored(RTK_CRASH, 0);
    rtk_finding_say(finding, "the program has no handler for %s, and was killed by one ", name);
    rtk_finding_say(finding, deeds[signal->origin], rtk_name_text(signal->sent_at.thread));
    rtk_finding_add_site(finding, "fault", &signal->sent_at, NULL);
    rtk_finding_raise(finding);
}
