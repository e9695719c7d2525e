// barrier.h: pthread barriers and libc++'s std::barrier, under control.
#ifndef RTK_MODEL_BARRIER_H
#define RTK_MODEL_BARRIER_H

#include <pthread.h>

#include "subject/run/thread.h"

// After libc has initialized the barrier for `count` threads.
int rtk_barrier_init(rtk_thread *self, pthread_barrier_t *barrier,
                     const pthread_barrierattr_t *attributes, unsigned count, uintptr_t pc);
int rtk_barrier_destroy(rtk_thread *self, pthread_barrier_t *barrier, uintptr_t pc);
// Waits for the round's other threads. True for the last to arrive.
bool rtk_barrier_wait(rtk_thread *self, pthread_barrier_t *barrier, uintptr_t pc);

// For a barrier whose arrivals a library counts, by `arrive`, which never waits. True for the last
// thread to arrive, which is then ordered after every arrival: that thread runs the completion and
// releases the others, by atomics in the program's own code.
bool rtk_barrier_arrive(rtk_thread *self, void *barrier, bool (*arrive)(void *, uint8_t phase),
                        uint8_t phase, uintptr_t pc);

#endif
