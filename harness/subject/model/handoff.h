// handoff.h: a library passes work from one thread to another, by synchronisation that we can't
// see. What the sender did before is ordered before what the receiver does after. `key` is any
// address that both sides know, such as the library's handle.
#ifndef RTK_MODEL_HANDOFF_H
#define RTK_MODEL_HANDOFF_H

#include "subject/run/thread.h"

// Neither is a step.
void rtk_handoff_send(rtk_thread *self, const void *key);
void rtk_handoff_receive(rtk_thread *self, const void *key);
// A step alone, before a call that may wait for a sender. The handle must be alive.
void rtk_handoff_approach(rtk_thread *self, const void *handle, uintptr_t pc);
// Lets other threads run until the spinlock's word has another value than this.
void rtk_handoff_outwait(rtk_thread *self, const volatile int *word, int locked, uintptr_t pc);
// A step and then a send, for a call that may make the receiver run. The handle must be alive.
void rtk_handoff_signal(rtk_thread *self, const void *handle, uintptr_t pc);

#endif
