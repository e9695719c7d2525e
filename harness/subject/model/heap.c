// heap.c: gives out the blocks of run/heap.h, and shows each free to the detectors.
#include "subject/model/heap.h"

#include <errno.h>
#include <string.h>

#include "subject/detect/access.h"
#include "subject/detect/lifetimes.h"
#include "subject/detect/own_blocks.h"
#include "subject/detect/ownership/reach.h"
#include "subject/detect/pools.h"
#include "subject/detect/releases.h"
#include "subject/detect/reuses.h"
#include "subject/detect/unset/watch.h"
#include "subject/model/library_access.h"
#include "subject/model/outside_heap.h"
#include "subject/model/user_fibers/stacks.h"
#include "subject/model/varied.h"
#include "subject/run/callers.h"
#include "subject/run/effects.h"
#include "subject/run/inner_blocks.h"
#include "subject/run/objects.h"
#include "subject/run/process.h"
#include "subject/sched/portable.h"
#include "subject/sched/scheduler.h"

enum { LARGEST_PATTERNED = 1 << 20 };

rtk_replacements rtk_replaced;

rtk_heap_form rtk_heap_form_to_judge(const rtk_thread *self, rtk_heap_form form, bool by_program) {
    if (self->in_allocator || rtk_replaced.operators_are_merged)
        return (rtk_heap_form){RTK_FAMILY_ANY, .resizes = form.resizes};
    if (form.family == RTK_FAMILY_MALLOC && (!by_program || rtk_replaced.new_may_be_malloc))
        form.family = RTK_FAMILY_ANY;
    return form;
}

static void *refuse(void) {
    errno = ENOMEM;
    return NULL;
}

static void *take(rtk_thread *self, size_t size, size_t alignment, int fill, uintptr_t pc) {
    if (size >= RTK_IMPOSSIBLE_SIZE || alignment > RTK_GB(1)) return refuse();
    rtk_portable_heap_call(self, pc);
    if (RTK_UNLIKELY(rtk_varied.cause == RTK_CAUSE_ADDRESS)) rtk_varied_place_block(self, pc);
    rtk_heap_block *block = rtk_heap_allocate(size, alignment);
    block->made_at = rtk_moment_of(self, pc);
    block->by_program = !rtk_run.scripted && !self->in_allocator && rtk_is_instrumented(self, pc);
    block->for_allocator = self->in_allocator;
    block->by_retake = !pc;
    rtk_releases_note_form(block,
                           rtk_heap_form_to_judge(self, (rtk_heap_form){0}, block->by_program));
    if (block->reused && rtk_has_inner_blocks)
        rtk_blocks_forget(RTK_LAYER_MALLOC, block->address, size);
    if (block->reused && rtk_run.detailed && !rtk_light.is_light)
        rtk_reuses_note(block, block->freed_at, rtk_heap_reuses_at_once());
    if (RTK_UNLIKELY(self->model.excuses_leaks > 0)) rtk_reach_add_root(block->address);
    if (block->reused) rtk_object_forget_block(block->address, size);
    // A large fresh block keeps the kernel's zeros. Those repeat as well as the pattern does, and
    // its pages stay untouched.
    if (block->reused || (fill && size <= LARGEST_PATTERNED))
        memset((void *)block->address, size <= LARGEST_PATTERNED ? fill : 0, size);
    if (rtk_run.is_watched && fill) rtk_watch_note_block(self, block->address, size, pc);
    return (void *)block->address;
}

void *rtk_allocate(size_t size, size_t alignment, uintptr_t pc) {
    if (rtk_self) return take(rtk_self, size, alignment, RTK_HEAP_PATTERN, pc);
    // In a forked child, an allocation by the executable shows that its code runs there unchecked.
    if (rtk_process.parent && pc < RTK_RESERVED) rtk_process.outsider_ran = true;
    return rtk_outside_allocate(size, alignment);
}

void *rtk_allocate_as(const rtk_heap_form *form, size_t size, size_t alignment, uintptr_t pc) {
    void *memory = rtk_allocate(size, alignment, pc);
    rtk_heap_block *block = rtk_self ? rtk_heap_own_block_before((uintptr_t)memory) : NULL;
    if (block)
        rtk_releases_note_form(block, rtk_heap_form_to_judge(rtk_self, *form, block->by_program));
    return memory;
}

// Only a free by instrumented code is a step. libc frees while it holds locks of its own, and a
// switch there would hang.
static rtk_heap_block *block_to_free(rtk_thread *self, rtk_heap_form form, void *memory,
                                     uintptr_t pc) {
    static bool asked_about_reuse;
    rtk_portable_heap_call(self, pc);
    bool by_program = self->call_depth > self->call_floor && rtk_is_instrumented(self, pc);
    if (by_program) {
        rtk_step_access(self, (uintptr_t)memory, pc);
        if (!rtk_run.scripted && !asked_about_reuse) {
            asked_about_reuse = true;
            if (rtk_chance(self, RTK_RARE_REUSE_AT_ONCE)) rtk_heap_reuse_at_once();
        }
    }
    form = rtk_heap_form_to_judge(self, form, by_program);
    rtk_heap_block *block = rtk_lifetimes_block_to_free(self, (uintptr_t)memory, &form, pc);
    // What a library does with its own blocks is not the program's to mend.
    if (!block || !(by_program || block->by_program)) return block;
    // A program may replace operator new with a call of malloc, and leave operator delete.
    const rtk_heap_block *inner =
        block->for_allocator ? rtk_inner_starting_at(RTK_LAYER_NEW, block->address) : NULL;
    rtk_releases_judge(self, inner && !inner->freed ? inner : block, &form, pc);
    return block;
}

