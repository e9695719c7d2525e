// follow.c: keeps each thread's calls and `fiber.current` true to its stack pointer.
#include "subject/model/user_fibers/follow.h"

#include <string.h>

#include "subject/detect/returns.h"
#include "subject/model/user_fibers/hand_over.h"
#include "subject/model/user_fibers/stacks.h"
#include "subject/run/callers.h"
#include "subject/run/thread_table.h"
#include "subject/sched/stacks.h"

// Only their addresses are used, which are null unless the program has Boost.Context. From Boost
// 1.87 the shared library exports the second in place of the first.
extern const char make_fcontext[] __attribute__((weak));
extern const char _ZN5boost7context6detail13make_fcontextEPvmPFvNS1_10transfer_tEE[]
    __attribute__((weak));

static void begin(void) {
    for (const rtk_thread *const *at = rtk_threads_list(); *at; at++) {
        rtk_thread *thread = (rtk_thread *)*at;
        if (!thread->life.alive) continue;
        thread->fiber.calm_base = RTK_NOWHERE_CALM;
        thread->fiber.exit_trap = RTK_EXIT_TRAP;
        thread->shared_depth |= RTK_EXIT_TRAP;
        thread->fiber.planned_stop = thread->stop_at;
        thread->stop_at = 0;
        rtk_stacks_give_home(thread);
        // If a fiber has run unnoticed, a return on one stack has ended a call of another.
        enum { MOST_LOST_CALLS = 8 };
        for (uint32_t i = 1; i <= MOST_LOST_CALLS; i++)
            rtk_callers_note_instrumented(rtk_call_at(thread, thread->call_depth + i)->entry);
    }
}

static inline bool is_in_window(const rtk_thread *self, uintptr_t stack_pointer) {
    return stack_pointer - self->fiber.window_low < self->fiber.window_size;
}

// A signal's handler counts as a part of the fiber that it interrupts.
static void move(rtk_thread *self, uintptr_t stack_pointer, rtk_sighting sighting) {
    if (rtk_is_on_signal_stack(stack_pointer)) return;
    rtk_user_fiber *fiber = rtk_stacks_locate(self, stack_pointer, sighting);
    if (fiber != self->fiber.current) rtk_hand_over(self, fiber);
    rtk_stacks_set_window(self, stack_pointer);
}

static inline void note_place(rtk_thread *self, uintptr_t stack_pointer, uintptr_t pc) {
    rtk_user_fiber *fiber = self->fiber.current;
    if (!is_in_window(self, stack_pointer)) return;
    fiber->stack_pointer = stack_pointer;
    fiber->pc = pc;
    if (stack_pointer < fiber->deepest) fiber->deepest = stack_pointer;
}

static void cut_calls(rtk_thread *self, uint32_t depth) {
    self->call_depth = self->fiber.checked_depth = depth;
    if ((self->shared_depth & ~RTK_EXIT_TRAP) > depth)
        self->shared_depth = depth | self->fiber.exit_trap;
    rtk_user_fiber *fiber = self->fiber.current;
    if (fiber && fiber->inner_count) rtk_stacks_end_inner(fiber, depth);
}

// Whether the call at this depth can't be open, with the stack pointer where it is.
static bool is_stale(const rtk_thread *self, uint32_t depth, uintptr_t stack_pointer) {
    if (depth <= self->call_floor || depth <= rtk_stacks_base_depth(self->fiber.current))
        return false;
    uintptr_t frame = rtk_call_at(self, depth)->stack_pointer;
    if (rtk_is_on_signal_stack(frame) != rtk_is_on_signal_stack(stack_pointer))
        return rtk_is_on_signal_stack(frame);
    return frame < stack_pointer;
}

void rtk_follow_drop_calls(rtk_thread *self, uintptr_t stack_pointer) {
    uint32_t depth = self->call_depth;
    while (is_stale(self, depth, stack_pointer)) depth--;
    if (depth != self->call_depth) cut_calls(self, depth);
}

// Whether the call is again the first of its fiber: a pool has given the stack to a new one.
static bool starts_afresh(const rtk_thread *self, const rtk_call *call) {
    if (self->fiber.current->owner || self->call_depth < 2) return false;
    const rtk_call *first = rtk_call_at(self, 2);
    uintptr_t top = self->fiber.current->high;
    return call->caller == first->caller &&
           rtk_callers_return_slot(call, top) == rtk_callers_return_slot(first, top);
}

static void place_call(rtk_thread *self, const rtk_call *call) {
    const rtk_user_fiber *before = self->fiber.current;
    if (!is_in_window(self, call->stack_pointer) ||
        call->stack_pointer > rtk_call_at(self, self->call_depth)->stack_pointer)
        move(self, call->stack_pointer, (rtk_sighting){.call = call, .pc = call->entry});
    if (self->fiber.current != before && starts_afresh(self, call)) {
        cut_calls(self, 1);
        rtk_hand_over_afresh(self);
    }
    rtk_follow_drop_calls(self, call->stack_pointer);
    rtk_calls_enter(self, call->caller, call->entry, call->stack_pointer);
    self->fiber.checked_depth = self->call_depth;
    rtk_callers_note_instrumented(call->entry);
    note_place(self, call->stack_pointer, call->entry);
}

