// overflow.c: a guard's bounds aren't known, so a fault is judged by the stack pointer.
#include "subject/model/user_fibers/overflow.h"

#include "subject/run/finding.h"
#include "subject/run/site.h"
#include "subject/run/user_fibers.h"

bool rtk_fiber_overflow_is_fault(const rtk_thread *self, uintptr_t address,
                                 uintptr_t stack_pointer) {
    enum { RED_ZONE = 256, LARGEST_STEP = 64 << 10 };
    const rtk_user_fiber *fiber = self->fiber.current;
    if (!fiber || fiber->owner || address + RED_ZONE - stack_pointer >= LARGEST_STEP) return false;
    return fiber->stack_pointer - address < LARGEST_STEP || fiber->floor - address < LARGEST_STEP;
}

void rtk_fiber_overflow_report(rtk_thread *self, uintptr_t pc) {
    // Where a stack overflows depends on our own frames too, so the place is no part of the key.
    rtk_finding_record *finding = rtk_finding_open(RTK_CRASH, 0, 1);
    if (!finding) rtk_run_end_at_ignored(RTK_CRASH, 0);
    rtk_moment now = rtk_moment_at(self, pc ? pc : rtk_call_at(self, self->call_depth)->entry);
    rtk_finding_say(finding, "%s overflowed the stack of a fiber", rtk_name_text(self->name));
    rtk_finding_add_site(finding, "fault", &now, NULL);
    rtk_finding_raise(finding);
}
