// allocator_state.c: learns the allocator's words and functions from what its observed calls do.
#include "subject/detect/allocator_state.h"

#include "subject/base/map.h"
#include "subject/detect/poison.h"
#include "subject/run/inner_blocks.h"

enum { LARGEST_HEADER = 32, DEEPEST_ALLOCATOR = 16 };
enum { NO_WRITER, WRITTEN_WHILE_OBSERVED, WRITTEN_SINCE };

static struct {
    rtk_map words;     // Who last wrote each granule of the state.
    rtk_map functions; // Those under which an observed call has written to it, by `entry`.
    uint64_t last_path;
    uint32_t unobserved_changes;
} state;

static uint64_t key_of(uintptr_t address) {
    return address / RTK_GRANULE + 1;
}

void rtk_allocator_note_state(rtk_thread *thread, uintptr_t address, rtk_shadow_cell bytes) {
    *rtk_map_at(&state.words, key_of(address)) = WRITTEN_WHILE_OBSERVED;
    rtk_poison_add(address, bytes);
    if (state.last_path == rtk_call_now(thread).path) return;
    state.last_path = rtk_call_now(thread).path;
    for (uint32_t depth = thread->call_depth; depth > thread->detect.allocator.caller_depth;
         depth--)
        *rtk_map_at(&state.functions, rtk_call_at(thread, depth)->entry) = true;
}

bool rtk_allocator_has_state_at(uintptr_t address) {
    return rtk_map_get(&state.words, key_of(address)) != NO_WRITER;
}

void rtk_allocator_forget_state(uintptr_t address, size_t size) {
    for (uintptr_t at = address; state.words.count && at < address + size; at += RTK_GRANULE)
        if (rtk_allocator_has_state_at(at)) *rtk_map_at(&state.words, key_of(at)) = NO_WRITER;
}

bool rtk_allocator_wrote(uintptr_t address) {
    return rtk_map_get(&state.words, key_of(address)) == WRITTEN_WHILE_OBSERVED &&
           rtk_poison_covers(address);
}

static rtk_heap_block *block_behind(uintptr_t address, bool freed) {
    if (address != rtk_untagged(address + LARGEST_HEADER) - LARGEST_HEADER) return NULL;
    for (rtk_heap_layer layer = RTK_LAYER_COUNT - 1; layer > RTK_LAYER_RETAKE; layer--) {
        size_t size = LARGEST_HEADER + 1;
        for (rtk_heap_block *block; size && (block = rtk_inner_last_in(layer, address, size));
             size = block->address > address ? block->address - address : 0)
            if (freed ? block->freed : !block->freed && block->address >= address) return block;
    }
    return NULL;
}

const rtk_heap_block *rtk_freed_block_behind(uintptr_t address) {
    return block_behind(address, true);
}

rtk_heap_block *rtk_live_block_behind(uintptr_t address) {
    rtk_heap_block *block = rtk_inner_around(address);
    if (block && block->by_program)
        return !block->freed && block->address == address ? block : NULL;
    return rtk_allocator_has_state_at(address) ? block_behind(address, false) : NULL;
}

void rtk_allocator_notice_unseen_free(const rtk_thread *thread, uintptr_t address) {
    uintptr_t word = rtk_untagged(*(const uintptr_t *)(address / RTK_GRANULE * RTK_GRANULE));
    if (!word) return;
    rtk_heap_block *block = NULL;
    if (rtk_map_get(&state.words, key_of(address)) != WRITTEN_WHILE_OBSERVED)
        block = rtk_live_block_behind(word); // It was put at the head of a free list.
    else if (!thread->in_allocator && !rtk_allocator_has_state_at(word))
        block = rtk_live_block_behind(address); // A mark in its header changes, and not a link.
    if (block) block->by_program = false;
}

// The outermost of the thread's nearest calls that observed calls have made too, or 0.
static uint32_t depth_of_allocator(const rtk_thread *thread) {
    uint32_t found = 0;
    for (uint32_t i = 0; i < DEEPEST_ALLOCATOR && i < thread->call_depth; i++)
        if (rtk_map_get(&state.functions, rtk_call_at(thread, thread->call_depth - i)->entry))
            found = thread->call_depth - i;
    return found;
}

static void note_running(rtk_thread *thread, uint32_t depth, bool only_reads_list) {
    rtk_allocator_visit *visit = &thread->detect.allocator;
    if (rtk_call_is_open(thread, visit->call) && visit->call.depth <= depth &&
        (only_reads_list || !visit->only_reads_list))
        return;
    visit->call = (rtk_open_call){depth, rtk_call_at(thread, depth)->path};
    visit->only_reads_list = only_reads_list;
}

bool rtk_allocator_note_visit(rtk_thread *thread, uintptr_t address, rtk_shadow_cell access,
                              bool clears_pool) {
    bool writes = access & RTK_CELL_WRITE;
    if (writes) {
        rtk_allocator_notice_unseen_free(thread, address);
        *rtk_map_at(&state.words, key_of(address)) = WRITTEN_SINCE;
    }
    uint32_t depth = depth_of_allocator(thread);
    uintptr_t word = rtk_untagged(*(const uintptr_t *)(address / RTK_GRANULE * RTK_GRANULE));
    bool is_list = word && rtk_freed_block_behind(word);
    if (depth || clears_pool) {
        note_running(thread, depth ? depth : thread->call_depth, false);
    } else if (is_list) {
        // std::atomic's member is a call of its own, which returns before the link is read.
        bool is_in_helper = access & RTK_CELL_ATOMIC && thread->call_depth > 1;
        note_running(thread, thread->call_depth - is_in_helper, true);
    }
    state.unobserved_changes +=
        writes && (depth || is_list || rtk_allocator_is_running(thread, true));
    return depth != 0;
}

bool rtk_allocator_is_running(const rtk_thread *thread, bool touches_link) {
    const rtk_allocator_visit *visit = &thread->detect.allocator;
    return rtk_call_is_open(thread, visit->call) && (touches_link || !visit->only_reads_list);
}

uint32_t rtk_allocator_unobserved_changes(void) {
    return state.unobserved_changes;
}
