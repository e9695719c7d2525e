// returns.c: thread B can learn the address of A's local only through a release that A makes while
// the local lives. So if B touches A's stack in a frame that has returned, and B hasn't
// synchronised with A since that return, B's pointer dangles, whichever frame lies there now.
#include "subject/detect/returns.h"

#include "subject/detect/happens_before.h"
#include "subject/detect/lifetimes.h"
#include "subject/run/callers.h"
#include "subject/run/site.h"
#include "subject/run/thread_table.h"

enum { MOST_FRAMES = 128, SMALLEST_FIBER = 2048 };

// The latest return from a call that had these bounds.
typedef struct frame {
    uintptr_t low, high;
    uint32_t slot, epoch; // A fiber may have been on any thread.
    rtk_moment returned_at;
} frame;

typedef struct rtk_returned_frames {
    frame *frames;
    uint32_t count, capacity;
    uintptr_t highest;
} stack;

static struct {
    stack *items;
    uint32_t capacity;
    uintptr_t fibers_low, fibers_high; // Around all the frames of the program's own fibers.
} stacks;

void rtk_returns_forget(const rtk_thread *thread) {
    if (thread->stack_index >= stacks.capacity) return;
    stacks.items[thread->stack_index].count = 0;
    stacks.items[thread->stack_index].highest = 0;
}

void rtk_returns_discard(stack *frames) {
    if (frames) rtk_give(frames->frames, frames->capacity * sizeof *frames->frames);
    rtk_give(frames, sizeof *frames);
}

static uintptr_t find_return_address(const rtk_thread *thread, const rtk_call *call) {
    return rtk_callers_return_slot(call, thread->locals_low + thread->locals_size);
}

// The top of the returning call's frame. 0 if the exit hook may belong to another call, as after a
// jump or a switch between fibers that we didn't see.
static uintptr_t top_of(const rtk_thread *thread, const rtk_call *call, uintptr_t stack_pointer,
                        uintptr_t pc) {
    if (call->stack_pointer - thread->locals_low >= thread->locals_size) return 0;
    if (stack_pointer == call->stack_pointer) return find_return_address(thread, call);
    if (pc != call->caller) return 0;
    // The hook was a tail call, but perhaps from the same place in another fiber.
    bool is_near = stack_pointer - call->stack_pointer < SMALLEST_FIBER;
    return is_near || find_return_address(thread, call) + sizeof pc == stack_pointer ? stack_pointer
                                                                                     : 0;
}

static frame *place_for(stack *home, uintptr_t low, uintptr_t high) {
    for (uint32_t i = home->count; i-- > 0;)
        if (home->frames[i].low == low && home->frames[i].high == high) return &home->frames[i];
    if (home->count == MOST_FRAMES) return &home->frames[low / 16 % MOST_FRAMES];
    RTK_RESERVE(home->frames, home->capacity, home->count);
    return &home->frames[home->count++];
}

static stack *frames_for(const rtk_thread *thread, uintptr_t low, uintptr_t high) {
    rtk_user_fiber *fiber = thread->fiber.current;
    if (!fiber || fiber->owner) {
        uint32_t index = (fiber ? fiber->owner : thread)->stack_index;
        RTK_RESERVE(stacks.items, stacks.capacity, index);
        return &stacks.items[index];
    }
    if (!stacks.fibers_high || low < stacks.fibers_low) stacks.fibers_low = low;
    if (high > stacks.fibers_high) stacks.fibers_high = high;
    if (!fiber->returns) fiber->returns = rtk_take(sizeof *fiber->returns);
    return fiber->returns;
}

// NULL unless the address is on one of the program's own fibers.
static rtk_user_fiber *fiber_at(uintptr_t address) {
    bool is_near = address - stacks.fibers_low < stacks.fibers_high - stacks.fibers_low;
    return is_near ? rtk_user_fiber_at(address) : NULL;
}

