// races.h: the data race detector.
#ifndef RTK_DETECT_RACES_H
#define RTK_DETECT_RACES_H

#include "subject/detect/shadow.h"

// Judges an access against those that the granule remembers, and remembers it. `access` holds the
// bytes, the flags and the stamp.
void rtk_races_access(rtk_thread *thread, rtk_granule *granule, uintptr_t address,
                      rtk_shadow_cell access, uintptr_t pc);
// Judges a free as a write, to some of the granule's bytes or to all.
void rtk_races_free_bytes(rtk_thread *thread, const rtk_granule *granule, uintptr_t address,
                          rtk_shadow_cell bytes, uintptr_t pc);
static inline void rtk_races_free(rtk_thread *thread, const rtk_granule *granule, uintptr_t address,
                                  uintptr_t pc) {
    rtk_races_free_bytes(thread, granule, address, RTK_CELL_BYTES, pc);
}

// Whether the cell is this thread's, of this epoch, and at least as wide and as strong as the
// access. Then the access can race with nothing new.
static inline bool rtk_cell_covers(rtk_shadow_cell cell, rtk_shadow_cell stamped_access) {
    rtk_shadow_cell may_exceed = (RTK_CELL_BYTES | RTK_CELL_WRITE) & ~stamped_access;
    return ((cell ^ stamped_access) & ~may_exceed) << RTK_SITE_BITS == 0;
}

static inline bool rtk_granule_covers(const rtk_granule *granule, rtk_shadow_cell stamped_access) {
    const rtk_shadow_cell *cells = granule->cells;
    return rtk_cell_covers(cells[0], stamped_access) || rtk_cell_covers(cells[1], stamped_access) ||
           rtk_cell_covers(cells[2], stamped_access) || rtk_cell_covers(cells[3], stamped_access);
}

#endif
