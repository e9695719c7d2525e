// platform.c: each address is a key of both the scheduler and happens-before.
#include "subject/model/platform.h"

#include "subject/base/assert.h"
#include "subject/detect/happens_before.h"
#include "subject/run/effects.h"
#include "subject/sched/portable.h"
#include "subject/sched/scheduler.h"

void rtk_platform_note_call(void) {
    rtk_effects.changes++;
    if (rtk_self) rtk_portable_call(rtk_self, 0);
}

void rtk_platform_before_frame(rtk_thread *self) {
    rtk_portable_beat(self, 0);
}

void rtk_platform_read_clock(rtk_thread *self, uintptr_t pc) {
    rtk_read_clock_ns(self, pc);
}

void rtk_platform_pad_steps(rtk_thread *self, uint64_t least) {
    if (self->steps < least) self->steps = least;
    if (rtk_light.is_portable) rtk_portable_round_up(self);
}

void rtk_platform_queue_step(rtk_thread *self, const void *queue, uintptr_t pc) {
    rtk_step_on(self, RTK_POINT_SYNC, queue, RTK_EFFECT_WRITE, pc);
}

void rtk_platform_queue_added(rtk_thread *self, const void *queue) {
    rtk_order_release(self, queue);
    rtk_wake_all(queue);
}

void rtk_platform_queue_seen(rtk_thread *self, const void *queue) {
    rtk_order_acquire(self, queue);
}

void rtk_platform_queue_lock(rtk_thread *self, const void *queue) {
    rtk_order_acquire(self, queue);
    self->sched.keeps_turn++;
}

void rtk_platform_queue_unlock(rtk_thread *self) {
    RTK_ASSERT(self->sched.keeps_turn > 0);
    self->sched.keeps_turn--;
}

void rtk_platform_callbacks_set(rtk_thread *self, const void *callbacks) {
    rtk_order_release(self, callbacks);
}

void rtk_platform_callbacks_due(rtk_thread *self, const void *callbacks) {
    rtk_order_acquire(self, callbacks);
}

void rtk_platform_wait(rtk_thread *self, const void *device, uint64_t deadline_ns, const char *what,
                       uintptr_t pc) {
    rtk_block_on(self, (rtk_wait){device, deadline_ns, what, .pc = pc});
}

void rtk_platform_device_changed(const void *device) {
    rtk_wake_all(device);
}
