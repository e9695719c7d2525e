// crashes.c: the handler of fatal signals, and the calls by which a program aborts. The handler
// only works out whose fault a signal is: a reset's, a device's, the program's or an outsider's.
#include "subject/abi/libc/crashes.h"

#include <assert.h>
#include <signal.h>
#include <stdlib.h>

#include "subject/abi/shim.h"
#include "subject/model/children.h"
#include "subject/model/crashes.h"
#include "subject/play/device/call.h"
#include "subject/run/callers.h"
#include "subject/search/workers/reset.h"

void abort(void) {
    if (rtk_self) rtk_self->model.is_aborting = true;
    RTK_REAL(abort)();
    __builtin_unreachable();
}

static void on_signal(int number, siginfo_t *info, void *context) {
    uintptr_t address = (uintptr_t)info->si_addr;
    rtk_stack_fault overflow = {0};
    if (number == SIGSEGV && info->si_code == SEGV_ACCERR) {
        if (rtk_reset_expect_write(address, 1)) return;
        overflow = rtk_crashes_judge_overflow(address, context);
        if (overflow.is_excused) return;
    }
    rtk_reset_distrust(); // The signal stays blocked unless this returns, and a reset can't undo
                          // that.
    // A walk of a stack may run into its guard, and that is no overflow.
    if (info->si_code > 0) rtk_callers_abandon_walk();
    if (overflow.thread) rtk_crashes_report_overflow(&overflow);
    bool from_outside = info->si_code <= 0 && info->si_pid != RTK_SYSCALL(SYS_getpid);
    const rtk_device_call *away = from_outside ? NULL : rtk_device_away;
    if (away) {
        rtk_self = away->self;
        rtk_device_note_fault();
        rtk_crashes_report_in_device(rtk_self, away->function->name, away->pc);
    }
    rtk_thread *self = rtk_self;
    if (!self || from_outside) {
        // Not the program's doing under control, so the host must see the death as it is.
        rtk_child_note_exit();
        struct sigaction plain = {.sa_handler = SIG_DFL};
        RTK_REAL(sigaction)(number, &plain, NULL);
        RTK_SYSCALL(SYS_tgkill, RTK_SYSCALL(SYS_getpid), RTK_SYSCALL(SYS_gettid), number);
        return;
    }
    rtk_crashes_handle(self, info, context);
}

void rtk_crashes_watch(void) {
    rtk_crashes_catch_with(on_signal);
}

void __assert_fail(const char *condition, const char *file, unsigned line, const char *function) {
    if (rtk_self) rtk_fail_assertion(rtk_self, condition, RTK_CALLER);
    RTK_REAL(__assert_fail)(condition, file, line, function);
    __builtin_unreachable();
}

// libc would abort, on a stack that the unwinder can't follow back to the program's line.
noreturn void __stack_chk_fail(void);

void __stack_chk_fail(void) {
    if (rtk_self)
        rtk_crashes_report_protector(rtk_self, (uintptr_t)__builtin_dwarf_cfa(), RTK_CALLER);
    RTK_REAL(__stack_chk_fail)();
    __builtin_unreachable();
}