static __attribute__((noinline)) void place_calls(rtk_thread *self) {
    uint32_t first = self->fiber.checked_depth + 1, count = self->call_depth - first + 1;
    // Another fiber's calls may take their place in the ring.
    rtk_call *calls = rtk_take(count * sizeof *calls);
    for (uint32_t i = 0; i < count; i++) calls[i] = *rtk_call_at(self, first + i);
    self->call_depth = first - 1;
    for (uint32_t i = 0; i < count; i++) place_call(self, &calls[i]);
    rtk_give(calls, count * sizeof *calls);
}

static inline void check_calls(rtk_thread *self) {
    if (RTK_UNLIKELY(!self->fiber.current)) rtk_stacks_give_home(self);
    while (self->fiber.checked_depth < self->call_depth) {
        uint32_t depth = self->fiber.checked_depth;
        const rtk_call *call = rtk_call_at(self, depth + 1);
        bool is_plain = is_in_window(self, call->stack_pointer) &&
                        (!depth || call->stack_pointer <= rtk_call_at(self, depth)->stack_pointer);
        if (!is_plain) return place_calls(self);
        rtk_callers_note_instrumented(call->entry);
        note_place(self, call->stack_pointer, call->entry);
        self->fiber.checked_depth++;
    }
    self->fiber.checked_depth = self->call_depth;
}

// To follow a thread takes releases and sites, which would each come back here.
static inline bool enter(rtk_thread *self) {
    if (self->fiber.is_busy) return false;
    if (RTK_UNLIKELY(!self->fiber.exit_trap)) begin();
    self->fiber.is_busy = true;
    check_calls(self);
    return true;
}

static inline void follow(rtk_thread *self, uintptr_t stack_pointer, rtk_sighting sighting) {
    if (!enter(self)) return;
    if (!is_in_window(self, stack_pointer)) move(self, stack_pointer, sighting);
    note_place(self, stack_pointer, sighting.pc);
    self->fiber.is_busy = false;
}

static void catch_up(rtk_thread *self) {
    uintptr_t stack_pointer = (uintptr_t)__builtin_dwarf_cfa();
    if (self->fiber.exit_trap || !rtk_is_on_signal_stack(stack_pointer))
        follow(self, stack_pointer, (rtk_sighting){0});
}

void rtk_follow_prepare(rtk_thread *self) {
    rtk_user_fibers_catch_up = catch_up;
    // Boost switches to each new fiber and back at once, with nothing between that we would notice.
    if (make_fcontext || _ZN5boost7context6detail13make_fcontextEPvmPFvNS1_10transfer_tEE)
        follow(self, rtk_stack_in_use(), (rtk_sighting){0});
}

void rtk_follow_call(rtk_thread *self, uintptr_t stack_pointer, uintptr_t pc) {
    follow(self, stack_pointer, (rtk_sighting){.pc = pc});
}

void rtk_follow_jump(rtk_thread *self, uintptr_t stack_pointer) {
    follow(self, stack_pointer, (rtk_sighting){0});
    rtk_follow_drop_calls(self, stack_pointer);
}

void rtk_follow_fault(rtk_thread *self, uintptr_t stack_pointer) {
    bool is_away = stack_pointer - self->stack_base >= RTK_STACK_SPAN &&
                   !rtk_is_on_signal_stack(stack_pointer);
    if (is_away || self->fiber.exit_trap) follow(self, stack_pointer, (rtk_sighting){0});
}

void rtk_follow_return(rtk_thread *self, uintptr_t stack_pointer, uintptr_t pc) {
    if (!enter(self)) return;
    // A compiler may jump to the hook once the frame is gone. The stack pointer is then the
    // caller's, so the word below it is the last of this frame.
    uintptr_t inside = stack_pointer - sizeof pc;
    if (!is_in_window(self, inside)) move(self, inside, (rtk_sighting){.pc = pc});
    uint32_t depth = self->call_depth;
    while (is_stale(self, depth, stack_pointer) &&
           (rtk_call_at(self, depth)->caller != pc || is_stale(self, depth - 1, stack_pointer)))
        depth--;
    self->call_depth = depth;
    if (depth > rtk_stacks_base_depth(self->fiber.current)) {
        if (depth <= (self->shared_depth & ~RTK_EXIT_TRAP))
            rtk_returns_note(self, stack_pointer, pc);
        depth--;
    }
    cut_calls(self, depth);
    note_place(self, inside, 0);
    self->fiber.is_busy = false;
}
