// jumps.c: setjmp, longjmp, and the functions of ucontext.h.
//
// Most of these save their caller's registers, so no frame of ours may stand between.
//
// libc's getcontext and swapcontext make a system call for the mask of signals. That costs more
// than the switch, and no reset can undo it. So on x86-64, which has resets, we switch by
// ourselves, with the same public fields of ucontext_t.
#include <setjmp.h>
#include <stdlib.h>

#include "subject/abi/shim.h"
#include "subject/abi/trampoline.h"
#include "subject/model/jumps.h"

static void note_place(const rtk_entry_state *call, bool with_mask) {
    if (rtk_self)
        rtk_jumps_note_place(rtk_self, (const void *)call->arguments[0], with_mask,
                             rtk_entry_stack_pointer(call), call->frame_pointer, call->pc);
}

#define SETJMP(name, with_mask)        \
    RTK_TRAMPOLINE(name) {             \
        note_place(call, with_mask);   \
        return (void *)RTK_REAL(name); \
    }

SETJMP(setjmp, true)
SETJMP(_setjmp, false)
SETJMP(__sigsetjmp, (int)call->arguments[1])

void __longjmp_chk(jmp_buf buffer, int value);

#define LONGJMP(name)                                                                            \
    void name(jmp_buf buffer, int value) {                                                       \
        if (rtk_self)                                                                            \
            rtk_jumps_note_jump(rtk_self, buffer, (uintptr_t)__builtin_dwarf_cfa(), RTK_CALLER); \
        RTK_REAL(name)(buffer, value);                                                           \
        __builtin_unreachable();                                                                 \
    }

LONGJMP(longjmp)
LONGJMP(_longjmp)
LONGJMP(siglongjmp)
LONGJMP(__longjmp_chk)

RTK_TRAMPOLINE(makecontext) {
    if (rtk_self)
        rtk_jumps_make_context(rtk_self, (const ucontext_t *)call->arguments[0],
                               rtk_entry_stack_pointer(call), call->pc);
    return (void *)RTK_REAL(makecontext);
}

#if defined(__x86_64__)

// Inside the handler of a fault the kernel's mask isn't the thread's, so libc must set it.
static bool can_switch(const rtk_entry_state *call) {
    return !rtk_jumps_is_in_handler(rtk_entry_stack_pointer(call));
}

static void save(ucontext_t *context, const rtk_entry_state *call) {
    greg_t *out = context->uc_mcontext.gregs;
    out[REG_RBX] = (greg_t)call->rbx;
    out[REG_RBP] = (greg_t)call->frame_pointer;
    out[REG_R12] = (greg_t)call->r12;
    out[REG_R13] = (greg_t)call->r13;
    out[REG_R14] = (greg_t)call->r14;
    out[REG_R15] = (greg_t)call->r15;
    out[REG_RSP] = (greg_t)rtk_entry_stack_pointer(call);
    out[REG_RIP] = (greg_t)call->pc;
    fpregset_t modes = context->uc_mcontext.fpregs = &context->__fpregs_mem;
    // To store the x87 environment also masks its exceptions, so it is loaded again.
    __asm__ volatile("fnstenv %0\n fldenv %0\n stmxcsr %1" : "=m"(*modes), "=m"(modes->mxcsr));
}

// Where a fiber's function returns to, in place of libc's code, which would make that system call.
void rtk_end_context(void);
__asm__(".text\n.cfi_startproc\n .cfi_undefined rip\n nop\n.type rtk_end_context, %function\n"
        "rtk_end_context: mov %rsp, %rdi\n and $-16, %rsp\n call end_context\n.cfi_endproc\n");

static noreturn void load(const ucontext_t *context, bool is_start) {
    const greg_t *in = context->uc_mcontext.gregs;
    if (is_start) *(uintptr_t *)in[REG_RSP] = (uintptr_t)rtk_end_context;
    __asm__ volatile("fldenv %0\n ldmxcsr %1"
                     :
                     : "m"(*context->uc_mcontext.fpregs), "m"(context->__fpregs_mem.mxcsr));
#define LOAD(name) "mov 8 * %c[" #name "](%%rax), %%" #name "\n"
    __asm__ volatile(
        LOAD(rbx) LOAD(rbp) LOAD(r12) LOAD(r13) LOAD(r14) LOAD(r15) LOAD(rdi) LOAD(rsi) LOAD(rdx)
            LOAD(rcx) LOAD(r8) LOAD(r9) LOAD(r11) LOAD(rsp) "xor %%eax, %%eax\n jmp *%%r11"
        :
        : "a"(in), [rbx] "i"(REG_RBX), [rbp] "i"(REG_RBP), [r12] "i"(REG_R12), [r13] "i"(REG_R13),
          [r14] "i"(REG_R14), [r15] "i"(REG_R15), [rdi] "i"(REG_RDI), [rsi] "i"(REG_RSI),
          [rdx] "i"(REG_RDX), [rcx] "i"(REG_RCX), [r8] "i"(REG_R8), [r9] "i"(REG_R9),
          [r11] "i"(REG_RIP), [rsp] "i"(REG_RSP)
        : "memory");
    __builtin_unreachable();
}

static __attribute__((used)) noreturn void end_context(uintptr_t stack_pointer) {
    // In a forked child, which is outside control, the table still has the fiber.
    const ucontext_t *link = rtk_jumps_end_context(rtk_self, stack_pointer);
    if (!link) exit(0);
    load(link, rtk_self && rtk_jumps_set_context(rtk_self, link, 0));
}

#else

static bool can_switch(const rtk_entry_state *call) {
    (void)call;
    return false;
}

static void save(ucontext_t *context, const rtk_entry_state *call) {
    (void)context, (void)call;
}

static void load(const ucontext_t *context, bool is_start) {
    (void)context, (void)is_start;
}

#endif

static int succeed(void) {
    return 0;
}

RTK_TRAMPOLINE(getcontext) {
    ucontext_t *context = (ucontext_t *)call->arguments[0];
    if (!rtk_self || !can_switch(call)) return (void *)RTK_REAL(getcontext);
    rtk_jumps_get_context(rtk_self, context, call->pc);
    save(context, call);
    return (void *)succeed;
}

// Returns if libc is to do the rest. `old` may be NULL.
static void switch_context(rtk_thread *self, ucontext_t *old, const ucontext_t *next,
                           const rtk_entry_state *call) {
    rtk_jumps_step(self, next, rtk_entry_stack_pointer(call), call->pc);
    if (old) rtk_jumps_get_context(self, old, call->pc);
    if (!can_switch(call)) return;
    if (old) save(old, call);
    load(next, rtk_jumps_set_context(self, next, call->pc));
}

RTK_TRAMPOLINE(setcontext) {
    if (rtk_self) switch_context(rtk_self, NULL, (const ucontext_t *)call->arguments[0], call);
    return (void *)RTK_REAL(setcontext);
}

RTK_TRAMPOLINE(swapcontext) {
    if (rtk_self)
        switch_context(rtk_self, (ucontext_t *)call->arguments[0],
                       (const ucontext_t *)call->arguments[1], call);
    return (void *)RTK_REAL(swapcontext);
}
