// wakes.h: lets a suppression turn off the spurious wake-ups of one wait. A wait has a key, which
// the host mutes as it does a finding's (known.h).
#ifndef RTK_RUN_WAKES_H
#define RTK_RUN_WAKES_H

#include "subject/run/thread.h"

// The running thread's wait at `pc` is about to wake spuriously. False if it is muted, and so must
// not. Otherwise a detailed run tells the host of it.
bool rtk_wake_admit(const rtk_thread *self, uintptr_t pc);

#endif
