// ticker.c: a pause must leave no trace, or a copy that has paused would differ from one that has
// not. So the tick is in assembly, and its two ways differ only by the trap instruction.
#include "subject/run/ticker.h"

rtk_ticker rtk_the_ticker;

#define LABEL(name) ".globl " #name "\n" #name ":\n"

// It holds labels, so there must be one copy of it.
#if defined(__clang__)
__attribute__((noinline))
#else
__attribute__((noipa))
#endif
void rtk_tick(void) {
    rtk_ticker *ticker = &rtk_the_ticker;
    // clang-format off
#if defined(__x86_64__)
    __asm__ volatile("mov %0, %%rax\n inc %%rax\n mov %%rax, %0\n cmp %1, %%rax\n jne 1f\n"
                     LABEL(rtk_tick_pause) "int3\n"
                     "1: xor %%eax, %%eax\n"
                     : "+m"(ticker->ticks) : "m"(ticker->pause_at) : "rax", "cc", "memory");
#else
    __asm__ volatile("ldr x9, %0\n add x9, x9, #1\n str x9, %0\n ldr x10, %1\n cmp x9, x10\n b.ne 1f\n"
                     LABEL(rtk_tick_pause) "brk #0\n"
                     "1: subs x10, x10, x10\n"
                     : "+m"(ticker->ticks) : "m"(ticker->pause_at) : "x9", "x10", "cc", "memory");
#endif
}

#if defined(__x86_64__)
__asm__(".text\n" LABEL(rtk_tick_system_call) "syscall\n" LABEL(rtk_tick_trap) "int3\n");
#else
__asm__(".text\n.p2align 2\n" LABEL(rtk_tick_system_call) "svc #0\n" LABEL(rtk_tick_trap) "brk #0\n");
#endif
// clang-format on

void rtk_tick_with_news(uint64_t *count) {
    rtk_ticker *ticker = &rtk_the_ticker;
    if (!ticker->is_traced) return;
    if (count) ++*count;
    if (!ticker->is_copy) ticker->pause_at = ticker->ticks + 1;
    rtk_tick();
}
