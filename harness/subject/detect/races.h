// races.h: the data race detector.
#ifndef RTK_DETECT_RACES_H
#define RTK_DETECT_RACES_H

#include "subject/detect/shadow.h"

// Judges an access against those that the granule remembers, and remembers it. `access` holds the
// bytes, the flags and the stamp. With `shares`, the granule's new list may be another's too.
// False if the access met a race or poison.
bool rtk_races_access(rtk_thread *thread, rtk_granule *granule, uintptr_t address,
                      rtk_shadow_cell access, uint32_t site, bool shares, uintptr_t pc);

// Whether the thread has made such an access to each of those bytes in this epoch, or a write in
// place of a read. Then the access can race with nothing new, and the first one's site stays.
static inline bool rtk_races_is_repeat(rtk_cell_list list, rtk_shadow_cell access) {
    rtk_shadow_cell same = RTK_CELL_STAMP | RTK_CELL_ATOMIC | (access & RTK_CELL_WRITE), bytes = 0;
    for (const rtk_shadow_cell *cell = rtk_cells_in(list); *cell; cell++)
        bytes |= (*cell ^ access) & same ? 0 : *cell;
    return !(access & ~bytes & RTK_CELL_BYTES);
}

// After a plain repeat that the summary didn't show: gives the granule the same cells, with a
// summary for that stamp.
void rtk_races_summarize(rtk_granule *granule, uint64_t stamp, bool shares);

// Judges a free as a write, to some of the granule's bytes or to all. False if it met a race.
bool rtk_races_free(rtk_thread *thread, rtk_cell_list list, uintptr_t address,
                    rtk_shadow_cell bytes, uintptr_t pc);

#endif
