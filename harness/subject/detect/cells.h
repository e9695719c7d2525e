// cells.h: a cell describes one access, and a list of cells is all that is remembered of 8 bytes of
// memory.
//
// A shared list never changes, so any number of granules (shadow.h) can have it. The elements of an
// array mostly have the same past, and then one list serves them all. A private list is one
// granule's, has room to spare, and changes in place. It suits memory with a past of its own. Lists
// lie end to end in one arena, and each is known by its index there:
//
//   | summary | cell | cell | 0 | summary | cell | 0 | 0 | 0 | 0 | the draft of the next list ...
//     shared                      private
//
// The summary says, in a form that a hook can test at once, which bytes the last thread to come has
// read and written since it came, within one epoch. To do so again can race with nothing new, so
// the first access stands for the others. List 0 is the empty one.
#ifndef RTK_DETECT_CELLS_H
#define RTK_DETECT_CELLS_H

#include "subject/base/memory.h"
#include "subject/run/site.h"

// From the low bit: the bytes that the access covers (8), write, atomic, the thread's slot (10),
// its epoch (26) and the site (18).
typedef uint64_t rtk_shadow_cell;
typedef uint32_t rtk_cell_list;

enum {
    RTK_GRANULE = 8,
    RTK_CELL_BYTES = 0xff,
    RTK_CELL_WRITE = 1 << 8,
    RTK_CELL_ATOMIC = 1 << 9,
    RTK_CELL_SLOT_SHIFT = 10,
    RTK_CELL_SLOT = (RTK_MAX_LIVE_THREADS - 1) << RTK_CELL_SLOT_SHIFT,
    RTK_CELL_EPOCH_SHIFT = 20,
    RTK_CELL_SITE_SHIFT = 64 - RTK_SITE_BITS,
    RTK_CELL_MAX_EPOCH = (1 << (RTK_CELL_SITE_SHIFT - RTK_CELL_EPOCH_SHIFT)) - 1,
};

// The bits of the slot and the epoch.
#define RTK_CELL_STAMP (((uint64_t)1 << RTK_CELL_SITE_SHIFT) - (1 << RTK_CELL_SLOT_SHIFT))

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
// allocator has freed those bytes (pools.h). Only a shared list's first cell can be poison.
static inline bool rtk_cell_is_poison(rtk_shadow_cell cell) {
    return cell <= RTK_CELL_BYTES;
}

static inline uint32_t rtk_cell_site(rtk_shadow_cell cell) {
    return (uint32_t)(cell >> RTK_CELL_SITE_SHIFT);
}

// The bits for `size` bytes from the address. They pass RTK_CELL_BYTES if those leave the granule.
#define RTK_BYTES_FROM(address, size) ((((uint64_t)1 << (size)) - 1) << (address) % RTK_GRANULE)

// A summary has a stamp where a cell has it. Below that are 9 bits for the bytes that the thread
// has yet to access in that epoch, and above it 9 for those that it has yet to write. Only plain
// accesses count. The ninth of each is always set, so an access that leaves the granule fails.
enum { RTK_SUMMARY_WRITES_SHIFT = RTK_CELL_SITE_SHIFT, RTK_SUMMARY_BYTES = 0x1ff };

// The top of a summary tells a private list: how many cells it has room for, as a power of two, and
// whether it has changed since the last collection.
enum { RTK_SUMMARY_ROOM_SHIFT = 56 };
#define RTK_SUMMARY_ROOM ((uint64_t)0x7f << RTK_SUMMARY_ROOM_SHIFT)
#define RTK_SUMMARY_IS_BUSY ((uint64_t)1 << 63)

// A summary that covers nothing.
#define RTK_SUMMARY_BLANK \
    (RTK_SUMMARY_BYTES | (uint64_t)RTK_SUMMARY_BYTES << RTK_SUMMARY_WRITES_SHIFT)

static inline uint64_t rtk_summary_after(uint64_t summary, rtk_shadow_cell access) {
    uint64_t bytes = access & RTK_CELL_ATOMIC ? 0 : access & RTK_CELL_BYTES;
    if (access & RTK_CELL_WRITE) bytes |= bytes << RTK_SUMMARY_WRITES_SHIFT;
    uint64_t other_stamp = (summary ^ access) & RTK_CELL_STAMP;
    return ((summary ^ other_stamp) | (other_stamp ? RTK_SUMMARY_BLANK : 0)) & ~bytes;
}

static inline size_t rtk_summary_room(uint64_t summary) {
    return (size_t)1 << (summary >> RTK_SUMMARY_ROOM_SHIFT) % 64;
}

// The bits in which a summary must equal the thread's stamp, to cover an access to those bytes.
#define RTK_SUMMARY_TEST(bytes, writes) \
    (RTK_CELL_STAMP | (bytes) << ((writes) ? RTK_SUMMARY_WRITES_SHIFT : 0))

#define RTK_CELL_ARENA ((uint64_t *)(RTK_SHADOW + RTK_GB(32)))

static inline uint64_t rtk_cells_summary(rtk_cell_list list) {
    return RTK_CELL_ARENA[list];
}

static inline bool rtk_cells_are_private(rtk_cell_list list) {
    return rtk_cells_summary(list) >> RTK_SUMMARY_ROOM_SHIFT;
}

// They end with a zero, and are valid until the next collection.
static inline const rtk_shadow_cell *rtk_cells_in(rtk_cell_list list) {
    return RTK_CELL_ARENA + list + 1;
}

// All are indices in the arena.
typedef struct rtk_cell_arena {
    uint32_t end;
    uint32_t settled; // No collection moves the lists below this.
    uint32_t charged; // Up to here it counts toward the limit of memory.
} rtk_cell_arena;

extern rtk_cell_arena rtk_cells;

// Where to write the cells of a new list.
static inline rtk_shadow_cell *rtk_cells_draft(void) {
    return RTK_CELL_ARENA + rtk_cells.end + 1;
}

// These two make a list of the draft, which has at least one cell and stops at `end`. They
// ignore what `summary` says of a private list.

// If an equal list was shared lately, that is the result.
rtk_cell_list rtk_cells_share(const rtk_shadow_cell *end, uint64_t summary);
// Its cells are no poison.
rtk_cell_list rtk_cells_make_private(const rtk_shadow_cell *end, uint64_t summary);

// A copying collection (Cheney, 1970). Between its start and its end, pass each reference to a list
// to rtk_cells_keep, and replace it with the result. All other lists are gone. A private list that
// hasn't been busy becomes a shared one.
void rtk_cells_start_collection(void);
rtk_cell_list rtk_cells_keep(rtk_cell_list list);
void rtk_cells_end_collection(void);

#endif
