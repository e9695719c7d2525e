// trampoline.h: a shim that leaves no frame between the program and the real function.
//
// RTK_TRAMPOLINE(name) { ... } is a few instructions that save the registers in `call`, run the
// body, restore them, and jump to the address that the body returns. Arguments in floating-point
// registers aren't kept.
#ifndef RTK_ABI_TRAMPOLINE_H
#define RTK_ABI_TRAMPOLINE_H

#include <stdint.h>

// The index of the first argument of a function that returns its result in memory.
#if defined(__x86_64__)
enum { RTK_ARGUMENT_AFTER_RESULT = 1 };
#else
enum { RTK_ARGUMENT_AFTER_RESULT = 0 };
#endif

typedef struct rtk_entry_state {
#if defined(__x86_64__)
    uintptr_t arguments[6], rax, rbx, frame_pointer, r12, r13, r14, r15, pc;
#else
    uintptr_t arguments[8], result, padding, frame_pointer, pc;
#endif
} rtk_entry_state;

// It lies just below the caller's frame.
static inline uintptr_t rtk_entry_stack_pointer(const rtk_entry_state *call) {
    return (uintptr_t)(call + 1);
}

// clang-format off
#if defined(__x86_64__)
#define RTK_TRAMPOLINE_BODY(function)                                                            \
    "push %r15\n push %r14\n push %r13\n push %r12\n push %rbp\n push %rbx\n push %rax\n"        \
    "push %r9\n push %r8\n push %rcx\n push %rdx\n push %rsi\n push %rdi\n"                      \
    ".cfi_adjust_cfa_offset 104\n"                                                               \
    "mov %rsp, %rdi\n call " function "\n mov %rax, %r11\n"                                      \
    "pop %rdi\n pop %rsi\n pop %rdx\n pop %rcx\n pop %r8\n pop %r9\n pop %rax\n"                 \
    "add $48, %rsp\n .cfi_adjust_cfa_offset -104\n jmp *%r11\n"
#else
#define RTK_PAIRS(op)                                                                            \
    op " x0, x1, [sp]\n" op " x2, x3, [sp, #16]\n" op " x4, x5, [sp, #32]\n"                     \
    op " x6, x7, [sp, #48]\n" op " x8, x9, [sp, #64]\n" op " x29, x30, [sp, #80]\n"
#define RTK_TRAMPOLINE_BODY(function)                                                            \
    "sub sp, sp, #96\n .cfi_adjust_cfa_offset 96\n" RTK_PAIRS("stp") ".cfi_offset x30, -8\n"     \
    "mov x0, sp\n bl " function "\n mov x16, x0\n"                                               \
    RTK_PAIRS("ldp") "add sp, sp, #96\n .cfi_adjust_cfa_offset -96\n .cfi_restore x30\n br x16\n"
#endif

#define RTK_TRAMPOLINE(name)                                                                     \
    __asm__(".text\n.globl " #name "\n.type " #name ", %function\n.p2align 4\n"                  \
            #name ":\n.cfi_startproc\n" RTK_TRAMPOLINE_BODY("before_" #name) ".cfi_endproc\n"    \
            ".size " #name ", . - " #name "\n");                                                 \
    static __attribute__((used)) void *before_##name(const rtk_entry_state *call)
// clang-format on

#endif
