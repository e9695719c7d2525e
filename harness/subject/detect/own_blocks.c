// own_blocks.c: keeps the poison in step with the blocks, and judges what meets it.
#include "subject/detect/own_blocks.h"

#include "subject/detect/allocator_state.h"
#include "subject/detect/lifetimes.h"
#include "subject/detect/poison.h"
#include "subject/detect/reuses.h"
#include "subject/run/effects.h"
#include "subject/run/objects.h"

enum {
    ROOM_FOR_LINKS = 16, // At the start of a freed block.
    LARGEST_LISTED_FREE = 1024,
};

// What is known of a block's free.
typedef struct freeing {
    uint32_t unobserved_changes; // Their count at that time.
    bool is_held, has_link;
} freeing;

static struct {
    freeing *items; // By the block's index.
    uint32_t capacity;
} freeings;

// A pool's `clear` writes to its freed items first, and to its state only then. So such a write is
// reported once the function that made it has done something else.
static struct {
    rtk_moment made_at, freed_at, used_at;
    uintptr_t inverted_address; // Or the leak check would take it for a pointer.
    const rtk_thread *thread;
    rtk_open_call call;
} doubt;

static freeing *freeing_of(const rtk_heap_block *block) {
    size_t index = (size_t)(block - rtk_heap_blocks(&(uint32_t){0}));
    RTK_RESERVE(freeings.items, freeings.capacity, index);
    return &freeings.items[index];
}

static freeing freeing_now(bool is_held) {
    return (freeing){rtk_allocator_unobserved_changes(), .is_held = is_held};
}

void rtk_blocks_forget(rtk_heap_layer lowest, uintptr_t address, size_t size) {
    for (rtk_heap_layer layer = lowest; layer < RTK_LAYER_COUNT; layer++) {
        for (rtk_heap_block *old; (old = rtk_inner_last_in(layer, address, size));) {
            // The allocator has lost track of the block, which it wouldn't if it had been told.
            if (old->freed && freeing_of(old)->is_held) rtk_run_end_trial();
            if (old->freed) rtk_poison_clear(old->address, old->size);
            rtk_object_forget_block(old->address, old->size);
            rtk_inner_remove(old);
        }
    }
}

rtk_heap_block *rtk_blocks_made(rtk_thread *thread, rtk_heap_layer layer, uintptr_t address,
                                size_t size, uintptr_t pc) {
    const rtk_heap_block *old = rtk_run.detailed ? rtk_inner_starting_at(layer, address) : NULL;
    // A `calloc` that calls `malloc` declares the block again, and its caller is the one to name.
    rtk_moment vacated =
        old && (old->freed || old->for_allocator) ? old->freed_at : (rtk_moment){0};
    rtk_blocks_forget(layer, address, size);
    rtk_poison_clear(address, size);
    rtk_heap_block *block = rtk_inner_add(layer, address, size);
    block->made_at = rtk_moment_of(thread, pc);
    *freeing_of(block) = (freeing){0};
    block->freed_at = vacated;
    if (vacated.thread) rtk_reuses_note(block, vacated, false);
    return block;
}

void rtk_blocks_slab_freed(const rtk_heap_block *slab) {
    for (rtk_heap_layer layer = slab->layer + 1; layer < RTK_LAYER_COUNT; layer++) {
        size_t size = slab->size ? slab->size : 1;
        for (rtk_heap_block *item; size && (item = rtk_inner_last_in(layer, slab->address, size));
             size = item->address > slab->address ? item->address - slab->address : 0) {
            if (item->freed && freeing_of(item)->is_held) rtk_run_end_trial();
            if (item->freed) continue;
            item->freed = true;
            item->freed_at = slab->freed_at;
            *freeing_of(item) = freeing_now(false);
        }
    }
}

void rtk_blocks_freed(rtk_thread *thread, rtk_heap_block *block, bool is_judged, bool is_held,
                      uintptr_t pc) {
    // For DPOR a free is a write to the whole block.
    for (size_t at = 0; rtk_effects.depends_on_accesses && at < block->size; at += RTK_GRANULE) {
        rtk_depend(block->address + at,
                   at < LARGEST_LISTED_FREE ? RTK_EFFECT_WRITE : RTK_EFFECT_UNKNOWN);
        if (at == LARGEST_LISTED_FREE) break;
    }
    if (is_judged) rtk_poison_judge_free(thread, block->address, block->size, pc);
    rtk_poison_fill(block->address, block->size);
    block->freed = true;
    rtk_lifetimes_block_freed(thread, block, pc);
    rtk_blocks_slab_freed(block);
    *freeing_of(block) = freeing_now(is_held);
}

void rtk_blocks_let_go(const rtk_heap_block *block) {
    *freeing_of(block) = freeing_now(false);
}

void rtk_blocks_revive(rtk_heap_block *block) {
    rtk_poison_clear(block->address, block->size);
    block->freed = false;
}

void rtk_blocks_widen(rtk_heap_block *block, size_t size) {
    if (size <= block->size) return;
    rtk_heap_block old = *block;
    rtk_inner_remove(block);
    rtk_blocks_forget(old.layer, old.address + old.size, size - old.size);
    rtk_poison_clear(old.address + old.size, size - old.size);
    block = rtk_inner_add(old.layer, old.address, size);
    block->made_at = old.made_at;
    block->by_program = old.by_program;
}

