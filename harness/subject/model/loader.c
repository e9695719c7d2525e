// loader.c: one key stands for the lock.
#include "subject/model/loader.h"

#include "subject/base/assert.h"
#include "subject/detect/happens_before.h"
#include "subject/run/modules.h"
#include "subject/sched/scheduler.h"

static const char loader_lock;

void rtk_loader_enter(rtk_thread *self, uintptr_t pc) {
    rtk_step_sync(self, pc);
    rtk_order_acquire(self, &loader_lock);
    self->sched.keeps_turn++;
}

void rtk_loader_leave(rtk_thread *self) {
    RTK_ASSERT(self->sched.keeps_turn > 0);
    self->sched.keeps_turn--;
    // The library may be gone by the end of the run, and the host must look for traced functions.
    if (rtk_run.detailed && rtk_run.request->tracing.size) rtk_modules_send();
    rtk_order_release(self, &loader_lock);
}
