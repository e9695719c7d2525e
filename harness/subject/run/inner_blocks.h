// inner_blocks.h: the blocks that the program's own allocator hands out, from memory of any sort.
//
// Allocators stand on each other, so blocks nest: an item of a class's pool lies in a slab from
// operator new, which lies in a block from malloc. Each such allocator is a layer, and the blocks
// of one layer never overlap. They are in the heap's table (heap.h), so leaks and findings treat
// them as any other.
#ifndef RTK_RUN_INNER_BLOCKS_H
#define RTK_RUN_INNER_BLOCKS_H

#include "subject/run/heap.h"

// Whether this run has had any.
extern bool rtk_has_inner_blocks;

// The range must be clear of the layer's other blocks.
rtk_heap_block *rtk_inner_add(rtk_heap_layer layer, uintptr_t address, size_t size)
    __attribute__((returns_nonnull));
void rtk_inner_remove(rtk_heap_block *block);

// These give live and freed blocks, or NULL. A block of no size counts as one byte.
// The layer's last block that overlaps the range.
rtk_heap_block *rtk_inner_last_in(rtk_heap_layer layer, uintptr_t address, size_t size);
// The block of the highest layer that holds the address.
rtk_heap_block *rtk_inner_around(uintptr_t address);

static inline rtk_heap_block *rtk_inner_starting_at(rtk_heap_layer layer, uintptr_t address) {
    rtk_heap_block *block = rtk_inner_last_in(layer, address, 1);
    return block && block->address == address ? block : NULL;
}

#endif
