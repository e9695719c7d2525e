// fake_stack.c: a list of frames in the order of their addresses, and a chain of the live ones.
#include "subject/run/fake_stack.h"

#include "subject/base/assert.h"
#include "subject/base/marks.h"
#include "subject/base/memory.h"
#include "subject/run/effects.h"
#include "subject/run/user_fibers.h"

enum {
    LARGEST_STACK = 512 << 10,
    WINDOW = 8 << 10,
    MOST_FRAMES_IN_A_SPIN = 64,
    FLAG_OFFSET = 24, // The compiler's header has three words, in a red zone of four.
    PAGE = 4096,
};

typedef struct stack {
    uintptr_t low, high;
    uintptr_t bottom;       // Of the real stack.
    rtk_fake_frame *frames; // From the highest.
    uint32_t count, capacity;
    uint32_t innermost; // An index plus one. Its function may have returned since.
    uint32_t jumps;
} stack;

// By the index of the real stack. The dead frames of one thread stay for the next that has it.
static struct {
    stack *items;
    uint32_t capacity;
} stacks;

static stack *stack_at(uintptr_t address) {
    uintptr_t index = (address - RTK_STACKS) / RTK_STACK_SPAN;
    return index < stacks.capacity ? &stacks.items[index] : NULL;
}

size_t rtk_fake_stack_size_for(size_t stack_size) {
    return stack_size && stack_size / 8 < LARGEST_STACK ? stack_size / 8 & -PAGE : LARGEST_STACK;
}

void rtk_fake_stack_begin(const rtk_thread *thread, uintptr_t low, uintptr_t bottom) {
    RTK_RESERVE(stacks.items, stacks.capacity, thread->stack_index);
    stack *it = &stacks.items[thread->stack_index];
    RTK_ASSERT(!it->innermost);
    low = (low + RTK_FAKE_STACK_ALIGNMENT - 1) & -RTK_FAKE_STACK_ALIGNMENT;
    uintptr_t high = low + rtk_fake_stack_size_for(thread->stack_size);
    it->bottom = bottom;
    if (it->low == low && it->high == high) return;
    rtk_marks_fill(it->low, it->high - it->low, 0);
    it->low = low;
    it->high = high;
    it->count = 0;
}

bool rtk_is_on_real_stack(const rtk_thread *thread, uintptr_t address) {
    const stack *it = stack_at(thread->stack_base);
    return it && address - it->bottom < it->low - it->bottom;
}

uintptr_t rtk_fake_stack_low(const rtk_thread *thread) {
    return stacks.items[thread->stack_index].low;
}

static uint8_t *flag_of(uintptr_t frame) {
    return (uint8_t *)frame + FLAG_OFFSET;
}

bool rtk_fake_frame_is_live(const rtk_fake_frame *frame) {
    return *flag_of(frame->address);
}

void rtk_fake_stack_give(uintptr_t frame, size_t size) {
    *flag_of(frame) = 0;
    rtk_marks_fill(frame, size, RTK_MARK_RETURNED);
}

void rtk_fake_stack_end(const rtk_thread *thread) {
    for (stack *it = &stacks.items[thread->stack_index]; it->innermost;) {
        const rtk_fake_frame *frame = &it->frames[it->innermost - 1];
        rtk_fake_stack_give(frame->address, frame->size);
        it->innermost = frame->outer;
    }
}

void rtk_fake_stack_note_jump(const rtk_thread *thread) {
    stacks.items[thread->stack_index].jumps++;
}

// Whether a jump has left the frame's function, given that another function is starting here.
static bool was_skipped(const stack *it, const rtk_fake_frame *frame, uintptr_t stack_pointer,
                        uintptr_t pc) {
    return frame->jumps != it->jumps &&
           (frame->stack_pointer < stack_pointer ||
            (frame->stack_pointer == stack_pointer && frame->pc == pc));
}

// Takes the dead frames off the chain. Returns the outermost of them as an index plus one, or 0.
static uint32_t drop_dead(stack *it, uintptr_t stack_pointer, uintptr_t pc) {
    uint32_t last = 0;
    while (it->innermost) {
        const rtk_fake_frame *frame = &it->frames[it->innermost - 1];
        if (rtk_fake_frame_is_live(frame)) {
            if (!was_skipped(it, frame, stack_pointer, pc)) break;
            rtk_fake_stack_give(frame->address, frame->size);
        }
        last = it->innermost;
        it->innermost = frame->outer;
    }
    return last;
}

