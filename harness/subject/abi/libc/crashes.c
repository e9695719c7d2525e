// crashes.c: turns a fatal signal or a failed assert into a finding at its place.
#include <assert.h>
#include <signal.h>
#include <stdlib.h>
#include <ucontext.h>

#include "subject/abi/libc/handlers.h"
#include "subject/model/children.h"
#include "subject/play/sdl2/device.h"
#include "subject/run/finding.h"
#include "subject/run/site.h"
#include "subject/sched/backend.h"
#include "subject/sched/stacks.h"
#include "subject/sched/threads.h"
#include "subject/search/workers/reset.h"

static const struct {
    int number;
    rtk_verdict kind;
    const char *what;
} faults[] = {
    {SIGSEGV, RTK_CRASH, "made an invalid memory access (SIGSEGV)"},
    {SIGBUS, RTK_CRASH, "made an invalid memory access (SIGBUS)"},
    {SIGFPE, RTK_CRASH, "divided by zero, or overflowed a division (SIGFPE)"},
    {SIGILL, RTK_CRASH, "ran into an illegal instruction (SIGILL)"},
    {SIGTRAP, RTK_CRASH, "ran into a trap (SIGTRAP)"},
    {SIGABRT, RTK_ASSERTION, "aborted"},
};

static const char overwritten[] = ": something has overwritten this function's stack";

// Nothing can run on after these, so an ignored one still ends the run.
static noreturn void fail_as(rtk_thread *self, rtk_verdict kind, uint64_t key, uintptr_t pc,
                             const char *what, const char *detail) {
    rtk_moment now = rtk_moment_of(self, pc);
    rtk_finding_record *finding = rtk_finding_open(kind, now.callee, key);
    if (!finding) rtk_run_end_at_ignored(kind, pc);
    rtk_finding_say(finding, "%s %s%s", rtk_name_text(self->name), what, detail);
    rtk_finding_add_site(finding, "fault", &now, NULL);
    // With none of the program's functions open, as when a thread's own function is a bad pointer,
    // the fault has no line.
    if (self->id && !self->call_depth && !rtk_run.scripted)
        rtk_finding_add_site(finding, "started", &self->started, NULL);
    rtk_finding_raise(finding);
}

static noreturn void fail(rtk_thread *self, rtk_verdict kind, uintptr_t pc, const char *what,
                          const char *detail) {
    fail_as(self, kind, rtk_site_hash(self, pc), pc, what, detail);
}

// One past the faulting instruction's first byte, as a return address would be.
static uintptr_t fault_pc(const ucontext_t *context) {
#if defined(__x86_64__)
    return (uintptr_t)context->uc_mcontext.gregs[REG_RIP] + 1;
#else
    return (uintptr_t)context->uc_mcontext.pc + 1;
#endif
}

static uintptr_t stack_pointer_of(const ucontext_t *context) {
#if defined(__x86_64__)
    return (uintptr_t)context->uc_mcontext.gregs[REG_RSP];
#else
    return (uintptr_t)context->uc_mcontext.sp;
#endif
}

// The processor has just jumped to where no code is, so the return address is still where the call
// left it. Moves the context back to that call, for the unwinder too. False if it was no call.
static bool undo_call(const rtk_thread *self, ucontext_t *context) {
#if defined(__x86_64__)
    uintptr_t top = stack_pointer_of(context);
    bool is_readable = top - self->stack_base - RTK_BELOW_STACK < RTK_STACK_SPAN - RTK_BELOW_STACK;
    uintptr_t caller = is_readable || rtk_heap_owns(top) ? *(const uintptr_t *)top : 0;
    if (!rtk_callers_is_code(caller)) return false;
    context->uc_mcontext.gregs[REG_RIP] = (greg_t)caller - 1;
    context->uc_mcontext.gregs[REG_RSP] += sizeof caller;
#else
    (void)self;
    uintptr_t caller = context->uc_mcontext.regs[30];
    if (!rtk_callers_is_code(caller)) return false;
    context->uc_mcontext.pc = caller - 1;
#endif
    return true;
}

