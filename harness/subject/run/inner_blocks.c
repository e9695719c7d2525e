// inner_blocks.c: for each layer, the set of its blocks' addresses, and a map to their records.
#include "subject/run/inner_blocks.h"

#include "subject/base/address_set.h"
#include "subject/base/assert.h"

typedef struct layer_index {
    rtk_address_set starts;
    rtk_map records; // Each is an index in the heap's table, plus one.
    uintptr_t lowest, highest;
} layer_index;

bool rtk_has_inner_blocks;

static struct {
    layer_index *layers; // Not a global array, whose bounds the leak check would take for pointers.
    uint32_t *spares;
    uint32_t spare_count, spare_capacity;
} inner;

static rtk_heap_block *table(void) {
    return rtk_heap_blocks(&(uint32_t){0});
}

rtk_heap_block *rtk_inner_add(rtk_heap_layer layer, uintptr_t address, size_t size) {
    RTK_ASSERT(layer != RTK_LAYER_RETAKE && !rtk_inner_last_in(layer, address, size));
    if (!inner.layers) inner.layers = rtk_take(RTK_LAYER_COUNT * sizeof *inner.layers);
    rtk_has_inner_blocks = true;
    rtk_heap_block *block =
        inner.spare_count ? &table()[inner.spares[--inner.spare_count]] : rtk_heap_add_record();
    *block = (rtk_heap_block){address, size, block->next, .layer = layer, .family = RTK_FAMILY_ANY};

    layer_index *it = &inner.layers[layer];
    rtk_address_set_add(&it->starts, address);
    *rtk_map_at(&it->records, address) = (uint64_t)(block - table()) + 1;
    if (!it->lowest || address < it->lowest) it->lowest = address;
    if (address + size > it->highest) it->highest = address + size;
    return block;
}

void rtk_inner_remove(rtk_heap_block *block) {
    layer_index *it = &inner.layers[block->layer];
    rtk_address_set_remove(&it->starts, block->address);
    *rtk_map_at(&it->records, block->address) = 0;
    *block = (rtk_heap_block){.next = block->next, .layer = block->layer, .freed = true};
    RTK_RESERVE(inner.spares, inner.spare_capacity, inner.spare_count);
    inner.spares[inner.spare_count++] = (uint32_t)(block - table());
}

rtk_heap_block *rtk_inner_last_in(rtk_heap_layer layer, uintptr_t address, size_t size) {
    if (!inner.layers) return NULL;
    const layer_index *it = &inner.layers[layer];
    uintptr_t end = address + (size ? size : 1);
    if (!it->lowest || end <= it->lowest || address > it->highest) return NULL;
    uintptr_t start = rtk_address_set_before(&it->starts, end);
    if (!start) return NULL;
    rtk_heap_block *block = &table()[rtk_map_get(&it->records, start) - 1];
    return start >= address || start + block->size > address ? block : NULL;
}

rtk_heap_block *rtk_inner_around(uintptr_t address) {
    rtk_heap_block *block = NULL;
    for (rtk_heap_layer layer = RTK_LAYER_COUNT - 1; !block && layer > RTK_LAYER_RETAKE; layer--)
        block = rtk_inner_last_in(layer, address, 1);
    return block;
}
