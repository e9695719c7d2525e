// crashes.c: reads the registers at a fault to find its place and its likely cause.
#include "subject/model/crashes.h"

#include "subject/base/assert.h"
#include "subject/base/system.h"
#include "subject/detect/lifetimes.h"
#include "subject/model/cancellation.h"
#include "subject/model/mappings.h"
#include "subject/model/signals.h"
#include "subject/model/user_fibers/follow.h"
#include "subject/model/user_fibers/overflow.h"
#include "subject/run/callers.h"
#include "subject/run/finding.h"
#include "subject/run/light.h"
#include "subject/run/process.h"
#include "subject/run/site.h"
#include "subject/sched/stacks.h"
#include "subject/sched/threads.h"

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

// The program can't go on after a crash, so the run ends even if that kind of finding is ignored.
static noreturn void fail_as(rtk_thread *self, rtk_verdict kind, uint64_t key, uintptr_t pc,
                             const char *what, const char *detail) {
    if (kind == RTK_ASSERTION) rtk_signals_blame_deadlock(self);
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
    rtk_light_recall_calls(self, pc);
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
    uintptr_t caller =
        is_readable || rtk_heap_owns(top) || top - self->locals_low < self->locals_size
            ? *(const uintptr_t *)top
            : 0;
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

// A freed block is filled with a poison that says which block it was. If the program followed a
// pointer read from there, the fault's address is lost or cut short, but a register still holds it.
static void blame_freed_block(rtk_thread *self, const ucontext_t *context) {
#if defined(__x86_64__)
    const uint64_t *registers = (const uint64_t *)context->uc_mcontext.gregs, count = REG_RIP + 1;
#else
    const uint64_t *registers = (const uint64_t *)context->uc_mcontext.regs, count = 31;
#endif
    for (uint64_t i = 0; i < count; i++) {
        const rtk_heap_block *block = rtk_heap_poisoner(registers[i]);
        if (block) rtk_lifetimes_poison_used(self, block, fault_pc(context));
    }
}

typedef struct rtk_fault {
    rtk_thread *thread;
    uint32_t call_depth;
    const siginfo_t *info;
    ucontext_t *context;
} fault;

// A function calls the exit hook just before it returns, so its rtk_call is the one just above the
// thread's open calls.
static noreturn void report_smashed_stack(rtk_thread *self) {
    uintptr_t function = rtk_call_at(self, ++self->call_depth)->entry;
    fail(self, RTK_CRASH, function, "returned to an address that holds no code (SIGSEGV)",
         overwritten);
}

// Whether the fault came of a return from an instrumented function. x86-64 faults at the return
// instruction if the return address isn't canonical, and otherwise at that address.
static bool is_bad_return(const fault *it, bool has_jumped) {
#if defined(__x86_64__)
    enum { RETURN = 0xc3 };
    const rtk_thread *self = it->thread;
    uintptr_t top = stack_pointer_of(it->context), pc = fault_pc(it->context) - 1;
    const rtk_call *left = rtk_call_at(self, self->call_depth + 1);
    if (left->stack_pointer > top || left->stack_pointer < self->locals_low ||
        top > self->locals_low + self->locals_size)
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

static bool is_fiber_overflow(const fault *it) {
    return it->info->si_code > 0 && it->info->si_code != SI_KERNEL &&
           rtk_fiber_overflow_is_fault(it->thread, (uintptr_t)it->info->si_addr,
                                       stack_pointer_of(it->context));
}

static noreturn void report(const fault *it) {
    rtk_thread *self = it->thread;
    const siginfo_t *info = it->info;
    int number = info->si_signo;
    self->call_depth = it->call_depth;
    rtk_unblock_faults();
    if (number == SIGABRT) rtk_cancel_excuse_abort(self);
    bool is_access = number == SIGSEGV || number == SIGBUS;
    if (is_access && info->si_code > 0 && (uintptr_t)info->si_addr + 1 == fault_pc(it->context))
        report_jump(it);
    uintptr_t pc = fault_pc(it->context);
    if (is_access && is_fiber_overflow(it))
        rtk_fiber_overflow_report(self, rtk_is_own_code(pc) ? 0 : pc);
    if (is_access && is_bad_return(it, false)) report_smashed_stack(self);
    if (is_access) blame_freed_block(self, it->context);
    if (number == SIGSEGV && info->si_code == SEGV_MAPERR)
        rtk_mappings_blame(self, (uintptr_t)info->si_addr, fault_pc(it->context));
    size_t i = 0;
    for (; faults[i].number != number; i++) RTK_ASSERT(i + 1 < sizeof faults / sizeof *faults);
    bool is_null = number == SIGSEGV && info->si_code > 0 && info->si_code != SI_KERNEL &&
                   (uintptr_t)info->si_addr < 4096;
    fail(self, faults[i].kind, pc, faults[i].what, is_null ? ", through a null pointer" : "");
}

void rtk_crashes_report_handled(void) {
    if (rtk_self && rtk_self->model.handled && rtk_is_on_signal_stack(rtk_stack_in_use()))
        report(rtk_self->model.handled);
}

void rtk_crashes_report_handed_over(bool has_failed) {
    // A handler that mends its fault may be under way too, so a program that ends well must have
    // asked to end, and have left that handler waiting.
    if (!has_failed && !rtk_self->call_depth) return;
    for (const rtk_thread *const *at = rtk_threads_list(); *at; at++) {
        const rtk_thread *thread = *at;
        if (thread == rtk_self || !thread->life.alive || !thread->model.handled ||
            !rtk_is_on_signal_stack(thread->stack_pointer))
            continue;
        if (!has_failed && thread->state != RTK_THREAD_WAITING) continue;
        report(thread->model.handled);
    }
}

void rtk_crashes_handle(rtk_thread *self, const siginfo_t *info, ucontext_t *context) {
    // A stack pointer that has left its stack says nothing of which fiber runs.
    if (is_fiber_overflow(&(fault){self, 0, info, context}))
        rtk_notice_stack(self);
    else
        rtk_follow_fault(self, stack_pointer_of(context));
    fault now = {self, self->call_depth, info, context};
    if (self->model.handled && rtk_is_on_signal_stack(stack_pointer_of(now.context)))
        report(self->model.handled);
    // If the handler returns, `abort` goes on to kill the process behind our back.
    bool is_fatal = self->model.is_aborting;
    self->model.is_aborting = false;
    self->model.handled = &now;
    if (!rtk_signals_call_handler(self, (siginfo_t *)now.info, now.context) || is_fatal)
        report(&now);
    self->model.handled = NULL;
}

rtk_stack_fault rtk_crashes_judge_overflow(uintptr_t address, const ucontext_t *context) {
    // A thread's handle lies in its stack's span, so any address in the span finds the thread.
    rtk_thread *owner = rtk_thread_with_handle((pthread_t)address);
    if (!owner || stack_pointer_of(context) - owner->stack_base >= RTK_STACK_SPAN)
        return (rtk_stack_fault){0};
    uintptr_t pc = fault_pc(context);
    bool in_harness = !rtk_self || rtk_is_own_code(pc);
    rtk_overflow overflow = rtk_stack_judge_fault(owner, address, in_harness);
    if (overflow <= RTK_OVERFLOW_EXCUSED || rtk_process.parent)
        return (rtk_stack_fault){.is_excused = overflow == RTK_OVERFLOW_EXCUSED};
    return (rtk_stack_fault){
        .thread = owner, .pc = in_harness ? 0 : pc, .is_our_limit = overflow == RTK_OVERFLOW_OURS};
}

void rtk_crashes_report_overflow(const rtk_stack_fault *overflow) {
    rtk_unblock_faults();
    rtk_self = overflow->thread;
    if (overflow->is_our_limit)
        rtk_run_give_up("'%s' needs more than the %lu MB of stack that retake gives a thread",
                        rtk_name_text(rtk_self->name), (RTK_STACK_SPAN - RTK_BELOW_STACK) >> 20);
    // Where a stack overflows depends on our own frames too, so the place is no part of the key.
    fail_as(rtk_self, RTK_CRASH, 0, overflow->pc, "overflowed its stack", "");
}

void rtk_crashes_report_in_device(rtk_thread *self, const char *function, uintptr_t pc) {
    fail(self, RTK_CRASH, pc, "crashed in ", function);
}

void rtk_crashes_report_protector(rtk_thread *self, uintptr_t stack_pointer, uintptr_t pc) {
    // A compiler may make this check after the function has called the exit hook.
    if (rtk_call_at(self, self->call_depth + 1)->stack_pointer == stack_pointer) self->call_depth++;
    fail(self, RTK_CRASH, pc, "failed the stack protector's check", overwritten);
}

void rtk_fail_assertion(rtk_thread *self, const char *condition, uintptr_t pc) {
    fail(self, RTK_ASSERTION, pc, "failed the assertion ", condition);
}

void rtk_crashes_catch_with(void (*handler)(int, siginfo_t *, void *)) {
    for (size_t i = 0; i < sizeof faults / sizeof *faults; i++) {
        rtk_on_signal(faults[i].number, handler);
        rtk_signals_reserve(faults[i].number);
    }
}
