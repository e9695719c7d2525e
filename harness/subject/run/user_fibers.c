// user_fibers.c: a tree of stacks, with a sorted array at each node.
#include "subject/run/user_fibers.h"

#include <string.h>

#include "subject/base/assert.h"
#include "subject/base/format.h"

RTK_APART rtk_user_fiber rtk_user_fibers;
void (*rtk_user_fibers_catch_up)(rtk_thread *self);

uint32_t rtk_user_fibers_index(const rtk_user_fiber *outer, uintptr_t address) {
    uint32_t first = 0;
    for (uint32_t end = outer->inner_count; first < end;) {
        uint32_t middle = first + (end - first) / 2;
        if (outer->inner[middle]->high > address)
            end = middle;
        else
            first = middle + 1;
    }
    return first;
}

rtk_user_fiber *rtk_user_fiber_at(uintptr_t address) {
    rtk_user_fiber *found = NULL;
    for (const rtk_user_fiber *outer = &rtk_user_fibers;; outer = found) {
        uint32_t index = rtk_user_fibers_index(outer, address);
        if (index == outer->inner_count || outer->inner[index]->low > address) return found;
        found = outer->inner[index];
    }
}

rtk_user_fiber *rtk_user_fibers_add(rtk_user_fiber *outer, uintptr_t low, uintptr_t high) {
    uint32_t index = rtk_user_fibers_index(outer, low);
    RTK_ASSERT(low < high && (index == outer->inner_count || outer->inner[index]->low >= high));
    rtk_user_fiber *fiber = rtk_take(sizeof *fiber);
    *fiber = (rtk_user_fiber){.low = low, .high = high, .deepest = high, .outer = outer};
    RTK_RESERVE(outer->inner, outer->inner_capacity, outer->inner_count);
    memmove(&outer->inner[index + 1], &outer->inner[index],
            (outer->inner_count++ - index) * sizeof(void *));
    return outer->inner[index] = fiber;
}

void rtk_user_fibers_remove(rtk_user_fiber *fiber) {
    rtk_user_fiber *outer = fiber->outer;
    uint32_t index = rtk_user_fibers_index(outer, fiber->low);
    RTK_ASSERT(!fiber->inner_count && index < outer->inner_count && outer->inner[index] == fiber);
    memmove(&outer->inner[index], &outer->inner[index + 1],
            (--outer->inner_count - index) * sizeof(void *));
    fiber->outer = NULL;
}

void rtk_user_fibers_each(void (*visit)(const rtk_user_fiber *, void *), void *user) {
    const rtk_user_fiber *at = &rtk_user_fibers;
    for (uint32_t next = 0; at->outer || next < at->inner_count;) {
        if (next < at->inner_count) {
            visit(at = at->inner[next], user);
            next = 0;
        } else {
            next = rtk_user_fibers_index(at->outer, at->high);
            at = at->outer;
        }
    }
}

void rtk_user_fiber_describe(const rtk_user_fiber *fiber, char *out, size_t size) {
    if (fiber->owner)
        rtk_format(out, size, "%s's stack", rtk_name_text(fiber->owner->name));
    else if (fiber->name)
        rtk_format(out, size, "fiber '%s'", rtk_name_text(fiber->name));
    else
        rtk_format(out, size, "fiber %u", fiber->number);
}

uintptr_t rtk_user_fibers_home_in_use(const rtk_thread *thread, uintptr_t stack_pointer) {
    // For what a switch pushes, and a library's frames on the way to it.
    enum { UNSEEN_FRAMES = 2048 };
    const rtk_user_fiber *home = thread->fiber.home;
    if (stack_pointer - thread->stack_base < RTK_STACK_SPAN && thread->fiber.current == home)
        return stack_pointer;
    uintptr_t lowest = home && home->stack_pointer ? home->stack_pointer : thread->stack_top;
    // The thread's switch may have yet to be noticed.
    for (uint32_t depth = 1; depth <= thread->call_depth && depth < RTK_CALL_RING; depth++) {
        uintptr_t frame = rtk_call_at(thread, depth)->stack_pointer;
        if (frame >= thread->stack_base && frame < lowest && lowest - frame < RTK_STACK_SPAN / 2)
            lowest = frame;
    }
    return lowest - UNSEEN_FRAMES;
}
