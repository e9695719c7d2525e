// spinlock.h: pthread spinlocks under control, where a waiter blocks and doesn't spin. Each
// function returns an error number.
#ifndef RTK_MODEL_SPINLOCK_H
#define RTK_MODEL_SPINLOCK_H

#include <pthread.h>

#include "subject/run/thread.h"

int rtk_spinlock_lock(rtk_thread *self, pthread_spinlock_t *lock, uintptr_t pc);
int rtk_spinlock_try(rtk_thread *self, pthread_spinlock_t *lock, uintptr_t pc);
int rtk_spinlock_unlock(rtk_thread *self, pthread_spinlock_t *lock, uintptr_t pc);
int rtk_spinlock_init(rtk_thread *self, pthread_spinlock_t *lock, int sharing, uintptr_t pc);
int rtk_spinlock_destroy(rtk_thread *self, pthread_spinlock_t *lock, uintptr_t pc);

#endif
