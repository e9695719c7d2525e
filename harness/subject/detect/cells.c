// cells.c: the arena of lists. A collection copies the live ones past the arena's end, and then
// slides the copies down, so that the same pages serve again.
#include "subject/detect/cells.h"

#include <string.h>

#include "subject/base/assert.h"
#include "subject/base/system.h"

enum {
    FIRST_LIST = 2, // The empty list is two zeros.
    CHARGED_AT_ONCE = 1 << 13,
    LEAST_ROOM = 4,
    RECENT_BITS = 12,
    // A summary always has this bit. Without it, the high half is where the list has moved to.
    NOT_MOVED = RTK_SUMMARY_BYTES & ~RTK_CELL_BYTES,
};

rtk_cell_arena rtk_cells = {FIRST_LIST, FIRST_LIST, CHARGED_AT_ONCE};

// By a hash of their contents. To forget one only loses some sharing.
RTK_APART static struct {
    uint32_t hash;
    rtk_cell_list list;
} recent[1 << RECENT_BITS];

static uint32_t first_copy;

static __attribute__((noinline)) void charge(void) {
    // The largest limit of memory comes before an index can overflow.
    RTK_ASSERT(rtk_cells.end < UINT32_MAX - CHARGED_AT_ONCE);
    uint32_t more = rtk_cells.end + CHARGED_AT_ONCE - rtk_cells.charged;
    rtk_cells.charged += more;
    rtk_memory_charge(more * (int64_t)sizeof(uint64_t));
}

static uint64_t bare(uint64_t summary) {
    return summary & ~(RTK_SUMMARY_ROOM | RTK_SUMMARY_IS_BUSY);
}

static rtk_cell_list add(size_t count, size_t room, uint64_t summary) {
    rtk_cell_list list = rtk_cells.end;
    RTK_CELL_ARENA[list] = summary;
    rtk_cells_draft()[count] = 0;
    rtk_cells.end += room + 2;
    if (RTK_UNLIKELY(rtk_cells.end > rtk_cells.charged)) charge();
    return list;
}

static bool holds(rtk_cell_list list, const rtk_shadow_cell *cell, const rtk_shadow_cell *end) {
    const rtk_shadow_cell *other = rtk_cells_in(list);
    while (cell < end)
        if (*cell++ != *other++) return false;
    return !*other;
}

rtk_cell_list rtk_cells_share(const rtk_shadow_cell *end, uint64_t summary) {
    const rtk_shadow_cell *draft = rtk_cells_draft();
    summary = bare(summary);
    uint64_t hash = summary;
    for (const rtk_shadow_cell *cell = draft; cell < end; cell++)
        hash = (hash + *cell + (*cell >> 32)) * 0x9e3779b97f4a7c15u;
    __typeof__(*recent) *known = &recent[hash >> (64 - RECENT_BITS)];
    uint32_t check = (uint32_t)(hash >> 20);
    if (known->hash != check || rtk_cells_summary(known->list) != summary ||
        !holds(known->list, draft, end))
        *known = (__typeof__(*known)){check, add(end - draft, end - draft, summary)};
    return known->list;
}

rtk_cell_list rtk_cells_make_private(const rtk_shadow_cell *end, uint64_t summary) {
    size_t count = (size_t)(end - rtk_cells_draft());
    uint64_t log = 64 - __builtin_clzl((count - 1) | (LEAST_ROOM - 1));
    return add(count, (size_t)1 << log, bare(summary) | log << RTK_SUMMARY_ROOM_SHIFT);
}

void rtk_cells_start_collection(void) {
    first_copy = rtk_cells.end;
    memset(recent, 0, sizeof recent);
}

static rtk_cell_list copy(rtk_cell_list list, uint64_t summary) {
    rtk_shadow_cell *end = rtk_cells_draft();
    for (const rtk_shadow_cell *cell = rtk_cells_in(list); *cell; cell++) *end++ = *cell;
    return summary & RTK_SUMMARY_IS_BUSY ? rtk_cells_make_private(end, summary)
                                         : rtk_cells_share(end, summary);
}

rtk_cell_list rtk_cells_keep(rtk_cell_list list) {
    if (list < rtk_cells.settled) return list;
    uint64_t *summary = &RTK_CELL_ARENA[list];
    if (*summary & NOT_MOVED)
        *summary = (uint64_t)(copy(list, *summary) - first_copy + rtk_cells.settled) << 32;
    return (rtk_cell_list)(*summary >> 32);
}

void rtk_cells_end_collection(void) {
    uint32_t kept = rtk_cells.end - first_copy;
    memmove(RTK_CELL_ARENA + rtk_cells.settled, RTK_CELL_ARENA + first_copy,
            kept * sizeof(uint64_t));
    rtk_cells.end = rtk_cells.settled + kept;
    memset(recent, 0, sizeof recent);
}