// Forgets the freed blocks of every layer that hold the address.
static void forget_freed(uintptr_t address) {
    for (rtk_heap_block *block; (block = rtk_inner_around(address)) && block->freed;)
        rtk_blocks_forget(block->layer, block->address, block->size);
}

static bool is_unchanged_since(const freeing *it) {
    return it->unobserved_changes == rtk_allocator_unobserved_changes();
}

static void tell(rtk_thread *thread, const rtk_heap_block *block, rtk_lifetime_report report,
                 uintptr_t pc) {
    bool was_trial = rtk_run.is_trial;
    rtk_run.is_trial = false;
    report.made_at = &block->made_at;
    report.ended_at = &block->freed_at;
    report.ended_role = "freed";
    rtk_lifetimes_tell(thread, pc, report);
    rtk_run.is_trial = was_trial;
}

bool rtk_blocks_freed_again(rtk_thread *thread, rtk_heap_block *block, bool is_visible,
                            uintptr_t pc) {
    const freeing *it = freeing_of(block);
    bool is_gone =
        rtk_heap_owns(block->address) && *rtk_unit_state_of(block->address) == RTK_UNIT_FREED;
    if (!it->is_held && !is_gone && !(is_visible && is_unchanged_since(it))) {
        forget_freed(block->address);
        return true;
    }
    tell(thread, block,
         (rtk_lifetime_report){RTK_DOUBLE_FREE, block->address, .happened = "freed twice",
                               .role = "free"},
         pc);
    return false;
}

void rtk_blocks_settle(void) {
    if (!doubt.thread) return;
    doubt.thread = NULL;
    tell(rtk_self, &(rtk_heap_block){.made_at = doubt.made_at, .freed_at = doubt.freed_at},
         (rtk_lifetime_report){RTK_USE_AFTER_FREE, ~doubt.inverted_address, .role = "use",
                               .happened = "written after it was freed", .at = &doubt.used_at},
         0);
}

static bool is_doubted(const rtk_thread *thread) {
    return doubt.thread == thread && doubt.call.depth == thread->call_depth &&
           rtk_call_is_open(thread, doubt.call);
}

static void tell_of_use(rtk_thread *thread, const rtk_heap_block *block, uintptr_t address,
                        bool writes, uintptr_t pc) {
    const char *happened = writes ? "written after it was freed" : "read after it was freed";
    tell(thread, block,
         (rtk_lifetime_report){RTK_USE_AFTER_FREE, address, .happened = happened, .role = "use",
                               .touched = address},
         pc);
}

static bool admit_to_freed(rtk_thread *thread, const rtk_heap_block *block, uintptr_t address,
                           bool writes, uintptr_t pc) {
    const freeing *it = freeing_of(block);
    bool is_link = address - block->address < ROOM_FOR_LINKS;
    if (rtk_allocator_is_running(thread, is_link) ||
        !(it->is_held || (it->has_link && is_unchanged_since(it)))) {
        forget_freed(address);
        return true;
    }
    if (writes && block->layer == RTK_LAYER_CLASS && is_doubted(thread)) return true;
    rtk_blocks_settle();
    if (writes && block->layer == RTK_LAYER_CLASS && is_link) {
        doubt = (__typeof__(doubt)){block->made_at, block->freed_at, rtk_moment_of(thread, pc),
                                    ~address,       thread,          rtk_call_now(thread)};
        return true;
    }
    tell_of_use(thread, block, address, writes, pc);
    return false;
}

void rtk_blocks_judge_library(rtk_thread *thread, uintptr_t address, bool writes, uintptr_t pc) {
    const rtk_heap_block *block = thread->in_allocator ? NULL : rtk_inner_around(address);
    if (block && block->freed && freeing_of(block)->is_held)
        tell_of_use(thread, block, address, writes, pc);
}

static void note_allocators_write(rtk_thread *thread, uintptr_t address, rtk_shadow_cell bytes) {
    if (address - thread->stack_base < thread->stack_top - thread->stack_base) return;
    const rtk_heap_block *block = rtk_inner_around(address);
    if (!block || (block->for_allocator && !block->freed))
        rtk_allocator_notice_unseen_free(thread, address);
    if (!block || !(block->freed || block->by_program))
        rtk_allocator_note_state(thread, address, bytes);
    if (!block || !block->freed) block = rtk_freed_block_behind(address);
    if (block) freeing_of(block)->has_link = true;
}

bool rtk_blocks_admit(rtk_thread *thread, uintptr_t address, rtk_shadow_cell access, uintptr_t pc) {
    bool writes = access & RTK_CELL_WRITE;
    if (thread->in_allocator) {
        if (writes) note_allocators_write(thread, address, access & RTK_CELL_BYTES);
        return true;
    }
    rtk_shadow_cell poisoned = rtk_poison_near(address) & access;
    if (!poisoned || thread->ignores_accesses) return true;
    address = address / RTK_GRANULE * RTK_GRANULE + (uintptr_t)__builtin_ctzl(poisoned);
    const rtk_heap_block *block = rtk_inner_around(address);
    if (block && block->freed) return admit_to_freed(thread, block, address, writes, pc);
    if (!rtk_allocator_has_state_at(address)) return true;

    bool clears_pool = writes && is_doubted(thread);
    if (clears_pool) doubt.thread = NULL;
    // The program is about to see state that lacks the frees which were held back.
    if (!rtk_allocator_note_visit(thread, address, access, clears_pool)) rtk_run_end_trial();
    return true;
}
