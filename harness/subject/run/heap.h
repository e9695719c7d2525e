// heap.h: the program's heap. Its addresses depend only on the order of the calls, and all that is
// known about a block is kept where the program can't overwrite it.
#ifndef RTK_RUN_HEAP_H
#define RTK_RUN_HEAP_H

#include "subject/base/memory.h"
#include "subject/run/thread.h"

// No machine has this much, and programs test that such a request fails.
#define RTK_IMPOSSIBLE_SIZE RTK_GB(512)

enum { RTK_HEAP_UNIT = 16, RTK_HEAP_PATTERN = 0xbe };

typedef enum rtk_unit_state {
    RTK_UNIT_NO_BLOCK,
    RTK_UNIT_UNTOUCHED, // Its shadow is empty, so a free needn't look there.
    RTK_UNIT_TOUCHED,
    RTK_UNIT_FREED,
} rtk_unit_state;

// Who hands a block out. All but the first are the program's own allocators (inner_blocks.h).
typedef enum rtk_heap_layer {
    RTK_LAYER_RETAKE,
    RTK_LAYER_MALLOC,
    RTK_LAYER_NEW,
    RTK_LAYER_CLASS, // A class's operator new.
    RTK_LAYER_COUNT,
} rtk_heap_layer;

typedef struct rtk_heap_block {
    uintptr_t address;
    size_t size;
    // An index plus one. The next in the quarantine or a list of spares; or for an inner block, the
    // last of retake's own before it in the table.
    uint32_t next;
    uint8_t size_class;
    uint8_t layer : 2;
    uint8_t alignment_bit : 6; // Of the alignment that operator new was given, from 1; or 0.
    bool freed;
    bool by_program : 1;    // Instrumented code asked for it, so it can leak.
    bool by_retake : 1;     // retake made it on the program's behalf.
    bool for_allocator : 1; // The program's own allocator asked for it.
    bool in_group : 1;      // It can be freed along with others, as in one of mimalloc's heaps.
    uint8_t family : 2;     // An rtk_heap_family.
    bool reused : 1;        // Its memory has served before, and so isn't zero.
    rtk_moment made_at;
    rtk_moment freed_at; // For a live block, perhaps that of the last to have its address.
} rtk_heap_block;

static inline bool rtk_heap_owns(uintptr_t address) {
    return address - RTK_HEAP < RTK_HEAP_SIZE;
}

static inline uint8_t *rtk_unit_state_of(uintptr_t address) {
    return (uint8_t *)RTK_UNIT_STATES + (address - RTK_HEAP) / RTK_HEAP_UNIT;
}

// Whether the address is past the block's end, but in its last unit. Those bytes have a mark
// (base/marks.h), since a unit's state can't tell them from the block's own.
static inline bool rtk_heap_is_in_tail(const rtk_heap_block *block, uintptr_t address) {
    return address - (block->address + block->size) < -block->size % RTK_HEAP_UNIT;
}

// Blocks are valid until the next allocation. The contents are not set. `alignment` is a power of
// two, and `size` is below RTK_IMPOSSIBLE_SIZE.
rtk_heap_block *rtk_heap_allocate(size_t size, size_t alignment) __attribute__((returns_nonnull));
// Frees the block. It waits in a quarantine before its memory is reused, so that a late use is
// seen.
void rtk_heap_release(rtk_heap_block *block);
// If not NULL, it is told of each row of the table whose block is freed, or serves again.
extern void (*rtk_heap_on_change)(uint32_t index);
// Fills a freed block with pointers that fault, since a library reads it with no hook to stop it.
void rtk_heap_poison(const rtk_heap_block *block, bool can_be_undone);
// Gives a freed block its bytes back, if they were kept.
void rtk_heap_unpoison(const rtk_heap_block *block);
// The block that such a pointer, or one near it, was read from. NULL for any other word.
rtk_heap_block *rtk_heap_poisoner(uint64_t word);
// Makes all that the run has used zero again.
void rtk_heap_wipe(void);
// From now on a freed block serves the next request of its size, as with a real allocator.
void rtk_heap_reuse_at_once(void);
bool rtk_heap_reuses_at_once(void);
// The table of all blocks, live and freed. Those of retake's own layer are in order of address.
rtk_heap_block *rtk_heap_blocks(uint32_t *count);
// A new row of the table, for an inner block. Only its `next` is set.
rtk_heap_block *rtk_heap_add_record(void) __attribute__((returns_nonnull));
// The innermost live block that the word points into, or for retake's own, just past. NULL if there
// is none.
const rtk_heap_block *rtk_heap_block_pointed_at(uintptr_t word);
// The same, but only if the word is the block's own address.
const rtk_heap_block *rtk_heap_block_starting_at(uintptr_t word);
// The last of retake's own blocks that starts at or before the address, live or freed. NULL if
// there is none.
rtk_heap_block *rtk_heap_own_block_before(uintptr_t address);
// The same, unless an inner block holds the address.
rtk_heap_block *rtk_heap_block_before(uintptr_t address);

#endif
