// streams.h: the lock that flockfile takes on a FILE. Under control it is a mutex of the model's,
// since a thread that waited for libc's own lock would hang the run.
#ifndef RTK_MODEL_STREAMS_H
#define RTK_MODEL_STREAMS_H

#include <pthread.h>
#include <stdio.h>

#include "subject/run/thread.h"

// The stream's recursive mutex, for the functions in mutex.h.
pthread_mutex_t *rtk_stream_mutex(FILE *stream);
// Before input or output. The stream must be open. Waits while another thread has locked it.
void rtk_stream_use(rtk_thread *self, FILE *stream, uintptr_t pc);

#endif
