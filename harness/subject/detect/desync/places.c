// places.c: names a heap block by its row, or by the site that made it.
#include "subject/detect/desync/places.h"

#include "common/base/hash.h"
#include "subject/base/map.h"
#include "subject/run/heap.h"
#include "subject/run/thread_table.h"

static struct {
    uint64_t *items; // By row.
    uint32_t count, capacity;
    rtk_map made; // How many blocks the main thread has made, by site.
} names;

// The main thread mostly makes a site's blocks in the same order. Workers don't.
static uint64_t name_by_site(const rtk_heap_block *blocks, uint32_t row) {
    const rtk_thread *main = rtk_thread_with_id(0);
    for (; names.count <= row; names.count++) {
        const rtk_moment *made = &blocks[names.count].made_at;
        bool is_mains = main && made->thread == main->name;
        uint64_t ordinal = is_mains ? ++*rtk_map_at(&names.made, made->site + 1) : 0;
        RTK_RESERVE(names.items, names.capacity, names.count);
        names.items[names.count] = rtk_hash_pair(made->site, ordinal);
    }
    return names.items[row];
}

uint64_t rtk_place_name(uint64_t word, bool in_any_schedule) {
    // The main thread's stack is the first, and stays where it is.
    if (word - RTK_STACKS < RTK_STACKS_SIZE)
        return word - RTK_STACKS < RTK_STACK_SPAN ? word : RTK_STACKS;
    const rtk_heap_block *block = rtk_heap_own_block_before(word);
    if (!block || word - block->address > block->size) return word;
    const rtk_heap_block *blocks = rtk_heap_blocks(&(uint32_t){0});
    uint32_t row = (uint32_t)(block - blocks);
    return (in_any_schedule ? name_by_site(blocks, row) : rtk_hash_mix(row + 1)) +
           (word - block->address);
}