void rtk_returns_note(rtk_thread *thread, uintptr_t stack_pointer, uintptr_t pc) {
    // Many a program leaves a thread running on main's locals as it exits.
    bool is_main = thread->id == 0 && thread->call_depth == 1;
    if (is_main || rtk_run.scripted || rtk_live_threads < 2) return;
    const rtk_call *call = rtk_call_at(thread, thread->call_depth);
    // A fiber has no fake stack, so clang takes room for the locals after the entry hook.
    bool has_grown = thread->fiber.current && stack_pointer < call->stack_pointer &&
                     stack_pointer - thread->locals_low < thread->locals_size &&
                     rtk_callers_same_function(pc, call->entry);
    uintptr_t low = has_grown ? stack_pointer : call->stack_pointer;
    uintptr_t high = top_of(thread, call, has_grown ? call->stack_pointer : stack_pointer, pc);
    if (high <= low) return;
    // With -flto clang inlines a function with its hooks, which then see their caller's frame.
    uintptr_t outer = rtk_call_at(thread, thread->call_depth - 1)->stack_pointer;
    if (outer >= low && outer < high) return;

    stack *home = frames_for(thread, low, high);
    uint32_t slot = thread->detect.slot;
    if (high > home->highest) home->highest = high;
    *place_for(home, low, high) =
        (frame){low, high, slot, thread->clock.epochs[slot], rtk_moment_of(thread, call->entry)};
}

void rtk_returns_note_relaxed(const void *at, size_t size) {
    for (size_t i = 0; i + sizeof(uintptr_t) <= size; i += sizeof(uintptr_t)) {
        uintptr_t word;
        __builtin_memcpy(&word, (const char *)at + i, sizeof word);
        uintptr_t index = (rtk_untagged(word) - RTK_STACKS) / RTK_STACK_SPAN;
        if (index < stacks.capacity) stacks.items[index].count = 0;
        const rtk_user_fiber *fiber = fiber_at(rtk_untagged(word));
        if (fiber && fiber->returns) fiber->returns->count = 0;
    }
}

// Whether the thread may have got a pointer that was made in or after this epoch. A relaxed load or
// a race orders nothing, but can still carry a pointer.
static bool has_heard(const rtk_thread *thread, uint32_t slot, uint32_t epoch) {
    return rtk_order_knows(thread, slot, epoch) || rtk_order_has_leaked(slot, epoch) ||
           (slot < thread->detect.unfenced.size && epoch <= thread->detect.unfenced.epochs[slot]);
}

static void check(const rtk_thread *thread, const stack *home, uintptr_t address, bool write,
                  uintptr_t pc) {
    if (address >= home->highest || thread->ignores_accesses) return;
    const frame *first = NULL;
    for (const frame *at = home->frames; at < home->frames + home->count; at++)
        if (address >= at->low && address < at->high && (!first || at->epoch < first->epoch) &&
            !has_heard(thread, at->slot, at->epoch))
            first = at;
    if (!first) return;
    rtk_lifetimes_tell(
        thread, pc,
        (rtk_lifetime_report){.kind = RTK_USE_AFTER_FREE,
                              .address = address,
                              .happened = write ? "written after its function had returned"
                                                : "read after its function had returned",
                              .ended_at = &first->returned_at,
                              .ended_role = "freed",
                              .role = "use"});
}

void rtk_returns_check(const rtk_thread *thread, uintptr_t address, bool write, uintptr_t pc) {
    uintptr_t index = (address - RTK_STACKS) / RTK_STACK_SPAN;
    // A fiber's stack may lie in a thread's.
    if (index < stacks.capacity && address - thread->locals_low >= thread->locals_size)
        check(thread, &stacks.items[index], address, write, pc);
}

void rtk_returns_check_fibers(const rtk_thread *thread, uintptr_t address, bool write,
                              uintptr_t pc) {
    if (address - thread->fiber.window_low < thread->fiber.window_size) return;
    const rtk_user_fiber *fiber = fiber_at(address);
    if (fiber && fiber->returns && fiber != thread->fiber.current)
        check(thread, fiber->returns, address, write, pc);
}
