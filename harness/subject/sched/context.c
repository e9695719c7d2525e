// context.c: the switch itself, for each processor. It keeps what a call must keep, the
// floating-point modes and flags, and the thread pointer, through which errno, TLS and exceptions
// are found.
#include "subject/sched/context.h"

#include <sys/auxv.h>

#define BEGIN(name) ".text\n.globl " #name "\n.type " #name ", %function\n.p2align 4\n" #name ":\n"
#define END(name) ".size " #name ", . - " #name "\n"

void rtk_context_start(void);

#if defined(__x86_64__)

// clang-format off
__asm__(BEGIN(rtk_context_call)
        ".cfi_startproc\n .cfi_undefined rip\n"
        "push %rbx\n mov %rsp, %rbx\n mov %rdx, %rsp\n call *%rsi\n mov %rbx, %rsp\n pop %rbx\n ret\n"
        ".cfi_endproc\n"
        END(rtk_context_call)
        BEGIN(rtk_context_start)
        ".cfi_startproc\n .cfi_undefined rip\n"
        "mov %r12, %rdi\n call *%r13\n ud2\n"
        ".cfi_endproc\n"
        END(rtk_context_start)
        BEGIN(rtk_context_switch)
        "push %rbp\n push %rbx\n push %r12\n push %r13\n push %r14\n push %r15\n"
        "sub $8, %rsp\n stmxcsr (%rsp)\n fnstcw 4(%rsp)\n fnstsw 6(%rsp)\n"
        "mov (%rsp), %eax\n movzwl 4(%rsp), %ecx\n movzbl 6(%rsp), %r8d\n"
        "mov %rsp, (%rdi)\n mov %rsi, %rsp\n wrfsbase %rdx\n"
        "cmp (%rsp), %eax\n jne 2f\n cmp 4(%rsp), %cx\n jne 2f\n cmp 6(%rsp), %r8b\n jne 2f\n"
        "1: add $8, %rsp\n pop %r15\n pop %r14\n pop %r13\n pop %r12\n pop %rbx\n pop %rbp\n ret\n"
        // The x87 flags can be loaded only with its whole environment.
        "2: ldmxcsr (%rsp)\n fnstenv -32(%rsp)\n movzwl 4(%rsp), %eax\n mov %ax, -32(%rsp)\n"
        "movzbl 6(%rsp), %eax\n mov %al, -28(%rsp)\n fldenv -32(%rsp)\n jmp 1b\n"
        END(rtk_context_switch));
// clang-format on

typedef struct saved {
    uint32_t sse_modes;
    uint16_t x87_modes, x87_flags;
    uintptr_t r15, r14, function, argument, rbx, rbp, resume;
} saved;

static void inherit_modes(saved *registers) {
    __asm__ volatile("stmxcsr %0\n fnstcw %1\n fnstsw %2"
                     : "=m"(registers->sse_modes), "=m"(registers->x87_modes),
                       "=m"(registers->x87_flags));
}

bool rtk_context_can_switch(void) {
    enum { HAS_FSGSBASE = 2 };
    return getauxval(AT_HWCAP2) & HAS_FSGSBASE;
}

uintptr_t rtk_context_thread_pointer(void) {
    uintptr_t pointer;
    __asm__ volatile("mov %%fs:0, %0" : "=r"(pointer));
    return pointer;
}

#else

#define PAIRS(op)                                                                          \
    op " x19, x20, [sp, #0]\n" op " x21, x22, [sp, #16]\n" op " x23, x24, [sp, #32]\n" op  \
       " x25, x26, [sp, #48]\n" op " x27, x28, [sp, #64]\n" op " x29, x30, [sp, #80]\n" op \
       " d8, d9, [sp, #96]\n" op " d10, d11, [sp, #112]\n" op " d12, d13, [sp, #128]\n" op \
       " d14, d15, [sp, #144]\n"

// clang-format off
__asm__(BEGIN(rtk_context_call)
        ".cfi_startproc\n .cfi_undefined x30\n"
        "stp x19, x30, [sp, #-16]!\n mov x19, sp\n mov sp, x2\n blr x1\n"
        "mov sp, x19\n ldp x19, x30, [sp], #16\n ret\n"
        ".cfi_endproc\n"
        END(rtk_context_call)
        BEGIN(rtk_context_start)
        ".cfi_startproc\n .cfi_undefined x30\n"
        "mov x0, x19\n blr x20\n brk #0\n"
        ".cfi_endproc\n"
        END(rtk_context_start)
        BEGIN(rtk_context_switch)
        "sub sp, sp, #176\n" PAIRS("stp") "mrs x9, fpcr\n mrs x11, fpsr\n"
        "stp x9, x11, [sp, #160]\n"
        "mov x10, sp\n str x10, [x0]\n mov sp, x1\n msr tpidr_el0, x2\n"
        "ldp x10, x11, [sp, #160]\n msr fpsr, x11\n cmp x9, x10\n b.eq 1f\n msr fpcr, x10\n"
        "1:\n" PAIRS("ldp") "add sp, sp, #176\n ret\n"
        END(rtk_context_switch));
// clang-format on

typedef struct saved {
    uintptr_t argument, function, x21_to_x29[9], resume;
    uint64_t d8_to_d15[8], modes, flags;
} saved;

static void inherit_modes(saved *registers) {
    __asm__ volatile("mrs %0, fpcr\n mrs %1, fpsr"
                     : "=r"(registers->modes), "=r"(registers->flags));
}

bool rtk_context_can_switch(void) {
    return true;
}

uintptr_t rtk_context_thread_pointer(void) {
    uintptr_t pointer;
    __asm__ volatile("mrs %0, tpidr_el0" : "=r"(pointer));
    return pointer;
}

#endif

uintptr_t rtk_context_make(void *argument, uintptr_t function, uintptr_t top) {
    saved *registers = (saved *)top - 1;
    *registers = (saved){.argument = (uintptr_t)argument,
                         .function = function,
                         .resume = (uintptr_t)rtk_context_start};
    inherit_modes(registers);
    return (uintptr_t)registers;
}
