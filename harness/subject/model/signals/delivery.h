// delivery.h: when an interrupted thread runs its handlers, and how.
#ifndef RTK_SIGNALS_DELIVERY_H
#define RTK_SIGNALS_DELIVERY_H

#include "subject/model/signals.h"

// Of the first handler that ran, which decides what becomes of an interrupted call.
typedef enum rtk_delivered {
    RTK_NO_HANDLER_RAN,
    RTK_HANDLER_RESTARTS,
    RTK_HANDLER_INTERRUPTS,
} rtk_delivered;

// Call it before any thread is interrupted.
void rtk_delivery_prepare(void);
// The thread is about to be interrupted. `sender` may be NULL. `is_urgent`: the search may not put
// the interrupt off.
void rtk_delivery_note_sender(rtk_thread *thread, const rtk_thread *sender, bool is_urgent);
// Whether the thread's interrupt must come before whatever the thread does next.
bool rtk_delivery_is_overdue(const rtk_thread *self);

// Runs the handlers of all signals that are due, and acts on an asynchronous cancellation.
rtk_delivered rtk_deliver(rtk_thread *self, uintptr_t pc);
// The same, in a call that has a mask of its own. `mask` is the thread's again afterwards.
rtk_delivered rtk_deliver_and_restore(rtk_thread *self, uint64_t mask, uintptr_t pc);
// The step of a call about signals. As in any system call, those that are due are delivered.
void rtk_delivery_step(rtk_thread *self, uintptr_t pc);
// Ends a call from which on an interrupt may come. A sender can run at this step, and the search
// can put its interrupt off to any of the plain accesses that follow the call.
void rtk_delivery_open_window(rtk_thread *self, uintptr_t pc);

#endif
