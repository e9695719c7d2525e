// rwlock.h: reader-writer locks under control. They prefer readers unless they were made to prefer
// writers, as glibc's do. Each function returns an error number.
#ifndef RTK_MODEL_RWLOCK_H
#define RTK_MODEL_RWLOCK_H

#include <pthread.h>
#include <time.h>

#include "subject/run/thread.h"

// A NULL time is no deadline.
int rtk_rwlock_lock(rtk_thread *self, pthread_rwlock_t *lock, bool write, clockid_t clock,
                    const struct timespec *time, uintptr_t pc);
int rtk_rwlock_try(rtk_thread *self, pthread_rwlock_t *lock, bool write, uintptr_t pc);
int rtk_rwlock_unlock(rtk_thread *self, pthread_rwlock_t *lock, uintptr_t pc);
int rtk_rwlock_init(rtk_thread *self, pthread_rwlock_t *lock,
                    const pthread_rwlockattr_t *attributes, uintptr_t pc);
int rtk_rwlock_destroy(rtk_thread *self, pthread_rwlock_t *lock, uintptr_t pc);

#endif
