// observed.c: the steps before and after each call. Calls nest, as when operator new calls malloc,
// and only the outermost is the program's own.
#include "subject/model/allocators/observed.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "subject/base/map.h"
#include "subject/detect/allocator_state.h"
#include "subject/detect/happens_before.h"
#include "subject/detect/own_blocks.h"
#include "subject/detect/releases.h"
#include "subject/model/allocators/held.h"
#include "subject/model/heap.h"
#include "subject/model/library_access.h"
#include "subject/model/outside_heap.h"
#include "subject/run/callers.h"
#include "subject/sched/scheduler.h"

// A call that hasn't returned.
typedef struct rtk_allocator_frame {
    rtk_thread *thread;
    struct rtk_allocator_frame *outer;
    bool keeps_turn;
    bool has_freed; // It has declared the block that it was given as freed.
} frame;

static struct {
    uint32_t threads_inside;
    const rtk_allocator_function *free; // The program's, once libc has called it.
    rtk_held_frees put_off;             // libc's frees, while another thread was inside.
    rtk_map makers;                     // Of each block that isn't known to need a free.
    bool has_used_stack;                // For a block.
    rtk_map freed_makers;               // The functions whose blocks have turned out to.
} allocators;

void rtk_allocator_call_as(const rtk_heap_form *form, uintptr_t pc) {
    if (!rtk_self || rtk_self->model.allocates_for) return;
    rtk_self->model.allocates_for = pc;
    rtk_self->model.allocates_as = *form;
}

void rtk_allocator_call_for(uintptr_t pc) {
    rtk_allocator_call_as(&(rtk_heap_form){.family = RTK_FAMILY_MALLOC}, pc);
}

rtk_heap_form rtk_allocator_form(rtk_heap_form own) {
    return rtk_self && rtk_self->model.allocates_for ? rtk_self->model.allocates_as : own;
}

uintptr_t rtk_allocator_caller(uintptr_t pc) {
    if (!rtk_self || !rtk_self->model.allocates_for) return pc;
    pc = rtk_self->model.allocates_for;
    rtk_self->model.allocates_for = 0;
    return pc;
}

static uintptr_t invoke(const rtk_allocator_function *function, const rtk_arguments *arguments) {
    typedef uintptr_t word;
    typedef word any(word, word, word, word, word, word, word, word, word, word, word, word, double,
                     double, double, double, double, double, double);
    const word *w = arguments->words;
    const double *f = arguments->floats;
    return ((any *)function->original)(w[0], w[1], w[2], w[3], w[4], w[5], w[6], w[7], w[8], w[9],
                                       w[10], w[11], f[0], f[1], f[2], f[3], f[4], f[5], f[6]);
}

static void leave(const frame *it) {
    rtk_thread *self = it->thread;
    self->model.allocator_frame = it->outer;
    self->sched.keeps_turn -= it->keeps_turn;
    if (it->outer) return;
    self->in_allocator = false;
    allocators.threads_inside--;
    rtk_order_leave_allocator(self);
}

static uintptr_t run(frame *it, const rtk_allocator_function *function,
                     const rtk_arguments *arguments) {
    rtk_thread *self = it->thread;
    self->model.allocator_frame = it;
    self->sched.keeps_turn += it->keeps_turn;
    if (!it->outer) {
        self->in_allocator = true;
        rtk_allocator_note_call(self);
        allocators.threads_inside++;
        rtk_order_enter_allocator(self);
    }
    __attribute__((cleanup(leave), unused)) frame left = *it; // Also if it throws.
    return invoke(function, arguments);
}

static void pass_on(rtk_thread *self, const rtk_held_free *held) {
    const rtk_heap_block *block = rtk_inner_starting_at(held->function->layer, held->words[0]);
    if (block) rtk_blocks_let_go(block);
    run(&(frame){self, .keeps_turn = true, .has_freed = true}, held->function,
        &(rtk_arguments){.words = {held->words[0], held->words[1], held->words[2]}});
}

