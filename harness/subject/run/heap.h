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

typedef struct rtk_heap_block {
    uintptr_t address;
    size_t size;
    uint32_t next; // In the quarantine or a list of spares, as an index plus one.
    uint8_t size_class;
    bool freed;
    bool by_program; // Instrumented code asked for it, so it can leak.
    bool reused;     // Its memory has served before, and so isn't zero.
    rtk_moment made_at, freed_at;
} rtk_heap_block;

static inline bool rtk_heap_owns(uintptr_t address) {
    return address - RTK_HEAP < RTK_HEAP_SIZE;
}

static inline uint8_t *rtk_unit_state_of(uintptr_t address) {
    return (uint8_t *)RTK_UNIT_STATES + (address - RTK_HEAP) / RTK_HEAP_UNIT;
}

// Blocks are valid until the next allocation. The contents are not set. `alignment` is a power of
// two, and `size` is below RTK_IMPOSSIBLE_SIZE.
rtk_heap_block *rtk_heap_allocate(size_t size, size_t alignment) __attribute__((returns_nonnull));
// Frees the block. It waits in a quarantine before its memory is reused, so that a late use is
// seen.
void rtk_heap_release(rtk_heap_block *block);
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
// By address, live and freed.
rtk_heap_block *rtk_heap_blocks(uint32_t *count);
// The live block that the word points into, or just past. NULL if there is none.
const rtk_heap_block *rtk_heap_block_pointed_at(uintptr_t word);
// The same, but only if the word is the block's own address.
const rtk_heap_block *rtk_heap_block_starting_at(uintptr_t word);
// The last block that starts at or before the address, live or freed. NULL if there is none.
rtk_heap_block *rtk_heap_block_before(uintptr_t address);

#endif
