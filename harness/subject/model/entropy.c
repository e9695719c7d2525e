// entropy.c: each draw is a choice of the scheduler, and so is in the recording.
#include "subject/model/entropy.h"

#include "common/base/random.h"
#include "subject/model/access.h"
#include "subject/run/effects.h"
#include "subject/sched/scheduler.h"

uint64_t rtk_entropy_draw(rtk_thread *self, uint64_t bound) {
    return rtk_draw(self, bound);
}

void rtk_entropy_fill(rtk_thread *self, void *out, size_t size, uintptr_t pc) {
    rtk_on_call_range(out, size, RTK_WRITE, pc);
    // One choice in the recording, however much is asked for.
    rtk_random stream = {rtk_draw(self, 0)};
    for (size_t i = 0; i < size; i++) ((uint8_t *)out)[i] = (uint8_t)rtk_random_next(&stream);
}

void rtk_entropy_use_shared_generator(rtk_thread *self, uintptr_t pc) {
    rtk_step_sync(self, pc);
    rtk_effects.changes++;
}
