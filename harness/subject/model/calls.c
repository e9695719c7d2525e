// calls.c: tells the detector of dangling stack pointers about a return.
#include "subject/model/calls.h"

#include "subject/detect/returns.h"
#include "subject/detect/unset/watch.h"
#include "subject/model/local_lives.h"
#include "subject/model/user_fibers/follow.h"

void rtk_calls_show_to_watch(const rtk_thread *self) {
    rtk_watch_note_call(self);
}

void rtk_calls_leave_shared(rtk_thread *self, uintptr_t stack_pointer, uintptr_t pc) {
    if (self->fiber.exit_trap) {
        rtk_follow_return(self, stack_pointer, pc);
    } else if (self->call_depth) {
        rtk_returns_note(self, stack_pointer, pc);
        self->shared_depth = --self->call_depth;
    }
    if (self->model.local_lives) rtk_local_lives_end_returned(self);
}
