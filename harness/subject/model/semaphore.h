// semaphore.h: POSIX semaphores under control. Each function returns an error number.
#ifndef RTK_MODEL_SEMAPHORE_H
#define RTK_MODEL_SEMAPHORE_H

#include <semaphore.h>
#include <time.h>

#include "subject/run/thread.h"

// A NULL time is no deadline.
int rtk_semaphore_wait(rtk_thread *self, sem_t *semaphore, clockid_t clock,
                       const struct timespec *time, uintptr_t pc);
int rtk_semaphore_try(rtk_thread *self, sem_t *semaphore, uintptr_t pc);
int rtk_semaphore_post(rtk_thread *self, sem_t *semaphore, uintptr_t pc);
int rtk_semaphore_value(rtk_thread *self, sem_t *semaphore, int *value, uintptr_t pc);
int rtk_semaphore_destroy(rtk_thread *self, sem_t *semaphore, uintptr_t pc);
int rtk_semaphore_init(rtk_thread *self, sem_t *semaphore, int is_shared, unsigned value,
                       uintptr_t pc);

#endif
