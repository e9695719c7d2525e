// stop_signal.c: has the model deliver the signal to the thread that has the turn.
#include "subject/play/stop_signal.h"

#include <signal.h>

#include "subject/model/signals.h"
#include "subject/play/realtime.h"
#include "subject/play/tape.h"
#include "subject/sched/scheduler.h"

// Linux prefers the main thread too. Another takes the signal only if main is waiting, as in a
// join.
enum { WAIT_FOR_MAIN_NS = 200000000 };

static int delivered; // The signal, or 0.

// 0 if the host has asked for nothing new.
static int pending_signal(void) {
    uint32_t asked = rtk_run.is_live && !delivered ? rtk_run.stream->progress.must_stop : 0;
    return asked == SIGINT || asked == SIGTERM ? (int)asked : 0;
}

static bool is_fatal(int number) {
    struct sigaction action = {0};
    RTK_REAL(sigaction)(number, NULL, &action);
    return action.sa_handler == SIG_DFL;
}

static bool can_take(const rtk_thread *self, int number) {
    static uint64_t first_try_ns;
    if (is_fatal(number) || self->signal_mask & RTK_SIGNAL_BIT(number)) return false;
    if (!first_try_ns) first_try_ns = rtk_realtime_ns();
    return self->id == 0 || rtk_realtime_ns() - first_try_ns > WAIT_FOR_MAIN_NS;
}

void rtk_stop_signal_deliver(void) {
    rtk_thread *self = rtk_self;
    if (!rtk_run.is_play || !self || delivered) return;
    rtk_source *source = self->id ? RTK_SOURCE("signal to another thread") : RTK_SOURCE("signal");
    rtk_tape_turn(source);
    int number = pending_signal();
    if (number && !can_take(self, number)) return;
    if (number) rtk_tape_add(source, &number, sizeof number);
    rtk_entry_copy(rtk_tape_take(source), &number, sizeof number);
    if (!number) return;
    delivered = number;
    rtk_stop_signal_end_if_fatal(number); // A rebuilt game may have lost its handler.
    rtk_signals_pass_on(self, number);
}

bool rtk_stop_signal_cuts_play(void) {
    int number = pending_signal();
    if (number) return is_fatal(number);
    return rtk_run.is_live && rtk_run.stream->progress.must_stop == RTK_STOP_WITH_FRAME;
}

void rtk_stop_signal_end_if_fatal(int number) {
    if (rtk_self && delivered && number == delivered && is_fatal(number)) rtk_scheduler_end();
}
