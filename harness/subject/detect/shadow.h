// shadow.h: the shadow memory, which remembers the accesses to each 8 bytes of the program's
// memory.
//
// The scheme is ThreadSanitizer's. Each aligned 8 bytes are a granule, with four 64-bit shadow
// cells. A cell describes one access: which of the 8 bytes, of what kind, from which site, and its
// time as an epoch of one thread (happens_before.h). A new access is compared with each cell of its
// granule (races.c), and then stored in a cell itself.
//
// ThreadSanitizer evicts a cell when all four are taken, and so can miss a race. Here a full
// granule links to four more cells. A cell is dropped only when a later access supersedes it: that
// access happens after it, covers its bytes, and would race with everything that it would.
//
//   address <  RTK_SHADOW  "near": the executable, heap, stacks and mappings. The granule lies at
//                          RTK_SHADOW + address * 4, in pages that the kernel maps at first touch.
//   address >= RTK_SHADOW  "far": libraries' globals and the like. A hash table leads to the
//                          granules of each page.
//
// An access takes the first of three ways that applies. If a cell already covers it, there is
// nothing to do (access.h, inlined in the hook). If it races with no cell and a cell is free, SSE2
// updates all four at once (quick.h). Otherwise rtk_races_access goes cell by cell, and reports any
// race.
//
// A free empties the block's granules. So a granule that has a cell belongs to live memory, and
// only an access to an empty granule needs the check for a use after free.
#ifndef RTK_DETECT_SHADOW_H
#define RTK_DETECT_SHADOW_H

#include "subject/base/system.h"
#include "subject/run/heap.h"
#include "subject/run/site.h"

// One access. From the low bit: the bytes that it covers (8), write, atomic, the thread's slot
// (10), its epoch (26) and the site (18). Zero is empty.
typedef uint64_t rtk_shadow_cell;

enum {
    RTK_CELL_BYTES = 0xff,
    RTK_CELL_WRITE = 1 << 8,
    RTK_CELL_ATOMIC = 1 << 9,
    RTK_CELL_SLOT_SHIFT = 10,
    RTK_CELL_SLOT = (RTK_MAX_LIVE_THREADS - 1) << RTK_CELL_SLOT_SHIFT,
    RTK_CELL_EPOCH_SHIFT = 20,
    RTK_CELL_SITE_SHIFT = 64 - RTK_SITE_BITS,
    RTK_CELL_MAX_EPOCH = (1 << (RTK_CELL_SITE_SHIFT - RTK_CELL_EPOCH_SHIFT)) - 1,
    RTK_GRANULE = 8,
    RTK_CELLS = 4,
    RTK_SHADOWED_BY_A_PAGE = 4096 / RTK_CELLS,
    RTK_SHADOW_OF_UNIT = RTK_HEAP_UNIT * RTK_CELLS, // In bytes.
};

// When more accesses must be kept than fit, the last cell links to further cells. A link covers no
// bytes, which tells it from an access.
typedef struct rtk_granule {
    rtk_shadow_cell cells[RTK_CELLS];
} rtk_granule;

static inline rtk_shadow_cell rtk_cell_stamp(uint32_t slot, uint32_t epoch) {
    return (rtk_shadow_cell)slot << RTK_CELL_SLOT_SHIFT | (rtk_shadow_cell)epoch
                                                              << RTK_CELL_EPOCH_SHIFT;
}

static inline uint32_t rtk_cell_slot(rtk_shadow_cell cell) {
    return (cell >> RTK_CELL_SLOT_SHIFT) % RTK_MAX_LIVE_THREADS;
}

static inline uint32_t rtk_cell_epoch(rtk_shadow_cell cell) {
    return (cell >> RTK_CELL_EPOCH_SHIFT) & RTK_CELL_MAX_EPOCH;
}

// No access has epoch 0, so a cell with nothing but bytes is free to mean poison: the program's own
// allocator has freed those bytes (pools.h).
static inline bool rtk_cell_is_poison(rtk_shadow_cell cell) {
    return cell <= RTK_CELL_BYTES;
}

static inline uint32_t rtk_cell_site(rtk_shadow_cell cell) {
    return (uint32_t)(cell >> RTK_CELL_SITE_SHIFT);
}

static inline rtk_granule *rtk_granule_next(const rtk_granule *granule) {
    rtk_shadow_cell last = granule->cells[RTK_CELLS - 1];
    return last & RTK_CELL_BYTES ? NULL : (rtk_granule *)(last >> 8);
}

static inline rtk_granule *rtk_near_granule(uintptr_t address) {
    return (rtk_granule *)RTK_SHADOW + address / RTK_GRANULE;
}

// For libraries' globals and the like, whose shadow is made a page at a time.
rtk_granule *rtk_far_granule(uintptr_t address) __attribute__((returns_nonnull));

static inline rtk_granule *rtk_granule_of(uintptr_t address) {
    return address < RTK_SHADOW ? rtk_near_granule(address) : rtk_far_granule(address);
}

// In a worker that resets in place: the granules that this run has filled, which the reset must
// empty. Once `count` exceeds `capacity`, the reset empties the whole shadow instead.
typedef struct rtk_shadow_journal {
    rtk_granule **granules;
    size_t count, capacity;
} rtk_shadow_journal;

extern rtk_shadow_journal rtk_journal;

// Call it before a granule gets a cell.
static inline void rtk_granule_will_fill(rtk_granule *granule) {
    if (!granule->cells[0] && rtk_journal.count++ < rtk_journal.capacity)
        rtk_journal.granules[rtk_journal.count - 1] = granule;
}

void rtk_shadow_keep_journal(void);
// Empties every granule.
void rtk_shadow_wipe(void);

// Outside the heap, call it before an empty granule gets a cell. It counts the page toward the
// limit of memory, and lets rtk_shadow_clear find it.
void rtk_shadow_charge(uintptr_t address);

// Anywhere, call it before an empty granule gets a cell. False in a part of the heap that holds no
// live block.
static inline bool rtk_shadow_admit(uintptr_t address) {
    if (!rtk_heap_owns(address)) {
        rtk_shadow_charge(address);
        return true;
    }
    uint8_t *state = rtk_unit_state_of(address);
    if (*state == RTK_UNIT_UNTOUCHED) {
        rtk_memory_charge(RTK_SHADOW_OF_UNIT);
        *state = RTK_UNIT_TOUCHED;
    }
    return *state == RTK_UNIT_TOUCHED;
}

// False if the granule is surely empty. To read it would then only map its page.
bool rtk_shadow_may_be_used(uintptr_t address);

// Returns an empty cell, having linked further cells to the granule, which must be full.
rtk_shadow_cell *rtk_granule_extend(rtk_granule *last);
void rtk_granule_clear(rtk_granule *granule);
// For memory outside the heap that begins a new life. Whole pages only.
void rtk_shadow_clear(uintptr_t address, size_t size);
typedef void rtk_granule_visitor(rtk_granule *granule, uintptr_t address, void *context);
// Visits each granule of those pages that may have a cell. Its cost follows the pages in use.
void rtk_shadow_each(uintptr_t address, size_t size, rtk_granule_visitor *visit, void *context);

#endif
