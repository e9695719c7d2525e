// access.h: shows each read, write and free to the detectors.
#ifndef RTK_DETECT_ACCESS_H
#define RTK_DETECT_ACCESS_H

#include "subject/detect/bounds.h"
#include "subject/detect/races.h"
#include "subject/detect/stores.h"

typedef enum rtk_access {
    RTK_READ = 0,
    RTK_WRITE = RTK_CELL_WRITE,
    RTK_ATOMIC_READ = RTK_CELL_ATOMIC,
    RTK_ATOMIC_WRITE = RTK_CELL_ATOMIC | RTK_CELL_WRITE,
} rtk_access;

void rtk_access_range(rtk_thread *thread, uintptr_t address, size_t size, rtk_access access,
                      uintptr_t pc);
// For an access within one granule, when no cell is known to cover it.
void rtk_access_fresh(rtk_thread *thread, uintptr_t address, rtk_shadow_cell access, uintptr_t pc);
// Forgets the accesses that a live block has had, having first judged its free against them if
// asked.
void rtk_access_free(rtk_thread *thread, const rtk_heap_block *block, bool judged, uintptr_t pc);

// The hook's check. If a cell covers the access, the thread has made it before in this epoch, and
// there is no race to find. Nor is there a use after free, since a free empties the shadow.
static inline __attribute__((always_inline)) void rtk_access_check(rtk_thread *thread,
                                                                   uintptr_t address, size_t size,
                                                                   rtk_access access,
                                                                   uintptr_t pc) {
    if (RTK_UNLIKELY(address % RTK_GRANULE + size > RTK_GRANULE || address >= RTK_SHADOW)) {
        rtk_access_range(thread, address, size, access, pc);
        return;
    }
    if (access & RTK_CELL_ATOMIC) // The compiler checks only the plain accesses for a mark.
        rtk_bounds_check_small(thread, address, size, access & RTK_WRITE, pc);
    rtk_shadow_cell cell =
        (((rtk_shadow_cell)1 << size) - 1) << address % RTK_GRANULE | access | thread->stamp;
    // The other cells seldom cover it, and to remember an access again does no harm.
    const rtk_shadow_cell *cells = rtk_near_granule(address)->cells;
    if (!rtk_cell_covers(cells[0], cell) && !rtk_cell_covers(cells[1], cell))
        rtk_access_fresh(thread, address, cell, pc);
    else if (size == RTK_GRANULE && access == RTK_WRITE)
        rtk_stores_again(thread, address, pc);
}

#endif
