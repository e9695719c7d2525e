// fiber_annotations.c: a parked fiber's clock is a sync clock, as a lock's is.
#include "subject/model/fiber_annotations.h"

#include "subject/detect/happens_before.h"
#include "subject/model/annotations.h"
#include "subject/model/user_fibers/follow.h"
#include "subject/model/user_fibers/stacks.h"
#include "subject/run/thread_table.h"
#include "subject/sched/stacks.h"

rtk_fiber_handle *rtk_fiber_handle_current(rtk_thread *self) {
    if (!self->fiber.handle) self->fiber.handle = rtk_take(sizeof *self->fiber.handle);
    return self->fiber.handle;
}

rtk_fiber_handle *rtk_fiber_handle_create(rtk_thread *self) {
    rtk_fiber_handle *handle = rtk_take(sizeof *handle);
    rtk_order_release(self, handle);
    return handle;
}

// The handle's memory isn't used again, so a program that keeps the handle harms nothing.
void rtk_fiber_handle_destroy(rtk_fiber_handle *handle) {
    rtk_order_forget(handle);
}

void rtk_fiber_handle_name(rtk_thread *self, rtk_fiber_handle *handle, const char *name) {
    handle->name = rtk_name_of(name);
    rtk_notice_stack(self);
    rtk_user_fiber *current = self->fiber.current;
    if (handle == self->fiber.handle && current && !current->owner) current->name = handle->name;
}

void rtk_fiber_handle_switch(rtk_thread *self, rtk_fiber_handle *next, bool orders,
                             uintptr_t stack_pointer, uintptr_t pc) {
    rtk_follow_call(self, stack_pointer, pc);
    rtk_fiber_handle *last = rtk_fiber_handle_current(self);
    if (next == last) return;
    last->ignores = self->model.ignoring;
    rtk_annotate_set_ignores(self, (rtk_ignores){0});
    rtk_order_release(self, last);
    if (orders)
        rtk_order_acquire(self, next);
    else
        rtk_order_become(self, next);
    rtk_annotate_set_ignores(self, next->ignores);
    self->fiber.handle = next;
    self->fiber.next_name = next->name;
    // The annotation vouches for the hand-over, however the program has synchronised it.
    self->fiber.next_switch = orders ? RTK_SWITCH_HIDDEN : RTK_SWITCH_UNORDERED;
}

void rtk_annotate_next_stack(rtk_thread *self, const void *bottom, size_t size,
                             uintptr_t stack_pointer, uintptr_t pc) {
    rtk_follow_call(self, stack_pointer, pc);
    if (bottom && size) rtk_stacks_bound(self, (uintptr_t)bottom, (uintptr_t)bottom + size, pc);
}

const void *rtk_annotate_last_stack(rtk_thread *self, size_t *size, uintptr_t stack_pointer,
                                    uintptr_t pc) {
    rtk_follow_call(self, stack_pointer, pc);
    uintptr_t low = self->fiber.last_low, high = self->fiber.last_high;
    *size = high - low;
    if (low) return (const void *)low;
    // A thread's handle lies in its stack's span, so any address in the span finds the thread.
    const rtk_thread *owner = rtk_thread_with_handle((pthread_t)(high - 1));
    return rtk_stack_as_seen(owner ? owner : self, size);
}
