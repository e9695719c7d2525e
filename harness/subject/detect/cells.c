// cells.c: the arena of lists. A collection copies the live ones past the arena's end, and then
// slides the copies down, so that the same pages serve again.
#include "subject/detect/cells.h"

#include <string.h>

#include "subject/base/assert.h"
#include "subject/base/system.h"

enum {
    FIRST_LIST = 2, // The empty list is two zeros.
    CHARGED_AT_ONCE = 1 << 13,
    RECENT_BITS = 12,
    // A summary always has this bit. Without it, the high half is where the list has moved to.
    NOT_MOVED = RTK_SUMMARY_BYTES & ~RTK_CELL_BYTES,
};

rtk_cell_arena rtk_cells = {FIRST_LIST, FIRST_LIST, CHARGED_AT_ONCE};

// By a hash of their contents. To forget one only loses some sharing.
RTK_APART static rtk_cell_list recent[1 << RECENT_BITS];

static uint32_t first_copy;

void rtk_cells_charge(void) {
    // The largest limit of memory comes before an index can overflow.
    RTK_ASSERT(rtk_cells.end < UINT32_MAX - CHARGED_AT_ONCE);
    uint32_t more = rtk_cells.end + CHARGED_AT_ONCE - rtk_cells.charged;
    rtk_cells.charged += more;
    rtk_memory_charge(more * (int64_t)sizeof(uint64_t));
}

static bool holds(rtk_cell_list list, const rtk_shadow_cell *cell, const rtk_shadow_cell *end) {
    const rtk_shadow_cell *other = rtk_cells_in(list);
    while (cell < end)
        if (*cell++ != *other++) return false;
    return !*other;
}

rtk_cell_list rtk_cells_share(rtk_shadow_cell *end, uint64_t summary) {
    const rtk_shadow_cell *draft = rtk_cells_draft();
    uint64_t hash = 0;
    for (const rtk_shadow_cell *cell = draft; cell < end; cell++)
        hash = (hash + *cell + (*cell >> 32)) * 0x9e3779b97f4a7c15u;
    rtk_cell_list *known = &recent[hash >> (64 - RECENT_BITS)];
    if (rtk_cells_summary(*known) != summary || !holds(*known, draft, end))
        *known = rtk_cells_add(end, summary);
    return *known;
}

void rtk_cells_start_collection(void) {
    first_copy = rtk_cells.end;
}

rtk_cell_list rtk_cells_keep(rtk_cell_list list) {
    if (list < rtk_cells.settled) return list;
    uint64_t *summary = &RTK_CELL_ARENA[list];
    if (*summary & NOT_MOVED) {
        rtk_shadow_cell *end = rtk_cells_draft();
        for (const rtk_shadow_cell *cell = rtk_cells_in(list); *cell; cell++) *end++ = *cell;
        *summary = (uint64_t)(rtk_cells_add(end, *summary) - first_copy + rtk_cells.settled) << 32;
    }
    return (rtk_cell_list)(*summary >> 32);
}

void rtk_cells_end_collection(void) {
    uint32_t kept = rtk_cells.end - first_copy;
    memmove(RTK_CELL_ARENA + rtk_cells.settled, RTK_CELL_ARENA + first_copy,
            kept * sizeof(uint64_t));
    rtk_cells.end = rtk_cells.settled + kept;
    memset(recent, 0, sizeof recent);
}