// The address of such a fault is lost or cut short, but some register still holds it.
static void blame_freed_block(rtk_thread *self, const ucontext_t *context) {
#if defined(__x86_64__)
    const uint64_t *registers = (const uint64_t *)context->uc_mcontext.gregs, count = REG_RIP + 1;
#else
    const uint64_t *registers = (const uint64_t *)context->uc_mcontext.regs, count = 31;
#endif
    for (uint64_t i = 0; i < count; i++) {
        const rtk_block *block = rtk_heap_poisoner(registers[i]);
        if (block) rtk_lifetimes_bad_access(self, block->address, false, fault_pc(context));
    }
}

typedef struct rtk_fault {
    rtk_thread *thread;
    uint32_t call_depth;
    const siginfo_t *info;
    ucontext_t *context;
} fault;

// A function announces its exit just before it returns, so its record still lies above the open
// ones.
static noreturn void report_smashed_stack(rtk_thread *self) {
    uintptr_t function = rtk_call_at(self, ++self->call_depth)->entry;
    fail(self, RTK_CRASH, function, "returned to an address that holds no code (SIGSEGV)",
         overwritten);
}

// Whether the fault came of a return from an instrumented function. x86-64 faults at the return
// itself if no address could be like the one that it finds, and otherwise at that address.
static bool is_bad_return(const fault *it, bool has_jumped) {
#if defined(__x86_64__)
    enum { RETURN = 0xc3 };
    const rtk_thread *self = it->thread;
    uintptr_t top = stack_pointer_of(it->context), pc = fault_pc(it->context) - 1;
    const rtk_call *left = rtk_call_at(self, self->call_depth + 1);
    if (left->stack_pointer > top || left->stack_pointer < self->stack_base ||
        top > self->stack_top)
        return false;
    if (has_jumped) return ((const uintptr_t *)top)[-1] == pc;
    // A compiler may jump to the hook at a function's exit, which then makes the return.
    return it->info->si_code == SI_KERNEL && rtk_is_own_code(pc) && *(const uint8_t *)pc == RETURN;
#else
    return has_jumped && it->context->uc_mcontext.regs[30] == it->context->uc_mcontext.pc;
#endif
}

static noreturn void report_jump(const fault *it) {
    rtk_thread *self = it->thread;
    bool is_null = (uintptr_t)it->info->si_addr < 4096;
    if (!undo_call(self, it->context)) {
        if (is_bad_return(it, true)) report_smashed_stack(self);
        fail(self, RTK_CRASH, self->call_depth ? rtk_call_at(self, self->call_depth)->entry : 0,
             "jumped to an address that holds no code", " (SIGSEGV)");
    }
    blame_freed_block(self, it->context);
    fail(self, RTK_CRASH, fault_pc(it->context), "called an address that holds no code (SIGSEGV)",
         is_null ? ", through a null pointer"
                 : ": a wild pointer, or one into an unloaded library");
}

static noreturn void report(const fault *it) {
    rtk_thread *self = it->thread;
    const siginfo_t *info = it->info;
    int number = info->si_signo;
    self->call_depth = it->call_depth;
    rtk_unblock_faults();
    bool is_access = number == SIGSEGV || number == SIGBUS;
    if (is_access && info->si_code > 0 && (uintptr_t)info->si_addr + 1 == fault_pc(it->context))
        report_jump(it);
    if (is_access && is_bad_return(it, false)) report_smashed_stack(self);
    if (is_access) blame_freed_block(self, it->context);
    size_t i = 0;
    while (faults[i].number != number) i++;
    bool is_null = number == SIGSEGV && info->si_code > 0 && info->si_code != SI_KERNEL &&
                   (uintptr_t)info->si_addr < 4096;
    fail(self, faults[i].kind, fault_pc(it->context), faults[i].what,
         is_null ? ", through a null pointer" : "");
}

void rtk_crashes_report_handled(void) {
    if (rtk_self && rtk_self->handled && rtk_is_on_signal_stack(rtk_stack_in_use()))
        report(rtk_self->handled);
}

