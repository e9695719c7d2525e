// spare_stack.c: the call on another stack, for each processor.
#include "subject/run/spare_stack.h"

#include "subject/run/user_fibers.h"

enum { SPARE_SIZE = 256 << 10 };

static uintptr_t spare;

void rtk_call_on_stack(void *argument, void (*function)(void *), uintptr_t top);

// clang-format off
__asm__(".text\n.type rtk_call_on_stack, %function\n.p2align 4\nrtk_call_on_stack:\n.cfi_startproc\n"
#if defined(__x86_64__)
        "push %rbp\n .cfi_def_cfa_offset 16\n .cfi_offset rbp, -16\n"
        "mov %rsp, %rbp\n .cfi_def_cfa_register rbp\n"
        "mov %rdx, %rsp\n call *%rsi\n leave\n .cfi_def_cfa rsp, 8\n ret\n"
#else
        "stp x29, x30, [sp, #-16]!\n .cfi_def_cfa_offset 16\n"
        ".cfi_offset x29, -16\n .cfi_offset x30, -8\n mov x29, sp\n .cfi_def_cfa_register x29\n"
        "mov sp, x2\n blr x1\n mov sp, x29\n ldp x29, x30, [sp], #16\n ret\n"
#endif
        ".cfi_endproc\n.size rtk_call_on_stack, . - rtk_call_on_stack\n");
// clang-format on

void rtk_spare_stack_prepare(void) {
    spare = (uintptr_t)rtk_memory_kept(SPARE_SIZE);
}

static bool is_on_a_fiber(uintptr_t stack_pointer) {
    if (stack_pointer >= RTK_SHADOW && stack_pointer < RTK_RESERVED_END) return false;
    const rtk_user_fiber *fiber = rtk_user_fiber_at(stack_pointer);
    // A fiber that has yet to be noticed isn't in the table.
    return fiber ? !fiber->owner : stack_pointer - RTK_STACKS >= RTK_STACKS_SIZE;
}

void rtk_call_with_room(void (*function)(void *), void *argument) {
    if (!spare || !is_on_a_fiber(rtk_stack_in_use())) return function(argument);
    rtk_thread *self = rtk_self;
    // The spare stack must not be taken for one more fiber.
    bool was_busy = self && self->fiber.is_busy;
    if (self) self->fiber.is_busy = true;
    rtk_call_on_stack(argument, function, spare + SPARE_SIZE);
    if (self) self->fiber.is_busy = was_busy;
}
