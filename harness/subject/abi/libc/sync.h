// sync.h: pthreads under control, for the other APIs that are built on them. Each takes its
// caller's address, and returns an error number.
#ifndef RTK_ABI_LIBC_SYNC_H
#define RTK_ABI_LIBC_SYNC_H

#include "subject/abi/shim.h"
#include "subject/model/mutex.h"
#include "subject/model/threads.h"

int rtk_cond_wait(rtk_thread *self, pthread_cond_t *cond, pthread_mutex_t *mutex, clockid_t clock,
                  const struct timespec *time, uintptr_t pc);
int rtk_cond_signal(rtk_thread *self, pthread_cond_t *cond, bool all, uintptr_t pc);
int rtk_once(rtk_thread *self, pthread_once_t *once, void (*routine)(void), uintptr_t pc);

#endif