// Objects on an arena are often dropped all at once, and never deleted. So a block from a class's
// operator, or a placement form, can leak only if another from there has been deleted.
static void note_deleted(const rtk_heap_block *deleted) {
    uint64_t maker = rtk_map_get(&allocators.makers, deleted->address);
    if (!maker || (*rtk_map_at(&allocators.freed_makers, maker))++) return;
    uint32_t count;
    rtk_heap_block *blocks = rtk_heap_blocks(&count);
    for (rtk_heap_block *it = blocks; it < blocks + count; it++)
        if (it->layer == deleted->layer && !it->freed)
            it->by_program |= rtk_map_get(&allocators.makers, it->address) == maker;
}

// Says what the block stands in. True if that was made for this block alone.
static bool claim_slabs(const rtk_allocator_call *call, uintptr_t address) {
    enum { LARGEST_OVERHEAD = 128 };
    bool has_own = false;
    for (rtk_heap_layer layer = 0; layer <= call->function->layer; layer++) {
        rtk_heap_block *slab =
            layer ? rtk_inner_last_in(layer, address, 1) : rtk_heap_own_block_before(address);
        if (!slab || slab->freed || address - slab->address > slab->size) continue;
        has_own |= slab->for_allocator && slab->size <= call->size + LARGEST_OVERHEAD;
        if (!call->function->is_placement) slab->by_program = false;
    }
    return has_own;
}

// A placement form may build in memory that the caller has, and allocate nothing.
static bool is_callers_memory(const rtk_allocator_call *call, uintptr_t address) {
    enum { IN_REGISTERS = 4 };
    for (int i = 1; i < IN_REGISTERS; i++)
        if (call->arguments->words[i] == address && !rtk_inner_around(address)) return true;
    for (rtk_heap_layer layer = call->function->layer; layer < RTK_LAYER_COUNT; layer++) {
        const rtk_heap_block *block = rtk_inner_last_in(layer, address, call->size);
        if (block && !block->freed && !block->for_allocator) return true;
    }
    return false;
}

static void declare(rtk_thread *self, const rtk_allocator_call *call, uintptr_t address,
                    bool by_program) {
    const rtk_allocator_function *function = call->function;
    // A pool on a stack ends with no call, and its poison would outlive it.
    bool is_on_stack = address - RTK_STACKS < RTK_STACKS_SIZE;
    allocators.has_used_stack |= is_on_stack;
    if (is_on_stack || address + call->size != rtk_untagged(address + call->size)) return;
    if (function->is_placement && is_callers_memory(call, address)) return;

    bool needs_free = claim_slabs(call, address) ||
                      (function->layer != RTK_LAYER_CLASS && !function->is_placement) ||
                      rtk_map_get(&allocators.freed_makers, (uintptr_t)function);
    rtk_heap_block *block = rtk_blocks_made(self, function->layer, address, call->size, call->pc);
    block->for_allocator = self->in_allocator;
    rtk_releases_note_form(block, rtk_heap_form_to_judge(self, call->form, by_program));
    block->by_program = by_program && needs_free && !rtk_run.scripted;
    uintptr_t maker = by_program && !needs_free ? (uintptr_t)function : 0;
    if (maker || allocators.makers.count) *rtk_map_at(&allocators.makers, address) = maker;
}

static size_t size_of(const rtk_allocator_call *call) {
    uintptr_t address = (uintptr_t)call->memory;
    const rtk_heap_block *block = rtk_inner_starting_at(RTK_LAYER_MALLOC, address);
    return block ? block->size : rtk_usable_size(call->memory);
}

