// pending.h: the signals that have been sent and not yet taken, and which thread gets each.
#ifndef RTK_SIGNALS_PENDING_H
#define RTK_SIGNALS_PENDING_H

#include <stdnoreturn.h>

#include "subject/model/signals.h"

typedef enum rtk_signal_origin {
    RTK_FROM_A_CALL,
    RTK_FROM_A_WRITE,
    RTK_FROM_A_TIMER,
    RTK_FROM_OUTSIDE,
} rtk_signal_origin;

// Where a thread stood, in a run that was stuck but for a timer.
typedef struct rtk_standstill {
    const rtk_thread *thread; // NULL: the run wasn't stuck.
    rtk_thread_state state;
    uint32_t call_depth;
    uintptr_t library_call;
    rtk_wait wait;
} rtk_standstill;

typedef struct rtk_signal {
    struct rtk_signal *next;
    siginfo_t info;
    // To send it: the thread, or NULL for the process. While it is pending: the thread that will
    // take it, or NULL if all block it.
    rtk_thread *receiver;
    bool is_for_process;
    rtk_signal_origin origin;
    rtk_moment sent_at; // Or where its timer was set.

    struct rtk_timer *timer;
    // Called as a timer's signal leaves the list. `taker` is NULL if it is discarded.
    void (*on_leaving)(struct rtk_signal *signal, rtk_thread *taker);
    bool is_from_guard; // Its timer expires only once, and the run was stuck until then.
    rtk_standstill standstill;
} rtk_signal;

// Called when a signal's action has changed, or the threads that block it. May be NULL.
extern void (*rtk_pending_on_review)(void);
// The signals that this run has ever sent itself.
extern uint64_t rtk_pending_ever_sent;

// How many threads would take the signal now, if it were sent to the process.
uint32_t rtk_pending_count_takers(int number);
// The `taker` that stands for this thread, if it is one of them. Otherwise 0.
uint64_t rtk_pending_index_of(const rtk_thread *thread, int number);
// Whether the signal would end the program at once. A NULL receiver is the process.
bool rtk_pending_would_kill(int number, const rtk_thread *receiver);
// Whether it would be dropped at once.
bool rtk_pending_would_drop(int number, const rtk_thread *receiver);

// Sends a copy. `sender` may be NULL. `taker` picks among the threads that could take a signal for
// the process; 0 is the one that Linux prefers. False if the signal is ignored.
bool rtk_pending_add(const rtk_signal *signal, rtk_thread *sender, uint64_t taker);
// Those that the thread could take by sigwait.
uint64_t rtk_pending_for(const rtk_thread *thread);
// Those that must interrupt the thread.
uint64_t rtk_pending_due(const rtk_thread *thread);
// Takes the signal of the set that Linux would take first. False if there is none.
bool rtk_pending_take(rtk_thread *self, uint64_t set, rtk_signal *out);
void rtk_pending_discard(int number);
// Finds new receivers, and interrupts them. Call it when the thread has changed an action, its mask
// or what it awaits.
void rtk_pending_review(rtk_thread *self);

// The signals that the program's signalfds read.
typedef struct rtk_signal_watch {
    uint64_t set;
    void (*announce)(uint64_t signals);               // Called as one of them is added.
    bool (*may_be_awaited)(const rtk_thread *waiter); // Whether such a signal could wake it.
} rtk_signal_watch;

extern rtk_signal_watch rtk_pending_watch;

// Such as "SIGTERM" or "SIGRTMIN+1".
void rtk_signal_name(int number, char *out, size_t size);
// Ends the run, for a signal whose default action is to kill or to stop the program.
noreturn void rtk_pending_report_fatal(const rtk_signal *signal);

#endif
