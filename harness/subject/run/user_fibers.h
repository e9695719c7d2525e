// user_fibers.h: the program's own fibers, each known by its stack. They have nothing to do with
// the back end of sched/fibers.c. model/user_fibers/follow.h says how their switches are seen.
//
// A thread's own stack is in the table too, as its "home", since a thread parks that just as it
// parks any fiber. A stack may be an array in a frame of another, so the table is a tree.
#ifndef RTK_RUN_USER_FIBERS_H
#define RTK_RUN_USER_FIBERS_H

#include "subject/base/memory.h"
#include "subject/base/system.h"
#include "subject/run/thread.h"

// What is known of how a thread left a stack.
typedef struct rtk_parking {
    rtk_moment at;        // `thread` is 0 if no thread has left it yet.
    uint32_t slot, epoch; // Of that thread.
    uint32_t place;       // The same in every run, for the key of a finding.
    rtk_switch_kind kind;
} rtk_parking;

typedef struct rtk_user_fiber {
    // The part that is known to be its stack. Unless `is_bounded`, that grows as calls are seen.
    uintptr_t low, high;
    uintptr_t floor; // Where its memory ends below, or 0 if that isn't known.
    bool is_bounded;
    bool is_gone;            // Out of the table, but a thread has yet to be seen to leave it.
    const rtk_thread *owner; // Only of a home.
    uint32_t number;         // From 1. A home's is 0.
    rtk_name name;

    struct rtk_user_fiber *outer, **inner; // The second are in the order of their addresses.
    uint32_t inner_count, inner_capacity;
    uint32_t outer_depth; // Of the call of `outer` whose frame holds this stack.

    rtk_thread *runner; // NULL while it is parked.
    rtk_parking parking;
    uint32_t keeps_turn;  // Its part of the count of that name, in whichever thread runs it.
    uint32_t kept_points; // Since that last rose.
    // While it is parked. A thread that runs it has these in its own fields.
    rtk_call *calls;
    uint32_t call_capacity, call_depth, shared_depth, call_floor;

    uintptr_t stack_pointer, pc; // At its latest hook. The second may be 0.
    uintptr_t deepest;           // The lowest stack pointer since the stack was last scrubbed.
    uintptr_t link;              // The ucontext_t to go on with when its function returns.
    uintptr_t mangled_register;  // What its latest setjmp hid from the leak check.
    struct rtk_returned_frames *returns; // detect/returns.c's.
} rtk_user_fiber;

// Holds every stack, and is no fiber itself.
extern rtk_user_fiber rtk_user_fibers;

// The index of the first of its inner stacks that ends above the address.
uint32_t rtk_user_fibers_index(const rtk_user_fiber *outer, uintptr_t address);
// The innermost stack that holds the address, or NULL.
rtk_user_fiber *rtk_user_fiber_at(uintptr_t address);
// The range must be clear of the other stacks in `outer`.
rtk_user_fiber *rtk_user_fibers_add(rtk_user_fiber *outer, uintptr_t low, uintptr_t high);
void rtk_user_fibers_remove(rtk_user_fiber *fiber);
void rtk_user_fibers_each(void (*visit)(const rtk_user_fiber *fiber, void *user), void *user);
// Such as "fiber 2", "fiber 'loader'" or "main's stack".
void rtk_user_fiber_describe(const rtk_user_fiber *fiber, char *out, size_t size);

// Where the part of the thread's own stack that is in use begins, whichever stack the thread is on.
// `stack_pointer` is the thread's.
uintptr_t rtk_user_fibers_home_in_use(const rtk_thread *thread, uintptr_t stack_pointer);

// The model's, which the layers below it call through rtk_notice_stack.
extern void (*rtk_user_fibers_catch_up)(rtk_thread *self);

// Call it before anything that depends on which stack the thread is on. In a program with no
// fibers it is one comparison.
static inline __attribute__((always_inline)) void rtk_notice_stack(const rtk_thread *thread) {
    if (RTK_UNLIKELY((uintptr_t)__builtin_dwarf_cfa() - thread->fiber.calm_base >=
                     RTK_STACK_SPAN) &&
        thread == rtk_self && rtk_user_fibers_catch_up)
        rtk_user_fibers_catch_up(rtk_self);
}

#endif
