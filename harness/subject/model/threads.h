// threads.h: the program's threads, from their creation to their join.
#ifndef RTK_MODEL_THREADS_H
#define RTK_MODEL_THREADS_H

#include <pthread.h>

#include "subject/run/thread.h"

// As the pthread functions of like names. Each returns an error number.
int rtk_create(rtk_thread *self, pthread_t *handle, const pthread_attr_t *attributes,
               void *(*start)(void *), void *argument, uintptr_t pc);
int rtk_join(rtk_thread *self, pthread_t handle, void **result, uint64_t deadline_ns, uintptr_t pc);
int rtk_detach(pthread_t handle);
int rtk_get_thread_attributes(pthread_t handle, pthread_attr_t *out);
// In reports alone.
void rtk_rename_thread(rtk_thread *thread, const char *name);
int rtk_set_thread_name(pthread_t handle, const char *name);
int rtk_get_thread_name(pthread_t handle, char *out, size_t size);

// As sched_yield.
void rtk_give_way(rtk_thread *self, uintptr_t pc);

// The body of each thread: its start routine, and then its destructors.
void rtk_run_thread(rtk_thread *self);
// Makes pthread_exit unwind only as far as rtk_run_thread. Call it again after libc has registered
// a cancellation buffer of its own.
void rtk_catch_thread_exit(rtk_thread *self);

#endif