// Serves a call of the malloc family from retake's heaps. A block of the program's allocator is
// only copied.
static uintptr_t serve_aside(const rtk_allocator_call *call, bool frees) {
    if (call->action == RTK_MEASURES) return size_of(call);
    void *block = NULL;
    if (call->action == RTK_ALLOCATES && (call->size || !call->memory)) {
        block = rtk_allocate(call->size, call->alignment, 0);
        if (!block) return call->out ? ENOMEM : 0;
        if (call->zeroes) memset(block, 0, call->size);
        size_t kept = call->memory ? size_of(call) : 0;
        if (kept) memcpy(block, call->memory, kept < call->size ? kept : call->size);
    }
    if (frees) rtk_free(call->memory, call->pc);
    if (call->out) *call->out = block;
    return call->out ? 0 : (uintptr_t)block;
}

static bool is_from_retake(const void *memory) {
    const rtk_heap_block *block = rtk_heap_own_block_before((uintptr_t)memory);
    return rtk_outside_owns(memory) ||
           (block && block->address == (uintptr_t)memory && block->by_retake);
}

// libc allocates while it holds locks that retake can't see. If it had to wait here for another
// thread to leave the allocator, a third could run into such a lock, and hang the process.
static uintptr_t serve_libc_aside(rtk_thread *self, const rtk_allocator_call *call) {
    uintptr_t result = serve_aside(call, false);
    if (call->action == RTK_FREES) allocators.free = call->function;
    rtk_heap_block *block = rtk_inner_starting_at(RTK_LAYER_MALLOC, (uintptr_t)call->memory);
    if (!block || block->freed || call->action == RTK_MEASURES || (call->size && !result))
        return result;
    rtk_blocks_freed(self, block, false, false, call->pc);
    if (allocators.free)
        rtk_held_add(&allocators.put_off, allocators.free, call->arguments->words, 0);
    return result;
}

// The allocator may have given out an address that retake doesn't know, through a call that wasn't
// observed, and even from within one of its own large blocks. So only the plain cases count.
static bool is_stray(const rtk_heap_block *around, uintptr_t address) {
    enum { LARGEST_OBJECT = 4096, LARGEST_COUNT_BEFORE_ARRAY = 16 };
    if (!around) return address - RTK_STACKS < RTK_STACKS_SIZE && !allocators.has_used_stack;
    size_t offset = address - around->address;
    if (around->freed || !around->by_program) return false;
    if (around->layer == RTK_LAYER_MALLOC) return true;
    return around->family == RTK_FAMILY_NEW_ARRAY ? offset <= LARGEST_COUNT_BEFORE_ARRAY
                                                  : around->size <= LARGEST_OBJECT;
}

// False if there is no block to free.
static bool judge_release(rtk_thread *self, const rtk_allocator_call *call) {
    uintptr_t address = (uintptr_t)call->memory;
    rtk_heap_form form = rtk_heap_form_to_judge(self, call->form, true);
    const rtk_heap_block *block = rtk_inner_last_in(call->function->layer, address, 1);
    if (block && block->address == address) {
        if (!block->freed) rtk_releases_judge(self, block, &form, call->pc);
        return true;
    }
    // A class's operator delete often does nothing, for objects that are built in place.
    if (call->function->layer == RTK_LAYER_CLASS || !is_stray(block, address)) return true;
    rtk_releases_tell_of_stray(self, block, address, &form, call->pc);
    return false;
}

// Declares the block that the call frees. False if the allocator is not to be called.
static bool begin_free(frame *it, const rtk_allocator_call *call, bool by_program) {
    rtk_thread *self = it->thread;
    const rtk_allocator_function *function = call->function;
    uintptr_t address = (uintptr_t)call->memory;
    if (by_program) rtk_step_access(self, address, call->pc);
    if (by_program && !function->is_placement && !judge_release(self, call)) return false;
    rtk_heap_block *block = rtk_inner_starting_at(function->layer, address);
    it->has_freed = it->outer && it->outer->has_freed;
    if (!block ||
        (function->is_placement && !rtk_map_get(&allocators.makers, address) && !block->by_program))
        return true;
    if (block->freed)
        return it->has_freed ||
               rtk_blocks_freed_again(self, block, function->is_instrumented, call->pc);

    bool is_held = by_program && call->action == RTK_FREES && !function->is_placement &&
                   rtk_held_is_wanted(self);
    rtk_effects.changes++;
    rtk_library_access_note_free(self, block);
    rtk_blocks_freed(self, block, by_program && !self->model.ignores, is_held, call->pc);
    note_deleted(block);
    it->has_freed = true;
    if (!is_held) return true;

    if (!self->model.held_frees) self->model.held_frees = rtk_take(sizeof(rtk_held_frees));
    rtk_held_add(self->model.held_frees, function, call->arguments->words, block->size);
    for (rtk_held_free oldest; rtk_held_is_full(self->model.held_frees);)
        if (rtk_held_take(self->model.held_frees, &oldest)) pass_on(self, &oldest);
    return false;
}

