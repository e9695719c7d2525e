// containers.h: knows libstdc++'s containers by their layout, since the shadow sees neither what a
// queue has given up nor what the library itself writes.
#ifndef RTK_OWNERSHIP_CONTAINERS_H
#define RTK_OWNERSHIP_CONTAINERS_H

#include "subject/run/heap.h"

typedef struct rtk_container {
    uintptr_t address, end;
    const rtk_heap_block *block; // Its buffer, or a deque's table of them.
    size_t bytes;                // In use.
    uintptr_t back, front;       // The words that change as it grows at that end, or 0.
    const uintptr_t *chunks;
    size_t chunk_count;
} rtk_container;

// Whether a vector, string or deque with a buffer on the heap starts there, and ends by `end`.
bool rtk_container_at(uintptr_t address, uintptr_t end, rtk_container *out);
// How far into the block the program has written.
size_t rtk_bytes_written(const rtk_heap_block *block);

// Whether the word belongs to the head of a list or tree, and points to one of its nodes. The
// library links those, so the shadow has only the constructor's store.
bool rtk_is_link_from_head(uintptr_t slot, const rtk_heap_block *node);
// Whether the word is a list node's link back to the head.
bool rtk_is_link_to_head(uintptr_t slot, const rtk_heap_block *node, const rtk_heap_block *head);

#endif
