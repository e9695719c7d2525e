// jumps.c: tells user_fibers/follow.h of a jump before it is made, while a fault can still be put
// at its line.
#include "subject/model/jumps.h"

#include <string.h>

#include "subject/base/map.h"
#include "subject/model/access.h"
#include "subject/model/signals.h"
#include "subject/model/user_fibers/follow.h"
#include "subject/model/user_fibers/stacks.h"
#include "subject/sched/stacks.h"

// The stack pointer that each jmp_buf holds, since libc keeps its own copy scrambled.
static rtk_map places;

void rtk_jumps_note_place(rtk_thread *self, const void *buffer, bool with_mask,
                          uintptr_t stack_pointer, uintptr_t frame_pointer, uintptr_t pc) {
    rtk_signals_note_place(self, buffer, with_mask);
    if (rtk_is_own_code(pc)) return;
    *rtk_map_at(&places, (uintptr_t)buffer) = stack_pointer;
    rtk_notice_stack(self);
    if (self->fiber.current) self->fiber.current->mangled_register = frame_pointer;
}

void rtk_jumps_note_jump(rtk_thread *self, const void *buffer, uintptr_t stack_pointer,
                         uintptr_t pc) {
    rtk_signals_note_jump(self, buffer);
    rtk_notice_stack(self);
    uintptr_t target = rtk_map_get(&places, (uintptr_t)buffer);
    const rtk_user_fiber *current = self->fiber.current;
    bool is_up = target >= stack_pointer || rtk_is_on_signal_stack(stack_pointer);
    // A program may copy a jmp_buf, and then `target` is out of date. So a jump to another stack is
    // left to be noticed after it has been made.
    if (current ? rtk_user_fiber_at(target) == current
                : target - self->stack_base < RTK_STACK_SPAN) {
        if (is_up) rtk_follow_drop_calls(self, target);
    } else if (current) {
        rtk_follow_call(self, stack_pointer, pc);
    }
}

bool rtk_jumps_is_in_handler(uintptr_t stack_pointer) {
    return rtk_is_on_signal_stack(stack_pointer);
}

void rtk_jumps_make_context(rtk_thread *self, const ucontext_t *context, uintptr_t stack_pointer,
                            uintptr_t pc) {
    rtk_follow_call(self, stack_pointer, pc);
    uintptr_t low = (uintptr_t)context->uc_stack.ss_sp, high = low + context->uc_stack.ss_size;
    if (high <= low) return;
    rtk_lifetimes_check_alive(self, high - 1, pc);
    rtk_stacks_declare(self, low, high, pc)->link = (uintptr_t)context->uc_link;
}

void rtk_jumps_get_context(rtk_thread *self, ucontext_t *context, uintptr_t pc) {
    rtk_lifetimes_check_alive(self, (uintptr_t)context, pc);
    rtk_signals_note_place(self, context, false);
    memcpy(&context->uc_sigmask, &self->signal_mask, sizeof self->signal_mask);
}

void rtk_jumps_step(rtk_thread *self, const ucontext_t *context, uintptr_t stack_pointer,
                    uintptr_t pc) {
    rtk_follow_call(self, stack_pointer, pc);
    rtk_step_access(self, (uintptr_t)context, pc);
}

static uintptr_t stack_pointer_in(const ucontext_t *context) {
#if defined(__x86_64__)
    return (uintptr_t)context->uc_mcontext.gregs[REG_RSP];
#else
    return (uintptr_t)context->uc_mcontext.sp;
#endif
}

// The leak check reads all of a stack that is a global or a block, and would take what returned
// calls have left there for live pointers.
static __attribute__((noinline)) void scrub(rtk_user_fiber *fiber) {
    enum { OWN_FRAMES = 1024, RED_ZONE = 256 };
    if (!fiber->is_bounded || fiber->owner || fiber->is_gone) return;
    uintptr_t end = (uintptr_t)__builtin_frame_address(0) - RED_ZONE;
    uintptr_t start = fiber->deepest - OWN_FRAMES;
    if (start < fiber->low) start = fiber->low;
    if (start < end && end < fiber->high) memset((void *)start, 0, end - start);
    fiber->deepest = fiber->high;
}

bool rtk_jumps_set_context(rtk_thread *self, const ucontext_t *context, uintptr_t pc) {
    rtk_lifetimes_check_alive(self, (uintptr_t)context, pc);
    uintptr_t target = stack_pointer_in(context);
    rtk_lifetimes_check_alive(self, target, pc);
    rtk_signals_note_jump(self, context);
    rtk_signals_replace_mask(self, rtk_signal_bits(&context->uc_sigmask));
    if (self->fiber.next_switch == RTK_SWITCH_SEEN && pc && !rtk_is_instrumented(self, pc))
        self->fiber.next_switch = RTK_SWITCH_HIDDEN;
    // A context that has never been filled in leads nowhere, and the jump will fault.
    const rtk_user_fiber *next = rtk_user_fiber_at(target - 1);
    if (!next) return false;
    bool is_start = next->is_bounded && !next->owner && !next->stack_pointer;
    rtk_user_fiber *last = self->fiber.current;
    bool is_kept = last->is_bounded && !last->is_gone;
    rtk_follow_jump(self, target == next->high ? target - 1 : target);
    if (is_kept && last != next) scrub(last);
    return is_start;
}

const ucontext_t *rtk_jumps_end_context(rtk_thread *self, uintptr_t stack_pointer) {
    if (self) rtk_follow_jump(self, stack_pointer);
    const rtk_user_fiber *fiber = rtk_user_fiber_at(stack_pointer);
    return fiber ? (const ucontext_t *)fiber->link : NULL;
}
