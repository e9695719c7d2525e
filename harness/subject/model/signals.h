// signals.h: the program's signal handlers and masks.
//
// The signals of a crash are *reserved*: retake's handler stays installed for them, whatever the
// program asks for under control, and calls the program's handler itself.
#ifndef RTK_MODEL_SIGNALS_H
#define RTK_MODEL_SIGNALS_H

#include <signal.h>

#include "subject/run/thread.h"

void rtk_signals_reserve(int number);
// Always false outside control.
bool rtk_signals_is_reserved(int number);
// As sigaction, inside or outside control.
int rtk_signals_set_action(int number, const struct sigaction *action, struct sigaction *old);
// Does what the program has asked for with a reserved signal. False if the signal would kill it.
bool rtk_signals_call_handler(int number, siginfo_t *info, void *context);

// As pthread_kill. A signal to another thread makes the run inconclusive.
int rtk_signals_send(rtk_thread *self, pthread_t handle, int number);
// As pthread_sigmask, for a set that isn't NULL. The signals of faults stay unblocked.
int rtk_signals_set_mask(rtk_thread *self, int how, const sigset_t *set, sigset_t *old);

#endif
