// races.h: the data race detector.
#ifndef RTK_DETECT_RACES_H
#define RTK_DETECT_RACES_H

#include "subject/detect/happens_before.h"
#include "subject/detect/shadow.h"
#include "subject/run/effects.h"

// Judges an access against those that the granule remembers, and remembers it. `stored` is its
// cell. With `shares`, the granule gets a shared list. False if the access met a race or poison.
bool rtk_races_access(rtk_thread *thread, rtk_granule *granule, uintptr_t address,
                      rtk_shadow_cell stored, bool shares, uintptr_t pc);

static inline bool rtk_cells_conflict(rtk_shadow_cell a, rtk_shadow_cell b) {
    return ((a | b) & RTK_CELL_WRITE) && !(a & b & RTK_CELL_ATOMIC);
}

static inline bool rtk_cell_supersedes(rtk_shadow_cell later, rtk_shadow_cell earlier) {
    return !(earlier & ~later & RTK_CELL_WRITE) && !(later & ~earlier & RTK_CELL_ATOMIC);
}

static inline bool rtk_cell_happened_before(rtk_shadow_cell cell, const rtk_thread *thread) {
    return rtk_order_knows(thread, rtk_cell_slot(cell), rtk_cell_epoch(cell));
}

// The heart of the check. It copies the cells to `out`, which may be where they are, without the
// bytes that the access supersedes, and returns their new end. It sets `races` if one races with
// the access. `kind` is the access's flags, apart so that it can be a constant.
static inline __attribute__((always_inline)) rtk_shadow_cell *
rtk_races_meet(const rtk_thread *thread, const rtk_shadow_cell *cells, rtk_shadow_cell *out,
               rtk_shadow_cell access, rtk_shadow_cell kind, bool *races) {
    rtk_shadow_cell bytes = access & RTK_CELL_BYTES, others = 0;
    for (rtk_shadow_cell cell; (cell = *cells++);) {
        if (cell & bytes) {
            others |= cell ^ access;
            if (RTK_UNLIKELY(!rtk_cell_happened_before(cell, thread))) {
                *races |= rtk_cells_conflict(cell, kind);
            } else if (rtk_cell_supersedes(kind, cell)) {
                cell &= ~bytes;
                if (!(cell & RTK_CELL_BYTES)) continue;
            }
        }
        *out++ = cell;
    }
    // A write to what another thread has accessed may end that thread's spin, so it counts as a
    // change even on the writer's own stack.
    if (kind == RTK_CELL_WRITE)
        rtk_effects.changes += (others & RTK_CELL_SLOT) && !thread->observing;
    return out;
}

// A loop over bytes widens one cell, and doesn't make eight. False if the last cell is unlike.
static inline bool rtk_races_widen(const rtk_shadow_cell *cells, rtk_shadow_cell *end,
                                   rtk_shadow_cell stored) {
    if (end == cells || (end[-1] ^ stored) > RTK_CELL_BYTES) return false;
    end[-1] |= stored;
    return true;
}

// The rest of rtk_races_in_place, if it has met a race or if the list is full.
void rtk_races_finish_in_place(rtk_thread *thread, uintptr_t address, rtk_shadow_cell stored,
                               uintptr_t pc, size_t count, bool races);

// Does as rtk_races_access, for a granule whose list is private and is to stay so.
static inline __attribute__((always_inline)) void
rtk_races_in_place(rtk_thread *thread, rtk_cell_list list, uintptr_t address,
                   rtk_shadow_cell stored, rtk_shadow_cell kind, uintptr_t pc) {
    uint64_t *summary = RTK_CELL_ARENA + list;
    rtk_shadow_cell *cells = summary + 1;
    bool races = false;
    *summary = rtk_summary_after(*summary, (stored & ~(RTK_CELL_WRITE | RTK_CELL_ATOMIC)) | kind) |
               RTK_SUMMARY_IS_BUSY;
    rtk_shadow_cell *end = rtk_races_meet(thread, cells, cells, stored, kind, &races);
    if (RTK_UNLIKELY(races || end == cells + rtk_summary_room(*summary)))
        return rtk_races_finish_in_place(thread, address, stored, pc, end - cells, races);
    if (!rtk_races_widen(cells, end, stored)) *end++ = stored;
    *end = 0;
}

// For an atomic access, which no summary covers: whether the thread has made it to each of those
// bytes in this epoch, or a write in place of a read.
static inline bool rtk_races_is_atomic_repeat(rtk_cell_list list, rtk_shadow_cell access) {
    if (!(access & RTK_CELL_ATOMIC)) return false;
    rtk_shadow_cell same = RTK_CELL_STAMP | RTK_CELL_ATOMIC | (access & RTK_CELL_WRITE), bytes = 0;
    for (const rtk_shadow_cell *cell = rtk_cells_in(list); *cell; cell++)
        bytes |= (*cell ^ access) & same ? 0 : *cell;
    return !(access & ~bytes & RTK_CELL_BYTES);
}

// Judges a free as a write, to some of the granule's bytes or to all. False if it met a race.
bool rtk_races_free(rtk_thread *thread, rtk_cell_list list, uintptr_t address,
                    rtk_shadow_cell bytes, uintptr_t pc);

#endif