// In a trial `realloc` always moves, so that the old block can be held back. NULL in any other run.
static void *move_in_trial(rtk_thread *self, const rtk_allocator_call *call) {
    if (!rtk_held_is_wanted(self)) return NULL;
    const rtk_heap_block *old = rtk_inner_starting_at(RTK_LAYER_MALLOC, (uintptr_t)call->memory);
    if (!old || old->freed || (old->family != RTK_FAMILY_MALLOC && old->family != RTK_FAMILY_ANY))
        return NULL;
    size_t kept = old->size < call->size ? old->size : call->size;
    rtk_allocator_call_for(call->pc);
    void *moved = malloc(call->size);
    if (!moved) return NULL;
    memcpy(moved, call->memory, kept);
    rtk_allocator_call_for(call->pc);
    free(call->memory);
    return moved;
}

static void end_call(const frame *it, const rtk_allocator_call *call, uintptr_t result,
                     bool by_program) {
    if (call->action == RTK_FREES) return;
    uintptr_t made = !call->out ? result : result ? 0 : (uintptr_t)*call->out;
    rtk_heap_block *given =
        call->memory ? rtk_inner_starting_at(call->function->layer, (uintptr_t)call->memory) : NULL;
    if (call->action == RTK_MEASURES) {
        if (given && !given->freed) rtk_blocks_widen(given, result);
    } else if (made) {
        if (call->out) rtk_allocator_forget_state((uintptr_t)call->out, sizeof *call->out);
        declare(it->thread, call, made, by_program);
    } else if (call->size) {
        rtk_run_end_trial();
        if (given && it->has_freed) rtk_blocks_revive(given);
    }
}

uintptr_t rtk_allocator_observe(const rtk_allocator_call *call) {
    rtk_thread *self = rtk_self;
    bool is_malloc = call->function->layer == RTK_LAYER_MALLOC;
    if (is_malloc && call->memory && is_from_retake(call->memory)) return serve_aside(call, true);
    if (!self)
        return is_malloc ? serve_aside(call, false) : invoke(call->function, call->arguments);

    frame it = {self, .outer = self->model.allocator_frame};
    bool is_instrumented = rtk_is_instrumented(self, call->pc);
    bool by_program = is_instrumented && !it.outer;
    if (is_malloc && !is_instrumented && !it.outer && allocators.threads_inside)
        return serve_libc_aside(self, call);
    // Code with no hooks may hold a lock that retake can't see.
    it.keeps_turn = !is_instrumented || !call->function->is_instrumented;

    if (by_program) rtk_blocks_settle();
    bool resizes = by_program && call->action == RTK_ALLOCATES && call->memory && call->size;
    void *moved = resizes ? move_in_trial(self, call) : NULL;
    if (moved) return (uintptr_t)moved;
    if (call->memory && call->action != RTK_MEASURES && !begin_free(&it, call, by_program))
        return 0;
    uintptr_t result = run(&it, call->function, call->arguments);
    end_call(&it, call, result, by_program);
    for (rtk_held_free held;
         !allocators.threads_inside && rtk_held_take(&allocators.put_off, &held);)
        pass_on(self, &held);
    return result;
}
