// timers.h: the timers that send a signal or start a thread: alarm, setitimer and timer_create.
// Each function that takes a `pc` is a step. Those that return an int return an error number.
#ifndef RTK_MODEL_TIMERS_H
#define RTK_MODEL_TIMERS_H

#include <signal.h>
#include <time.h>

#include "subject/run/thread.h"

// `which` is ITIMER_REAL or its like. With a NULL `value` it only reads the timer.
int rtk_timer_set_interval(rtk_thread *self, int which, const struct itimerspec *value,
                           struct itimerspec *old, uintptr_t pc);

// The ids count from 0, as the kernel's do.
int rtk_timer_create(rtk_thread *self, clockid_t clock, const struct sigevent *event, int *id,
                     uintptr_t pc);
// With a NULL `value` it only reads the timer.
int rtk_timer_set(rtk_thread *self, int id, int flags, const struct itimerspec *value,
                  struct itimerspec *old, uintptr_t pc);
int rtk_timer_overruns(rtk_thread *self, int id, int *count, uintptr_t pc);
int rtk_timer_delete(rtk_thread *self, int id, uintptr_t pc);

#endif
