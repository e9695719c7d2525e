// stacks.c: adds stacks to the table of run/user_fibers.h, grows them and takes them out.
#include "subject/model/user_fibers/stacks.h"

#include "subject/base/assert.h"
#include "subject/detect/happens_before.h"
#include "subject/detect/lifetimes.h"
#include "subject/detect/returns.h"
#include "subject/model/user_fibers/hand_over.h"
#include "subject/model/user_fibers/overflow.h"
#include "subject/run/callers.h"
#include "subject/run/fake_stack.h"
#include "subject/sched/stacks.h"

enum {
    // No fiber can run on less, so a frame that lies this near to another is on the same stack.
    SMALLEST_STACK = 2048,
    NEARLY_FULL = 4 * SMALLEST_STACK,
    OWN_FRAMES = 512, // A hook's frames lie below the program's, and on the same stack.
};

static uintptr_t lower(uintptr_t a, uintptr_t b) {
    return a < b ? a : b;
}

static uintptr_t higher(uintptr_t a, uintptr_t b) {
    return a > b ? a : b;
}

static void discard(rtk_user_fiber *fiber) {
    rtk_order_forget(fiber);
    rtk_returns_discard(fiber->returns);
    rtk_give(fiber->calls, fiber->call_capacity * sizeof *fiber->calls);
    rtk_give((void *)fiber->inner, fiber->inner_capacity * sizeof(void *));
    rtk_give(fiber, sizeof *fiber);
}

static void forget(rtk_user_fiber *fiber) {
    for (bool is_done = false; !is_done;) {
        rtk_user_fiber *leaf = fiber;
        while (leaf->inner_count) leaf = leaf->inner[leaf->inner_count - 1];
        is_done = leaf == fiber;
        rtk_user_fibers_remove(leaf);
        leaf->is_gone = true;
        if (leaf->runner)
            leaf->runner->fiber.window_size = 0;
        else
            discard(leaf);
    }
}

// The first of the stacks in `outer` that overlaps the range, or NULL.
static rtk_user_fiber *overlapping(const rtk_user_fiber *outer, uintptr_t low, uintptr_t high) {
    uint32_t index = rtk_user_fibers_index(outer, low);
    return index < outer->inner_count && outer->inner[index]->low < high ? outer->inner[index]
                                                                         : NULL;
}

void rtk_stacks_give_home(rtk_thread *thread) {
    uintptr_t low = thread->stack_base + RTK_BELOW_STACK,
              high = thread->stack_base + RTK_STACK_SPAN;
    for (rtk_user_fiber *old; (old = overlapping(&rtk_user_fibers, low, high));) forget(old);
    rtk_user_fiber *home = rtk_user_fibers_add(&rtk_user_fibers, low, high);
    home->is_bounded = true;
    home->owner = home->runner = thread;
    thread->fiber.current = thread->fiber.home = home;
}

// The depth of the call whose frame holds the address. That may be one that has used alloca.
static uint32_t depth_of_frame(const rtk_thread *self, uintptr_t address) {
    const rtk_fake_frame *fake = rtk_fake_frame_at(address);
    if (fake) address = fake->stack_pointer;
    uint32_t depth = self->call_depth;
    while (depth > 1 && rtk_call_at(self, depth - 1)->stack_pointer <= address) depth--;
    const rtk_call *call = rtk_call_at(self, depth);
    uintptr_t slot = rtk_callers_return_slot(call, self->locals_low + self->locals_size);
    return depth && slot < address ? depth - 1 : depth;
}

static rtk_user_fiber *add(rtk_thread *self, rtk_user_fiber *outer, uintptr_t low, uintptr_t high) {
    static uint32_t count;
    rtk_user_fiber *fiber = rtk_user_fibers_add(outer, low, high);
    fiber->number = ++count;
    if (outer == self->fiber.current) fiber->outer_depth = depth_of_frame(self, low);
    if (outer->runner) outer->runner->fiber.window_size = 0;
    RTK_RESERVE(fiber->calls, fiber->call_capacity, 1);
    fiber->calls[1] = (rtk_call){.stack_pointer = high, .path = (uint64_t)fiber->number << 32};
    fiber->call_depth = 1;
    return fiber;
}