// Whether the address is for outside_heap.h to take. Under control, one that it can't have given is
// a finding. A poison word is left to fault, which names the block that it was read from.
static bool is_outside(const void *memory) {
    if (!rtk_run.request) return true;
    if (rtk_heap_owns((uintptr_t)memory)) return false;
    return !rtk_self || !memory || rtk_heap_poisoner((uintptr_t)memory) ||
           rtk_outside_may_own(memory);
}

static void give(rtk_thread *self, rtk_heap_block *block, uintptr_t pc) {
    rtk_effects.changes += !rtk_run.scripted;
    rtk_stacks_note_free(self, block->address, block->size, pc);
    rtk_access_free(self, block, !self->model.ignores && rtk_is_instrumented(self, pc), pc);
    rtk_library_access_note_free(self, block);
    rtk_lifetimes_block_freed(self, block, pc);
    if (rtk_has_inner_blocks) rtk_blocks_slab_freed(block);
    // If use-after-free is ignored, the program runs on after one, and needs the old bytes. So
    // does a fiber that frees its own stack, to return from here.
    bool is_own_stack = (uintptr_t)__builtin_frame_address(0) - block->address < block->size;
    if (!rtk_run.scripted && !is_own_stack &&
        !(rtk_run.request->ignored & RTK_VERDICT_BIT(RTK_USE_AFTER_FREE)))
        rtk_heap_poison(block, rtk_run.request->has_rules);
    rtk_heap_release(block);
    // To return is that fiber's first use of the freed block.
    if (is_own_stack) rtk_lifetimes_bad_access(self, block->address, false, pc);
}

void rtk_free(void *memory, uintptr_t pc) {
    rtk_free_as(&(rtk_heap_form){.family = RTK_FAMILY_MALLOC}, memory, pc);
}

void rtk_free_as(const rtk_heap_form *form, void *memory, uintptr_t pc) {
    if (is_outside(memory)) {
        rtk_outside_free(memory);
        return;
    }
    // Outside control nothing of the run may change, so the block stays.
    rtk_heap_block *block = rtk_self ? block_to_free(rtk_self, *form, memory, pc) : NULL;
    if (block) give(rtk_self, block, pc);
}

size_t rtk_usable_size(void *memory) {
    if (!rtk_heap_owns((uintptr_t)memory) || !rtk_run.request) return rtk_outside_size(memory);
    const rtk_heap_block *block = rtk_heap_own_block_before((uintptr_t)memory);
    return block ? block->size : 0;
}

void *rtk_reallocate(void *memory, size_t size, uintptr_t pc) {
    return rtk_reallocate_aligned(memory, size, RTK_HEAP_UNIT, pc);
}

void *rtk_reallocate_aligned(void *memory, size_t size, size_t alignment, uintptr_t pc) {
    if (!memory) return rtk_allocate(size, alignment, pc);
    if (is_outside(memory)) return rtk_outside_reallocate(memory, size);
    rtk_thread *self = rtk_self;
    if (self && !block_to_free(self, (rtk_heap_form){.resizes = true}, memory, pc)) return refuse();

    void *moved = size ? rtk_allocate(size, alignment, pc) : NULL;
    if (size && !moved) return NULL;
    rtk_heap_block *old = rtk_heap_own_block_before((uintptr_t)memory);
    if (moved) memcpy(moved, memory, size < old->size ? size : old->size);
    if (self) give(self, old, pc);
    return moved;
}

void *rtk_allocate_zeroed(size_t count, size_t size, uintptr_t pc) {
    if (!rtk_self) return rtk_outside_allocate_zeroed(count, size);
    if (__builtin_mul_overflow(count, size, &size)) return refuse();
    return take(rtk_self, size, RTK_HEAP_UNIT, 0, pc);
}

rtk_heap_totals rtk_heap_count_bytes(void) {
    rtk_depend(0, RTK_EFFECT_UNKNOWN); // The totals show what every thread has allocated.
    rtk_heap_totals bytes = {0};
    uint32_t count;
    const rtk_heap_block *blocks = rtk_heap_blocks(&count);
    for (uint32_t i = 0; i < count; i++)
        if (blocks[i].layer == RTK_LAYER_RETAKE)
            *(blocks[i].freed ? &bytes.freed : &bytes.live) += blocks[i].size;
    return bytes;
}

void rtk_heap_pool_alloc(rtk_thread *self, const void *memory, size_t size, uintptr_t pc) {
    rtk_pools_alloc(self, (uintptr_t)memory, size, pc);
}

void rtk_heap_pool_free(rtk_thread *self, const void *memory, size_t size, uintptr_t pc) {
    rtk_step_access(self, (uintptr_t)memory, pc);
    rtk_pools_free(self, (uintptr_t)memory, size, pc);
}

void rtk_heap_pool_forget(const void *memory, size_t size) {
    rtk_pools_forget((uintptr_t)memory, size);
}
