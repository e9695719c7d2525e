// mutex.h: pthread mutexes under control, also for the APIs that are built on them. Each function
// takes the address of the program's call, and returns an error number.
#ifndef RTK_MODEL_MUTEX_H
#define RTK_MODEL_MUTEX_H

#include <pthread.h>
#include <time.h>

#include "subject/run/thread.h"

// Whether this run has tried a lock, or waited for one with a deadline.
extern bool rtk_has_tried_lock;

int rtk_mutex_init(rtk_thread *self, pthread_mutex_t *mutex, const pthread_mutexattr_t *attributes,
                   uintptr_t pc);
// A NULL time is no deadline.
int rtk_mutex_lock(rtk_thread *self, pthread_mutex_t *mutex, clockid_t clock,
                   const struct timespec *time, uintptr_t pc);
int rtk_mutex_try(rtk_thread *self, pthread_mutex_t *mutex, uintptr_t pc);
int rtk_mutex_unlock(rtk_thread *self, pthread_mutex_t *mutex, uintptr_t pc);
int rtk_mutex_destroy(rtk_thread *self, pthread_mutex_t *mutex, uintptr_t pc);
int rtk_mutex_make_consistent(rtk_thread *self, pthread_mutex_t *mutex, uintptr_t pc);
// Passes on the robust mutexes that the thread still holds.
void rtk_mutex_end_thread(rtk_thread *self);

// Lock and unlock as part of a larger operation, such as a wait on a condition variable, which has
// taken its own step. Neither takes a step, except that rtk_mutex_take may block.
int rtk_mutex_take(rtk_thread *self, pthread_mutex_t *mutex, uint64_t deadline_ns, uintptr_t pc);
int rtk_mutex_give(rtk_thread *self, pthread_mutex_t *mutex, uintptr_t pc);

// A finding if the thread holds any mutex.
void rtk_mutex_require_none(const rtk_thread *self, uintptr_t pc);

#endif
