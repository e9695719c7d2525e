// actions.h: what the program has asked to happen at each signal.
#ifndef RTK_SIGNALS_ACTIONS_H
#define RTK_SIGNALS_ACTIONS_H

#include "subject/model/signals.h"

typedef enum rtk_disposition {
    RTK_SIGNAL_IGNORED,
    RTK_SIGNAL_HANDLED,
    RTK_SIGNAL_KILLS,
    RTK_SIGNAL_STOPS,
} rtk_disposition;

// libc keeps the first real-time signals for itself.
static inline bool rtk_signal_is_valid(int number) {
    return number > 0 && number < NSIG && (number <= SIGSYS || number >= SIGRTMIN);
}

bool rtk_signal_is_reserved(int number);
const struct sigaction *rtk_action_of(int number);
rtk_disposition rtk_disposition_of(int number);
// The signals for which the program has set a handler under control.
uint64_t rtk_actions_handled(void);
// The action of a signal that is being delivered, which may be good for this time only.
struct sigaction rtk_action_use(rtk_thread *self, int number);

#endif
