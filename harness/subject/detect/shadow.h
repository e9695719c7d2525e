// shadow.h: the shadow memory, which remembers the accesses to each 8 bytes of the program's
// memory.
//
// Each aligned 8 bytes are a granule, and its shadow is the 32-bit index of a list of cells
// (cells.h). As in ThreadSanitizer, a cell describes one access: which of the 8 bytes, of what
// kind, from which site, and its time as an epoch of one thread (happens_before.h). A new access is
// compared with each cell of its granule (races.c), which then gets a list that has the access too.
//
// ThreadSanitizer has four cells, evicts one when all are taken, and so can miss a race. Here a
// cell is dropped only when a later access supersedes it: that access happens after it, covers its
// bytes, and would race with everything that it would.
//
//   address <  RTK_SHADOW  "near": the executable, heap, stacks and mappings. The granule lies at
//                          RTK_SHADOW + address / 2, in pages that the kernel maps at first touch.
//   address >= RTK_SHADOW  "far": libraries' globals and the like. A hash table leads to the
//                          granules of each page.
//
// An access takes the first of three ways that applies. If the list's summary covers it, there is
// nothing to do (access.h, inlined in the hook). If the same access has met the same shared list
// before, the granule takes the list that came of that (memo.h). Otherwise it is compared cell by
// cell (races.h). A long range goes 64 bytes at a time. Lists that no granule has are collected now
// and then. All this needs no lock and no atomic, since one thread runs at a time.
//
// A free empties the block's granules. So a granule that has a cell belongs to live memory, and
// only an access to an empty granule needs the check for a use after free.
#ifndef RTK_DETECT_SHADOW_H
#define RTK_DETECT_SHADOW_H

#include "subject/base/system.h"
#include "subject/detect/cells.h"
#include "subject/run/heap.h"

typedef rtk_cell_list rtk_granule;

static inline rtk_granule *rtk_near_granule(uintptr_t address) {
    return (rtk_granule *)RTK_SHADOW + address / RTK_GRANULE;
}

// For libraries' globals and the like, whose shadow is made a page at a time.
rtk_granule *rtk_far_granule(uintptr_t address) __attribute__((returns_nonnull));

static inline rtk_granule *rtk_granule_of(uintptr_t address) {
    return address < RTK_SHADOW ? rtk_near_granule(address) : rtk_far_granule(address);
}

// Declares `cell`, a pointer to each cell of the address's granule in turn, oldest first.
// NOLINTBEGIN(bugprone-macro-parentheses): `cell` is being declared.
#define RTK_EACH_CELL(cell, address) \
    for (const rtk_shadow_cell *cell = rtk_cells_in(*rtk_granule_of(address)); *cell; cell++)
// NOLINTEND(bugprone-macro-parentheses)

// Near memory is cut into chunks, and only those in use are ever wiped, searched or paid for.
enum { RTK_SHADOW_CHUNK = 1024, RTK_SHADOW_GROUP = 64 * RTK_SHADOW_CHUNK };

typedef struct rtk_chunk_group {
    uint64_t used; // A bit for each chunk.
    bool is_listed;
} rtk_chunk_group;

static inline rtk_chunk_group *rtk_chunk_group_of(uintptr_t address) {
    return (rtk_chunk_group *)(RTK_SHADOW + RTK_GB(64)) + address / RTK_SHADOW_GROUP;
}

static inline bool rtk_chunk_is_used(uintptr_t address) {
    return rtk_chunk_group_of(address)->used >> address / RTK_SHADOW_CHUNK % 64 & 1;
}

void rtk_shadow_use_chunk(uintptr_t address);

// Call it before an empty granule gets a cell. False in a part of the heap that holds no live
// block.
static inline bool rtk_shadow_admit(uintptr_t address) {
    if (rtk_heap_owns(address)) {
        uint8_t *state = rtk_unit_state_of(address);
        if (*state != RTK_UNIT_UNTOUCHED && *state != RTK_UNIT_TOUCHED) return false;
        *state = RTK_UNIT_TOUCHED;
    }
    if (address < RTK_SHADOW && RTK_UNLIKELY(!rtk_chunk_is_used(address)))
        rtk_shadow_use_chunk(address);
    return true;
}

// False if the granule is surely empty. To read it would then only map its page.
bool rtk_shadow_may_be_used(uintptr_t address);

// The arena's size at which the next collection is due.
extern uint32_t rtk_shadow_collects_at;
// Frees the lists that no granule has, and renumbers the others.
void rtk_shadow_collect(void);

// Call it before making a list, while holding none.
static inline void rtk_shadow_make_room(void) {
    if (RTK_UNLIKELY(rtk_cells.end >= rtk_shadow_collects_at)) rtk_shadow_collect();
}

// Before a snapshot. The present lists stay for good, so that no later collection writes to a
// granule that hasn't changed since.
void rtk_shadow_settle(void);

// Takes `bytes` out of each cell that equals `pattern` in the bits of `mask`. Poison goes only
// if `mask` is 0.
void rtk_granule_forget(rtk_granule *granule, rtk_shadow_cell bytes, rtk_shadow_cell mask,
                        rtk_shadow_cell pattern);

// Empties every near granule, for a reset.
void rtk_shadow_wipe(void);
// For memory outside the heap that begins a new life. Whole pages only.
void rtk_shadow_clear(uintptr_t address, size_t size);
typedef void rtk_granule_visitor(rtk_granule *granule, uintptr_t address, void *context);
// Visits each granule of those pages that has a cell. Its cost follows the chunks in use.
void rtk_shadow_each(uintptr_t address, size_t size, rtk_granule_visitor *visit, void *context);

#endif