// A spin is proved by its stack being the same each time round. So while nothing changes, a call
// that is made again gets the frame that it had. Returns that as an index plus one, or 0.
static uint32_t find_repeated(const stack *it, uintptr_t stack_pointer, uintptr_t pc) {
    for (uint32_t i = it->count; i > it->innermost && it->count - i < MOST_FRAMES_IN_A_SPIN; i--) {
        const rtk_fake_frame *frame = &it->frames[i - 1];
        if (frame->changes != rtk_effects.changes) break;
        if (frame->pc == pc && frame->stack_pointer == stack_pointer) return i;
    }
    return 0;
}

// The lowest address of the first `count` frames.
static uintptr_t end_of(const stack *it, uint32_t count) {
    return count ? it->frames[count - 1].address : it->high;
}

uintptr_t rtk_fake_stack_lowest_frame(const rtk_thread *thread) {
    const stack *it = &stacks.items[thread->stack_index];
    return end_of(it, it->count);
}

// Adds a frame, and returns it as an index plus one, or 0 if there is no room. A pointer most often
// dangles into the frame that has just returned, so that one is the last to be forgotten.
static uint32_t append(stack *it, size_t size, uint32_t just_returned) {
    uintptr_t top = end_of(it, it->innermost);
    size_t half = (top - it->low) / 2, window = WINDOW + 4 * size;
    uintptr_t floor = top - (window < half ? window : half);
    if (end_of(it, it->count) - 2 * size < floor) {
        bool stays = just_returned && end_of(it, just_returned) - 2 * size >= floor;
        it->count = stays ? just_returned : it->innermost;
    }
    uintptr_t address = (end_of(it, it->count) - size) & -size;
    if (address < it->low) return 0;
    RTK_RESERVE(it->frames, it->capacity, it->count);
    it->frames[it->count].address = address;
    return ++it->count;
}

// A fiber's stack may be a large array on its thread's.
static bool is_on_fiber(uintptr_t stack_pointer) {
    const rtk_user_fiber *fiber = rtk_user_fiber_at(stack_pointer);
    return fiber && !fiber->owner;
}

uintptr_t rtk_fake_stack_take(const rtk_thread *thread, size_t size, uintptr_t stack_pointer,
                              uintptr_t pc) {
    stack *it = &stacks.items[thread->stack_index];
    // On a stack for signals, or a fiber's, calls don't end in the order of this thread's.
    if (!rtk_is_on_real_stack(thread, stack_pointer)) return 0;
    if (thread->fiber.exit_trap && is_on_fiber(stack_pointer)) return 0;
    uint32_t just_returned = drop_dead(it, stack_pointer, pc);
    uint32_t link = find_repeated(it, stack_pointer, pc);
    if (!link) link = append(it, size, just_returned);
    if (!link) return 0;

    rtk_fake_frame *frame = &it->frames[link - 1];
    uintptr_t address = frame->address;
    *frame = (rtk_fake_frame){address, (uint32_t)size,      it->innermost, stack_pointer,
                              pc,      rtk_effects.changes, it->jumps,     thread->name};
    it->innermost = link;
    for (uintptr_t at = address; at < address + size; at += sizeof(uint64_t) * RTK_MARKED_BYTES)
        *(volatile uint64_t *)rtk_mark_at(at) = 0; // Mostly one or two, and not worth a call.
    *(uintptr_t *)address = 0;
    *flag_of(address) = 1;
    ((uint8_t **)(address + size))[-1] = flag_of(address); // Where the function looks for it.
    return address;
}

bool rtk_fake_stack_holds(uintptr_t address) {
    const stack *it = stack_at(address);
    return it && address >= it->low && address < it->high;
}

const rtk_fake_frame *rtk_fake_frame_at(uintptr_t address) {
    const stack *it = stack_at(address);
    for (uint32_t i = 0; it && i < it->count; i++)
        if (address - it->frames[i].address < it->frames[i].size) return &it->frames[i];
    return NULL;
}

void rtk_fake_stack_each_in_use(const rtk_thread *thread, uintptr_t low, uintptr_t high,
                                rtk_range_visitor *visit, void *context) {
    const stack *it = stack_at(thread->stack_base);
    if (!it || low > it->low || high < it->high) return visit(low, high, context);
    visit(low, it->low, context);
    for (uint32_t link = it->innermost; link; link = it->frames[link - 1].outer) {
        const rtk_fake_frame *frame = &it->frames[link - 1];
        if (rtk_fake_frame_is_live(frame))
            visit(frame->address, frame->address + frame->size, context);
    }
    visit(it->high, high, context);
}