// How far down the stack at this index of `outer` may reach, to hold the stack pointer.
static uintptr_t reach_below(const rtk_user_fiber *outer, uint32_t index, uintptr_t stack_pointer,
                             uintptr_t floor) {
    uintptr_t neighbour = index ? outer->inner[index - 1]->high : outer->low;
    return lower(stack_pointer, higher(stack_pointer - OWN_FRAMES, higher(neighbour, floor)));
}

// The top of what is known to be one frame with the stack pointer. A return address counts in.
static uintptr_t top_of_frame(uintptr_t stack_pointer, const rtk_call *call) {
    uintptr_t slot = call ? rtk_callers_return_slot(call, UINTPTR_MAX) : 0;
    return (slot ? slot : stack_pointer) + sizeof slot;
}

static bool is_in_innermost(const rtk_thread *self, rtk_sighting sighting) {
    uintptr_t pc = sighting.call ? sighting.call->caller : sighting.pc;
    return pc && rtk_callers_same_function(pc, rtk_call_at(self, self->call_depth)->entry);
}

static rtk_user_fiber *infer(rtk_thread *self, rtk_user_fiber *outer, uintptr_t stack_pointer,
                             rtk_sighting sighting) {
    uintptr_t top = top_of_frame(stack_pointer, sighting.call);
    const rtk_heap_block *block = rtk_heap_block_pointed_at(stack_pointer);
    uintptr_t floor = block ? block->address : 0;
    uint32_t index = rtk_user_fibers_index(outer, stack_pointer);
    rtk_user_fiber *above = index < outer->inner_count ? outer->inner[index] : NULL;
    uintptr_t low = reach_below(outer, index, stack_pointer, floor);
    if (above && !above->is_bounded && above->floor == floor) {
        // Between a function's frame and its callee's may lie any amount from alloca.
        bool is_own = above == self->fiber.current && (sighting.call || floor);
        if (top + SMALLEST_STACK - OWN_FRAMES > above->low ||
            (is_own && is_in_innermost(self, sighting))) {
            above->low = low;
            return above;
        }
    }
    rtk_user_fiber *fiber = add(self, outer, low, above ? lower(top, above->low) : top);
    fiber->floor = floor;
    return fiber;
}

// Whether a call that starts above the thread's innermost lies well inside a frame that is still
// open. Then it is on a fiber whose stack is an array there. Otherwise a jump has skipped some
// returns.
static bool is_inside_a_frame(const rtk_thread *self, const rtk_call *call) {
    uint32_t depth = self->call_depth;
    if (!depth || rtk_call_at(self, depth)->stack_pointer >= call->stack_pointer) return false;
    while (depth > 1 && rtk_call_at(self, depth - 1)->stack_pointer < call->stack_pointer) depth--;
    const rtk_call *holder = rtk_call_at(self, depth);
    uintptr_t top = self->locals_low + self->locals_size;
    return holder->stack_pointer >= self->fiber.current->low &&
           call->stack_pointer - holder->stack_pointer > SMALLEST_STACK &&
           rtk_callers_return_slot(holder, top) > rtk_callers_return_slot(call, top);
}

// Whether the call's frame begins in the fiber's memory, and ends below it.
static bool overflows(const rtk_user_fiber *fiber, const rtk_call *call) {
    return call && call->stack_pointer < fiber->floor &&
           top_of_frame(call->stack_pointer, call) - fiber->floor <= fiber->high - fiber->floor;
}

rtk_user_fiber *rtk_stacks_locate(rtk_thread *self, uintptr_t stack_pointer,
                                  rtk_sighting sighting) {
    rtk_user_fiber *current = self->fiber.current, *found = rtk_user_fiber_at(stack_pointer);
    if (overflows(current, sighting.call)) rtk_fiber_overflow_report(self, sighting.pc);
    // This may be an overflow, which the next call will show, or only retake's own frames.
    // But a fiber that is far from its floor has switched to the stack that lies next below.
    if (!found && !sighting.call && !current->is_gone &&
        current->floor - stack_pointer < SMALLEST_STACK &&
        (current->is_bounded || current->stack_pointer < current->floor + NEARLY_FULL))
        return current;
    if (!found) {
        // Only the heap is asked, since a stack pointer may rightly lie in its frame's red zone.
        if (rtk_heap_owns(stack_pointer) && *rtk_unit_state_of(stack_pointer) == RTK_UNIT_FREED)
            rtk_lifetimes_bad_access(self, stack_pointer, false, sighting.pc);
        return infer(self, &rtk_user_fibers, stack_pointer, sighting);
    }
    // An inferred stack inside a frame grows into what seems a part of the outer stack.
    uint32_t index = rtk_user_fibers_index(found, stack_pointer);
    if (index < found->inner_count && !found->inner[index]->is_bounded) {
        rtk_user_fiber *inner = found->inner[index];
        uintptr_t top = top_of_frame(stack_pointer, sighting.call);
        if (inner == current && top + SMALLEST_STACK - OWN_FRAMES > inner->low) {
            inner->low = reach_below(found, index, stack_pointer, 0);
            return inner;
        }
    }
    if (found == current && sighting.call && is_inside_a_frame(self, sighting.call))
        return infer(self, found, stack_pointer, sighting);
    return found;
}

