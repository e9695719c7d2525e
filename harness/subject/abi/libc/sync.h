// sync.h: pthreads under control, for the other APIs that are built on them. Each takes its
// caller's address, and returns an error number.
#ifndef RTK_ABI_LIBC_SYNC_H
#define RTK_ABI_LIBC_SYNC_H

#include "subject/abi/shim.h"

int rtk_mutex_try(rtk_thread *self, pthread_mutex_t *mutex, uintptr_t pc);
// These two are no step unless they wait.
int rtk_mutex_take(rtk_thread *self, pthread_mutex_t *mutex, uint64_t deadline_ns, uintptr_t pc);
int rtk_mutex_give(rtk_thread *self, pthread_mutex_t *mutex, uintptr_t pc);

// A NULL time is no deadline.
int rtk_mutex_lock(rtk_thread *self, pthread_mutex_t *mutex, clockid_t clock,
                   const struct timespec *time, uintptr_t pc);
int rtk_mutex_unlock(rtk_thread *self, pthread_mutex_t *mutex, uintptr_t pc);
int rtk_mutex_destroy(rtk_thread *self, pthread_mutex_t *mutex, uintptr_t pc);
int rtk_cond_wait(rtk_thread *self, pthread_cond_t *cond, pthread_mutex_t *mutex, clockid_t clock,
                  const struct timespec *time, uintptr_t pc);
int rtk_cond_signal(rtk_thread *self, pthread_cond_t *cond, bool all, uintptr_t pc);
int rtk_once(rtk_thread *self, pthread_once_t *once, void (*routine)(void), uintptr_t pc);

int rtk_create(rtk_thread *self, pthread_t *handle, const pthread_attr_t *attributes,
               void *(*start)(void *), void *argument, uintptr_t pc);
int rtk_join(rtk_thread *self, pthread_t handle, void **result, uint64_t deadline_ns, uintptr_t pc);

// The body of each thread: its start routine, and then its destructors.
void rtk_run_thread(rtk_thread *self);
// Makes pthread_exit unwind only as far as rtk_run_thread, though libc has asked to catch it since.
void rtk_catch_thread_exit(rtk_thread *self);

#endif
