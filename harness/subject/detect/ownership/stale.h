// stale.h: a global shared_ptr or weak_ptr still points to its object after its destructor has run.
#ifndef RTK_OWNERSHIP_STALE_H
#define RTK_OWNERSHIP_STALE_H

#include "subject/run/thread.h"

// The thread is about to run the destructors of globals.
void rtk_stale_begin_exit(rtk_thread *thread);
// Clears the word, and the one before it, if they are such a pointer. Only for the end of a run.
void rtk_stale_clear(uintptr_t *word);

#endif