void rtk_stacks_set_window(rtk_thread *self, uintptr_t stack_pointer) {
    const rtk_user_fiber *fiber = self->fiber.current;
    uint32_t index = rtk_user_fibers_index(fiber, stack_pointer);
    uintptr_t low = index ? fiber->inner[index - 1]->high : fiber->low;
    uintptr_t high = index < fiber->inner_count ? fiber->inner[index]->low : fiber->high;
    self->fiber.window_low = low;
    self->fiber.window_size = high - low;
    self->locals_low = fiber->owner ? fiber->owner->stack_base : fiber->low;
    self->locals_size = (fiber->owner ? fiber->owner->stack_top : fiber->high) - self->locals_low;
}

// The stack that has this memory in one of its frames, or else the root of the table.
static rtk_user_fiber *outer_for(uintptr_t low, uintptr_t high) {
    rtk_user_fiber *outer = &rtk_user_fibers;
    for (rtk_user_fiber *at; (at = overlapping(outer, low, high)); outer = at) {
        bool holds_it = at->low <= low && high <= at->high;
        bool is_in_use = at->stack_pointer && at->stack_pointer <= low && high < at->high;
        if (!holds_it || !(at->owner || is_in_use)) break;
    }
    return outer;
}

static void reuse(rtk_thread *self, rtk_user_fiber *outer, uintptr_t low, uintptr_t high,
                  const char *role, uintptr_t pc) {
    for (rtk_user_fiber *old; (old = overlapping(outer, low, high));) {
        if (old->runner != self) rtk_hand_over_memory(self, old, role, pc);
        forget(old);
    }
}

rtk_user_fiber *rtk_stacks_declare(rtk_thread *self, uintptr_t low, uintptr_t high, uintptr_t pc) {
    rtk_user_fiber *outer = outer_for(low, high), *old = overlapping(outer, low, high);
    // A fiber may make its own context anew, and then jump to it.
    if (old && (old == self->fiber.current || old->owner)) return old;
    reuse(self, outer, low, high, "reused", pc);
    rtk_user_fiber *fiber = add(self, outer, low, high);
    fiber->floor = low;
    fiber->is_bounded = true;
    return fiber;
}

void rtk_stacks_bound(rtk_thread *self, uintptr_t low, uintptr_t high, uintptr_t pc) {
    rtk_user_fiber *outer = outer_for(low, high), *old = overlapping(outer, low, high);
    // The bounds of a thread's stack, as the program sees them, take in all of its frames.
    if (outer->owner && high >= outer->owner->stack_top) return;
    if (!old) {
        rtk_stacks_declare(self, low, high, pc);
    } else if (!old->is_bounded && old->low >= low && !overlapping(outer, old->high, high)) {
        old->low = old->floor = low;
        old->high = higher(old->high, high);
        old->is_bounded = true;
    }
}

void rtk_stacks_end_inner(rtk_user_fiber *fiber, uint32_t depth) {
    // The innermost frames lie lowest.
    while (fiber->inner_count && fiber->inner[0]->outer_depth > depth) {
        forget(fiber->inner[0]);
        fiber->runner->fiber.window_size = 0;
    }
}

void rtk_stacks_left(rtk_user_fiber *fiber) {
    RTK_ASSERT(!fiber->runner);
    if (fiber->is_gone)
        discard(fiber);
    else if (!fiber->is_bounded && fiber->call_depth <= 1 && !fiber->returns && !fiber->inner_count)
        forget(fiber);
}

void rtk_stacks_forget(rtk_thread *self, uintptr_t low, uintptr_t high, uintptr_t pc) {
    rtk_notice_stack(self);
    if (low - RTK_STACKS >= RTK_STACKS_SIZE) reuse(self, &rtk_user_fibers, low, high, "freed", pc);
}
