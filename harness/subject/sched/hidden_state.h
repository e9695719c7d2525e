// hidden_state.h: shows whether a library, which has no hooks, has changed anything in memory.
#ifndef RTK_SCHED_HIDDEN_STATE_H
#define RTK_SCHED_HIDDEN_STATE_H

#include "subject/run/thread.h"

// A hash of the globals, the heap, the mappings, the running thread's TLS and the other threads'
// stacks. So it covers what rtk_callers_fingerprint doesn't. 0 if some of that can't be read.
// It reads all the memory in use, so keep it to a few calls in a search.
uint64_t rtk_hidden_state_print(const rtk_thread *self);

#endif
