// stacks.h: works out which memory is which fiber's stack.
//
// makecontext and AddressSanitizer's annotations give a stack's bounds. For any other fiber they
// are inferred: its top is the frame of the first call that is seen there, and it grows down with
// each call whose frame adjoins it. A wrong guess splits one stack in two, which only cuts a
// report's callers short.
#ifndef RTK_MODEL_USER_FIBERS_STACKS_H
#define RTK_MODEL_USER_FIBERS_STACKS_H

#include "subject/run/user_fibers.h"

// How a stack pointer was seen.
typedef struct rtk_sighting {
    const rtk_call *call; // If at a call's start.
    uintptr_t pc;         // 0 if it is the stack pointer of retake's own frames.
} rtk_sighting;

// A fiber's first call is a made-up one, with no caller, which sets its sites apart from others'.
static inline uint32_t rtk_stacks_base_depth(const rtk_user_fiber *fiber) {
    return fiber && !fiber->owner;
}

// Puts the thread's own stack in the table, as the one that it runs.
void rtk_stacks_give_home(rtk_thread *thread);
// The fiber that has this stack pointer, which may be a new one.
rtk_user_fiber *rtk_stacks_locate(rtk_thread *self, uintptr_t stack_pointer, rtk_sighting sighting);
// Lets the hooks tell at a glance that the thread is still on its present fiber.
void rtk_stacks_set_window(rtk_thread *self, uintptr_t stack_pointer);

// The program says that this memory is a new fiber's stack.
rtk_user_fiber *rtk_stacks_declare(rtk_thread *self, uintptr_t low, uintptr_t high, uintptr_t pc);
// The program says that this memory is a stack, which may be in use.
void rtk_stacks_bound(rtk_thread *self, uintptr_t low, uintptr_t high, uintptr_t pc);

// Forgets the stacks that lay in its frames above this depth.
void rtk_stacks_end_inner(rtk_user_fiber *fiber, uint32_t depth);
// A thread has left the fiber. Forgets it, if there is nothing to remember.
void rtk_stacks_left(rtk_user_fiber *fiber);
void rtk_stacks_forget(rtk_thread *self, uintptr_t low, uintptr_t high, uintptr_t pc);

// For memory that the thread frees or unmaps.
static inline void rtk_stacks_note_free(rtk_thread *self, uintptr_t address, size_t size,
                                        uintptr_t pc) {
    if (RTK_UNLIKELY(self->fiber.exit_trap)) rtk_stacks_forget(self, address, address + size, pc);
}

#endif
