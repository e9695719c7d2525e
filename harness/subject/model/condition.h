// condition.h: condition variables under control. Each function takes the address of the program's
// call, and returns an error number.
#ifndef RTK_MODEL_CONDITION_H
#define RTK_MODEL_CONDITION_H

#include <pthread.h>
#include <time.h>

#include "subject/run/thread.h"

// The clock that the condition variable was initialized with.
clockid_t rtk_cond_clock(const pthread_cond_t *cond);
// A NULL time is no deadline. The search may end the wait with a spurious wake-up.
int rtk_cond_wait(rtk_thread *self, pthread_cond_t *cond, pthread_mutex_t *mutex, clockid_t clock,
                  const struct timespec *time, uintptr_t pc);
int rtk_cond_signal(rtk_thread *self, pthread_cond_t *cond, bool all, uintptr_t pc);
// Blocks until no thread waits on the condition variable, as glibc does. That is how the destructor
// of a static condition variable can hang a program's exit.
int rtk_cond_destroy(rtk_thread *self, pthread_cond_t *cond, uintptr_t pc);
int rtk_cond_init(rtk_thread *self, pthread_cond_t *cond, const pthread_condattr_t *attributes,
                  uintptr_t pc);

#endif