// A handler may recover. A crash reporter instead ends the program, and the crash is the finding.
static void handle(fault now) {
    rtk_thread *self = now.thread;
    if (self->handled && rtk_is_on_signal_stack(stack_pointer_of(now.context)))
        report(self->handled);
    // If the handler returns, `abort` goes on to kill the process behind our back.
    bool is_fatal = self->is_aborting;
    self->is_aborting = false;
    self->handled = &now;
    if (!rtk_handlers_call(now.info->si_signo, (siginfo_t *)now.info, now.context) || is_fatal)
        report(&now);
    self->handled = NULL;
}

void abort(void) {
    if (rtk_self) rtk_self->is_aborting = true;
    RTK_REAL(abort)();
    __builtin_unreachable();
}

// True if the thread can go on. The thread is found by its stack, since it may be outside control.
static bool was_excusable_overflow(uintptr_t address, const ucontext_t *context) {
    rtk_thread *owner = rtk_thread_with_handle((pthread_t)address);
    if (!owner || stack_pointer_of(context) - owner->stack_base >= RTK_STACK_SPAN) return false;
    uintptr_t pc = fault_pc(context);
    bool in_harness = !rtk_self || rtk_is_own_code(pc);
    rtk_overflow overflow = rtk_stack_judge_fault(owner, address, in_harness);
    if (overflow <= RTK_OVERFLOW_EXCUSED || rtk_run.parent_process)
        return overflow == RTK_OVERFLOW_EXCUSED;
    rtk_reset_distrust();
    rtk_unblock_faults();
    rtk_self = owner;
    if (overflow == RTK_OVERFLOW_OURS)
        rtk_run_give_up("'%s' needs more than the %lu MB of stack that retake gives a thread",
                        rtk_name_text(owner->name), (RTK_STACK_SPAN - RTK_BELOW_STACK) >> 20);
    // Where a stack overflows depends on our own frames too, so the place is no part of the key.
    fail_as(owner, RTK_CRASH, 0, in_harness ? 0 : pc, "overflowed its stack", "");
}

static void on_signal(int number, siginfo_t *info, void *context) {
    if (number == SIGSEGV && info->si_code == SEGV_ACCERR &&
        rtk_reset_expect_write((uintptr_t)info->si_addr, 1))
        return;
    if (number == SIGSEGV && info->si_code == SEGV_ACCERR &&
        was_excusable_overflow((uintptr_t)info->si_addr, context))
        return;
    rtk_reset_distrust(); // The signal stays blocked, unless this returns.
    if (info->si_code > 0) rtk_callers_abandon_walk();
    bool from_outside = info->si_code <= 0 && info->si_pid != RTK_SYSCALL(SYS_getpid);
    const rtk_device_call *away = from_outside ? NULL : rtk_device_away;
    if (away) {
        rtk_self = away->self;
        rtk_device_note_fault();
        fail(rtk_self, RTK_CRASH, away->pc, "crashed in ", away->function->name);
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
    handle((fault){self, self->call_depth, info, context});
}

void rtk_crashes_watch(void) {
    for (size_t i = 0; i < sizeof faults / sizeof *faults; i++) {
        rtk_on_signal(faults[i].number, on_signal);
        rtk_handlers_reserve(faults[i].number);
    }
}

void rtk_fail_assertion(rtk_thread *self, const char *condition, uintptr_t pc) {
    fail(self, RTK_ASSERTION, pc, "failed the assertion ", condition);
}

void __assert_fail(const char *condition, const char *file, unsigned line, const char *function) {
    if (rtk_self) rtk_fail_assertion(rtk_self, condition, RTK_CALLER);
    RTK_REAL(__assert_fail)(condition, file, line, function);
    __builtin_unreachable();
}

// libc would abort, on a stack that the unwinder can't follow back to the program's line.
noreturn void __stack_chk_fail(void);

void __stack_chk_fail(void) {
    rtk_thread *self = rtk_self;
    if (self) {
        // A compiler may make this check after the function has announced its exit.
        if (rtk_call_at(self, self->call_depth + 1)->stack_pointer ==
            (uintptr_t)__builtin_dwarf_cfa())
            self->call_depth++;
        fail(self, RTK_CRASH, RTK_CALLER, "failed the stack protector's check", overwritten);
    }
    RTK_REAL(__stack_chk_fail)();
    __builtin_unreachable();
}
