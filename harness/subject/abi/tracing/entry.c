// entry.c: the handler, for x86-64 and AArch64.
#include "subject/abi/tracing/entry.h"

extern const char rtk_tracing_entry[] __attribute__((visibility("hidden")));

#define FUNCTION(body)                                                   \
    __asm__(".text\n.p2align 4\n.type rtk_tracing_entry, %function\n"    \
            "rtk_tracing_entry:\n.cfi_startproc\n" body ".cfi_endproc\n" \
            ".size rtk_tracing_entry, . - rtk_tracing_entry\n")

#if defined(__x86_64__)

#include <cpuid.h>

static __attribute__((used)) bool has_xsave;

// The C library's string functions clear the upper halves of AVX's registers, in which a vector may
// be passed. So xsave keeps the SSE, AVX and AVX-512 parts of those (mask 0x46). It wants 64-byte
// alignment, and a header of zeros at offset 512.
// clang-format off
FUNCTION(
    "push %rbp\n .cfi_adjust_cfa_offset 8\n .cfi_offset %rbp, -16\n"
    "mov %rsp, %rbp\n .cfi_def_cfa_register %rbp\n"
    "push %r10\n push %rax\n push %r9\n push %r8\n push %rcx\n push %rdx\n push %rsi\n push %rdi\n"
    "sub $2048, %rsp\n and $-64, %rsp\n"
    "cmpb $0, has_xsave(%rip)\n jne 1f\n fxsave (%rsp)\n jmp 2f\n"
    "1: lea 512(%rsp), %rdi\n xor %eax, %eax\n xor %edx, %edx\n"
    ".irp at, 0, 8, 16, 24, 32, 40, 48, 56\n mov %rax, \\at(%rdi)\n .endr\n"
    "mov $0x46, %eax\n xsave (%rsp)\n"
    "2: mov %r11, %rdi\n lea -64(%rbp), %rsi\n mov 8(%rbp), %rdx\n"
    "call rtk_tracing_on_entry@PLT\n mov %rax, %r11\n"
    "cmpb $0, has_xsave(%rip)\n jne 3f\n fxrstor (%rsp)\n jmp 4f\n"
    "3: mov $0x46, %eax\n xor %edx, %edx\n xrstor (%rsp)\n"
    "4: lea -64(%rbp), %rsp\n"
    "pop %rdi\n pop %rsi\n pop %rdx\n pop %rcx\n pop %r8\n pop %r9\n pop %rax\n pop %r10\n"
    "pop %rbp\n .cfi_def_cfa %rsp, 8\n .cfi_restore %rbp\n jmp *%r11\n");
// clang-format on

uintptr_t rtk_tracing_entry_prepare(void) {
    unsigned eax = 0, ebx = 0, ecx = 0, edx = 0;
    has_xsave = __get_cpuid(1, &eax, &ebx, &ecx, &edx) && ecx & bit_OSXSAVE;
    return (uintptr_t)rtk_tracing_entry;
}

#else

// clang-format off
#define PAIRS(op)                                                                                \
    op " x0, x1, [sp]\n" op " x2, x3, [sp, #16]\n" op " x4, x5, [sp, #32]\n"                     \
    op " x6, x7, [sp, #48]\n" op " x8, x18, [sp, #64]\n" op " x29, x30, [sp, #80]\n"             \
    op " q0, q1, [sp, #96]\n" op " q2, q3, [sp, #128]\n" op " q4, q5, [sp, #160]\n"              \
    op " q6, q7, [sp, #192]\n"
FUNCTION(
    "hint 34\n sub sp, sp, #224\n .cfi_adjust_cfa_offset 224\n" PAIRS("stp") ".cfi_offset x30, -136\n"
    "mov x0, x17\n mov x1, sp\n mov x2, x30\n bl rtk_tracing_on_entry\n mov x16, x0\n"
    PAIRS("ldp") "add sp, sp, #224\n .cfi_adjust_cfa_offset -224\n .cfi_restore x30\n br x16\n");
// clang-format on

uintptr_t rtk_tracing_entry_prepare(void) {
    return (uintptr_t)rtk_tracing_entry;
}

#endif
