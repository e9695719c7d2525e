// access.c: the accesses that are too rare or too large to inline into a hook.
#include "subject/model/access.h"

#include "subject/detect/returns.h"
#include "subject/detect/unset/watch.h"
#include "subject/detect/virtuals.h"
#include "subject/model/user_fibers/follow.h"

void rtk_access_stop_and_make(rtk_thread *self, uintptr_t address, size_t size, rtk_access access,
                              uintptr_t pc) {
    bool is_followed = self->fiber.exit_trap;
    if (is_followed) rtk_follow_call(self, (uintptr_t)__builtin_dwarf_cfa(), pc);
    if (!(is_followed || rtk_run.is_watched) || self->steps >= self->fiber.planned_stop)
        rtk_stop_at_access(self, address, pc);
    if (is_followed) rtk_returns_check_fibers(self, address, access & RTK_WRITE, pc);
    // gcc has made its check already, and since then another thread may have left the function.
    if (rtk_is_on_other_stack(self, address))
        rtk_bounds_check(self, address, size, access & RTK_WRITE, pc);
    if (rtk_run.is_watched) rtk_watch_note_access(self, address, size, access & RTK_WRITE, pc);
    rtk_access_make(self, address, size, access, pc);
}

void rtk_on_vptr_store(rtk_thread *self, void **vptr, const void *table, uintptr_t pc) {
    rtk_step_access(self, (uintptr_t)vptr, pc);
    // A destructor may store the pointer that is there already, which harms no virtual call.
    if (*vptr == table) return;
    rtk_note_write(self, (uintptr_t)vptr);
    rtk_access_check(self, (uintptr_t)vptr, sizeof *vptr, RTK_WRITE, pc);
    rtk_virtuals_note_change(self, vptr, pc);
}

static inline void on_bytes(rtk_thread *self, uintptr_t address, size_t size, rtk_access access,
                            bool is_change, uintptr_t pc) {
    rtk_step_access(self, address, pc);
    if (rtk_run.is_watched) rtk_watch_note_access(self, address, size, access & RTK_WRITE, pc);
    if (is_change) rtk_note_write(self, address);
    if (self->fiber.exit_trap) rtk_returns_check_fibers(self, address, access & RTK_WRITE, pc);
    rtk_access_range(self, address, size, access, pc);
}

void rtk_on_bytes(rtk_thread *self, uintptr_t address, size_t size, rtk_access access,
                  uintptr_t pc) {
    on_bytes(self, address, size, access, access & RTK_WRITE, pc);
}

void rtk_on_call_answer(rtk_thread *self, const void *address, size_t size, uintptr_t pc) {
    if (!rtk_is_instrumented(self, pc))
        rtk_on_library_range(address, size, RTK_WRITE, pc);
    else if (size)
        on_bytes(self, (uintptr_t)address, size, RTK_WRITE, false, pc);
}
