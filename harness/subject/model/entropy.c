// entropy.c: each draw is a choice of the scheduler, and so is in the recording.
#include "subject/model/entropy.h"

#include "common/base/random.h"
#include "subject/model/access.h"
#include "subject/model/frameworks.h"
#include "subject/run/callers.h"
#include "subject/run/effects.h"
#include "subject/sched/scheduler.h"
#include "subject/sched/setup.h"

uint64_t rtk_entropy_draw(rtk_thread *self, uint64_t bound) {
    return rtk_draw(self, bound);
}

void rtk_entropy_note_use(uintptr_t pc) {
    rtk_search_state *search = rtk_run.search;
    if (search->only.is_counting && !search->had_choice && rtk_framework_made_call(pc))
        search->only.framework_drew = true;
    else
        search->had_choice = true;
}

uint64_t rtk_entropy_draw_seed(rtk_thread *self, uintptr_t pc) {
    rtk_setup_end();
    rtk_entropy_note_use(pc);
    rtk_run.search->only.framework_seeded |= !rtk_run.search->had_choice;
    return rtk_draw_in_passing(self, 0);
}

void rtk_entropy_fill(rtk_thread *self, void *out, size_t size, uintptr_t pc) {
    rtk_on_call_range(out, size, RTK_WRITE, pc);
    bool is_frameworks = rtk_framework_is_starting && !rtk_is_instrumented(self, pc);
    rtk_run.search->only.framework_drew |= is_frameworks;
    // One choice in the recording, however much is asked for.
    rtk_random stream = {is_frameworks ? rtk_draw_in_passing(self, 0) : rtk_draw(self, 0)};
    for (size_t i = 0; i < size; i++) ((uint8_t *)out)[i] = (uint8_t)rtk_random_next(&stream);
}

void rtk_entropy_use_shared_generator(rtk_thread *self, uintptr_t pc) {
    rtk_step_sync(self, pc);
    rtk_run.search->had_choice |= rtk_run.search->only.framework_seeded;
    rtk_effects.changes++;
}
