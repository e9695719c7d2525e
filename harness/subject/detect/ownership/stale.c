// stale.c: a global's shared_ptr or weak_ptr is taken as destroyed if two things hold. Since `exit`
// began, the exiting thread has accessed it as a destructor does. And the references in the heap
// already account for the control block's counts. The counts alone are not enough, since the heap
// has stale references too, such as those past a vector's end.
#include "subject/detect/ownership/stale.h"

#include "subject/base/map.h"
#include "subject/detect/happens_before.h"
#include "subject/detect/ownership/counts.h"
#include "subject/detect/shadow.h"

static struct { uint32_t slot, epoch; } exiting;

void rtk_stale_begin_exit(rtk_thread *thread) {
    if (exiting.epoch) return;
    rtk_order_tick(thread);
    exiting.slot = thread->detect.slot;
    exiting.epoch = thread->clock.epochs[thread->detect.slot];
}

static bool is_used_by_exit(const uintptr_t *word) {
    RTK_EACH_CELL (cell, (uintptr_t)word)
        if (rtk_cell_slot(*cell) == exiting.slot && rtk_cell_epoch(*cell) >= exiting.epoch)
            return true;
    return false;
}

// A destructor reads the pointer to the control block, but not the pointer to the object before it.
// Any other use reads both.
static bool seems_destroyed(const uintptr_t *word) {
    return exiting.epoch && is_used_by_exit(word) && !is_used_by_exit(word - 1);
}

// A reference is a pointer to the object, and then one to its control block. NULL if `word` is not
// the second of those.
static const rtk_counts *counts_of(const uintptr_t *word) {
    const rtk_heap_block *block = rtk_heap_block_starting_at(*word);
    const rtk_counts *it = block ? rtk_counts_in(block) : NULL;
    if (!it) return NULL;
    uintptr_t offset = word[-1] - block->address;
    bool is_inside = offset >= offsetof(rtk_counts, object) && offset < block->size;
    // RTTI has confirmed the control block if `table[-1]` is set, and then the first pointer may
    // point anywhere, as an aliasing shared_ptr's does.
    return it->table[-1] || is_inside || word[-1] == it->object ? it : NULL;
}

static uint64_t references_in_heap(const rtk_counts *to) {
    static rtk_map references;
    static bool is_counted;
    uint32_t count;
    const rtk_heap_block *blocks = rtk_heap_blocks(&count);
    for (const rtk_heap_block *block = blocks; !is_counted && block < blocks + count; block++) {
        const uintptr_t *words = (const uintptr_t *)block->address;
        for (size_t i = 1; !block->freed && i < block->size / sizeof *words; i++)
            if (counts_of(&words[i])) ++*rtk_map_at(&references, words[i]);
    }
    is_counted = true;
    return rtk_map_get(&references, (uintptr_t)to);
}

void rtk_stale_clear(uintptr_t *word) {
    const rtk_counts *it = counts_of(word);
    if (it && it->owners && seems_destroyed(word) &&
        references_in_heap(it) == (uint64_t)it->owners + it->watchers - 1)
        word[-1] = word[0] = 0;
}
