// platform.h: what a platform layer, such as SDL, does to the scheduler.
//
// retake keeps such a layer's event queue and runs its audio callback itself (play/). A real layer
// guards those with locks of its own, and these calls stand in for them. A `queue`, a `callbacks`
// or a `device` is any address that stands for that thing.
#ifndef RTK_MODEL_PLATFORM_H
#define RTK_MODEL_PLATFORM_H

#include "subject/run/run.h"

// Any call to a device is progress, so a loop that makes one is no spin.
void rtk_platform_note_call(void);
// A frame is about to end or begin, which decides the input that other threads get.
void rtk_platform_before_frame(rtk_thread *self);
// The call depends on the time. Like any clock read it is a step, and moves the clock on.
void rtk_platform_read_clock(rtk_thread *self, uintptr_t pc);
// Raises the thread's count of steps to `least`, after work whose length depends on the machine.
void rtk_platform_pad_steps(rtk_thread *self, uint64_t least);

// The step before a call uses the queue.
void rtk_platform_queue_step(rtk_thread *self, const void *queue, uintptr_t pc);
// An event has been added. That wakes the queue's waiters, and happens before the next `seen`.
void rtk_platform_queue_added(rtk_thread *self, const void *queue);
void rtk_platform_queue_seen(rtk_thread *self, const void *queue);
// These go around the game's code that runs under the queue's lock, where no other thread may run.
void rtk_platform_queue_lock(rtk_thread *self, const void *queue);
void rtk_platform_queue_unlock(rtk_thread *self);

// To set a callback happens before each later call of it, on any thread.
void rtk_platform_callbacks_set(rtk_thread *self, const void *callbacks);
void rtk_platform_callbacks_due(rtk_thread *self, const void *callbacks);

// Waits for a device or a queue to change, or with NULL only for the deadline. `what` follows
// "waits for" in a finding.
void rtk_platform_wait(rtk_thread *self, const void *device, uint64_t deadline_ns, const char *what,
                       uintptr_t pc);
// Wakes the device's waiters. It orders no accesses.
void rtk_platform_device_changed(const void *device);

#endif
