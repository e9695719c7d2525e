// containers.c: every word is checked against the heap before it is followed.
#include "subject/detect/ownership/containers.h"

#include "subject/detect/shadow.h"
#include "subject/detect/stores.h"

enum { WORD = sizeof(uintptr_t) };

static uintptr_t word_of(const rtk_heap_block *block, size_t index) {
    return block && (index + 1) * WORD <= block->size ? ((const uintptr_t *)block->address)[index]
                                                      : 0;
}

size_t rtk_bytes_written(const rtk_heap_block *block) {
    for (size_t end = (block->size + RTK_GRANULE - 1) / RTK_GRANULE * RTK_GRANULE; end;
         end -= RTK_GRANULE) {
        uintptr_t address = block->address + end - RTK_GRANULE;
        if (!rtk_shadow_may_be_used(address)) continue;
        unsigned bytes = 0;
        RTK_EACH_CELL (cell, address)
            if (*cell & RTK_CELL_WRITE) bytes |= *cell & RTK_CELL_BYTES;
        if (bytes) return end - RTK_GRANULE + 32 - (size_t)__builtin_clz(bytes);
    }
    return 0;
}

// Its start, its end and the end of its capacity.
static bool read_vector(const uintptr_t *words, rtk_container *it) {
    const rtk_heap_block *block = it->block;
    if (!block->by_program || words[2] - words[0] != block->size ||
        words[1] - words[0] > block->size)
        return false;
    // A parser's three pointers (start, cursor, end) look like a vector, but its cursor moves
    // through bytes that are already written.
    size_t size = words[1] - words[0], written = rtk_bytes_written(block);
    it->bytes = size > written ? size : written;
    it->back = (uintptr_t)&words[1];
    return true;
}

// Its characters, its length, and a capacity that leaves out the terminator.
static bool read_string(const uintptr_t *words, rtk_container *it) {
    if (words[2] + 1 != it->block->size || words[1] > words[2]) return false;
    it->bytes = words[1];
    // Before C++20 the library both allocates and appends.
    it->back = it->block->by_program ? (uintptr_t)&words[1] : 0;
    return true;
}

typedef struct deque_end {
    uintptr_t at, first, last;
    const uintptr_t *entry;
} deque_end;

static bool is_end_of(const deque_end *end, const rtk_heap_block *table) {
    uintptr_t offset = (uintptr_t)end->entry - table->address;
    return offset < table->size && offset % WORD == 0 && *end->entry == end->first &&
           end->first <= end->at && end->at < end->last && rtk_heap_block_starting_at(end->first);
}

// Its table of chunks, the table's length, and its two ends.
static bool read_deque(const uintptr_t *words, rtk_container *it) {
    const deque_end *front = (const deque_end *)&words[2], *back = front + 1;
    if (words[1] * WORD != it->block->size || !is_end_of(front, it->block) ||
        !is_end_of(back, it->block) || back->entry < front->entry)
        return false;
    it->end = (uintptr_t)(back + 1);
    it->chunks = front->entry;
    it->chunk_count = (size_t)(back->entry - front->entry) + 1;
    it->bytes = (it->chunk_count - 1) * (back->last - back->first) + (back->at - back->first) -
                (front->at - front->first);
    it->front = (uintptr_t)&front->at;
    it->back = (uintptr_t)&back->at;
    return true;
}

bool rtk_container_at(uintptr_t address, uintptr_t end, rtk_container *out) {
    const uintptr_t *words = (const uintptr_t *)address;
    size_t room = (end - address) / WORD;
    if (room < 3 || !rtk_heap_owns(words[0])) return false;
    *out =
        (rtk_container){address, address + 3 * WORD, .block = rtk_heap_block_starting_at(words[0])};
    return out->block && (read_vector(words, out) || read_string(words, out) ||
                          (room >= 10 && read_deque(words, out)));
}

// A list's nodes and head start with `next` and `previous`. A tree's have a colour, and then
// `parent`, `left` and `right`; the head and the root are each other's parent.
bool rtk_is_link_from_head(uintptr_t slot, const rtk_heap_block *node) {
    if (node->size < 3 * WORD || rtk_stores_saw(node->address + WORD)) return false;
    if (word_of(node, 1) == slot || word_of(node, 0) == slot - WORD) return true;
    enum { DEEPEST_TREE = 128 };
    for (int i = 0; node && i < DEEPEST_TREE; i++) {
        uintptr_t parent = word_of(node, 1);
        if (slot - parent - WORD < 3 * WORD) return true;
        node = rtk_heap_block_starting_at(parent);
    }
    return false;
}

bool rtk_is_link_to_head(uintptr_t slot, const rtk_heap_block *node, const rtk_heap_block *head) {
    size_t index = (slot - node->address) / WORD;
    return index < 2 && word_of(head, 1 - index) == node->address && !rtk_stores_saw(slot) &&
           rtk_stores_saw(head->address);
}
