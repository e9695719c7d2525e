// thread_exit.h: the destructors that run as a thread ends. The model runs them itself, under
// control. libc would run them only after the thread's last turn.
#ifndef RTK_MODEL_THREAD_EXIT_H
#define RTK_MODEL_THREAD_EXIT_H

#include <pthread.h>

#include "subject/run/thread.h"

// libc has made this key. `destroy` may be NULL.
void rtk_thread_exit_add_key(pthread_key_t key, void (*destroy)(void *));
// For a `thread_local` object of the calling thread. The latest object is destroyed first.
void rtk_thread_exit_add_destructor(rtk_thread *self, void (*destroy)(void *), void *object);
// Once its `thread_local` objects are destroyed, the thread will release `atomic`. This stands for
// a store that a library will make to that atomic.
void rtk_thread_exit_add_release(rtk_thread *self, void *atomic);

// Destroys the thread's `thread_local` objects, and then the values of its keys.
void rtk_thread_exit_run_destructors(rtk_thread *self);

#endif
