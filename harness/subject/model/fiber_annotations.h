// fiber_annotations.h: what a program tells the sanitizers of its fibers.
//
// To ThreadSanitizer each fiber is a thread of its own, and a switch orders the two unless it asks
// not to. Here a switch that orders needs no second slot in the vector clocks, so a program may
// have any number of fibers. Which stack is running is follow.h's matter, and not the annotations'.
#ifndef RTK_MODEL_FIBER_ANNOTATIONS_H
#define RTK_MODEL_FIBER_ANNOTATIONS_H

#include "subject/run/thread.h"

// What ThreadSanitizer's functions know a fiber by. Its address is the key of the fiber's clock.
typedef struct rtk_fiber_handle {
    rtk_name name;
    rtk_ignores ignores; // While it is parked.
} rtk_fiber_handle;

rtk_fiber_handle *rtk_fiber_handle_current(rtk_thread *self);
rtk_fiber_handle *rtk_fiber_handle_create(rtk_thread *self);
void rtk_fiber_handle_destroy(rtk_fiber_handle *handle);
void rtk_fiber_handle_name(rtk_thread *self, rtk_fiber_handle *handle, const char *name);
void rtk_fiber_handle_switch(rtk_thread *self, rtk_fiber_handle *next, bool orders,
                             uintptr_t stack_pointer, uintptr_t pc);

// AddressSanitizer's: the thread is about to switch to this stack.
void rtk_annotate_next_stack(rtk_thread *self, const void *bottom, size_t size,
                             uintptr_t stack_pointer, uintptr_t pc);
// It has switched. Gives the stack that it came from.
const void *rtk_annotate_last_stack(rtk_thread *self, size_t *size, uintptr_t stack_pointer,
                                    uintptr_t pc);

#endif
