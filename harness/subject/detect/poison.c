// poison.c: a poison cell has nothing but bytes (cells.h).
#include "subject/detect/poison.h"

#include "subject/detect/races.h"

enum { LARGEST_FILLED = 1 << 20 };

typedef struct span {
    uintptr_t address, end;
    rtk_shadow_cell bytes; // Of the granule at `address`.
} span;

// Moves on to the next granule, or with `skips` to the next that may be used. False at the end.
static bool advance(span *it, bool skips) {
    if (it->bytes) it->address = (it->address | (RTK_GRANULE - 1)) + 1;
    while (skips && it->address < it->end && !rtk_shadow_may_be_used(it->address)) {
        size_t stride = rtk_heap_owns(it->address) ? RTK_HEAP_UNIT : RTK_SHADOW_CHUNK;
        it->address = (it->address | (stride - 1)) + 1;
    }
    if (it->address >= it->end) return false;
    rtk_run_pulse(it->address);
    size_t offset = it->address % RTK_GRANULE, room = RTK_GRANULE - offset;
    size_t part = it->end - it->address < room ? it->end - it->address : room;
    it->bytes = (((rtk_shadow_cell)1 << part) - 1) << offset;
    return true;
}

static void forget_bytes(rtk_granule *granule, rtk_shadow_cell bytes) {
    rtk_granule_forget(granule, bytes, 0, 0);
}

void rtk_poison_add(uintptr_t address, rtk_shadow_cell bytes) {
    if (!rtk_shadow_admit(address)) return;
    rtk_shadow_make_room();
    rtk_shadow_cell *end = rtk_cells_draft();
    *end++ = bytes | rtk_poison_near(address);
    RTK_EACH_CELL (cell, address)
        if (!rtk_cell_is_poison(*cell)) *end++ = *cell;
    *rtk_granule_of(address) = rtk_cells_share(end, RTK_SUMMARY_BLANK);
}

void rtk_poison_fill(uintptr_t address, size_t size) {
    for (span it = {address, .end = address + size};
         advance(&it, it.address - address >= LARGEST_FILLED);) {
        forget_bytes(rtk_granule_of(it.address), it.bytes);
        rtk_poison_add(it.address, it.bytes);
    }
}

void rtk_poison_clear(uintptr_t address, size_t size) {
    for (span it = {address, .end = address + size}; advance(&it, true);)
        forget_bytes(rtk_granule_of(it.address), it.bytes);
}

void rtk_poison_judge_free(rtk_thread *thread, uintptr_t address, size_t size, uintptr_t pc) {
    for (span it = {address, .end = address + size}; advance(&it, true);)
        rtk_races_free(thread, *rtk_granule_of(it.address), it.address, it.bytes, pc);
}

rtk_shadow_cell rtk_poison_near(uintptr_t address) {
    rtk_shadow_cell first = *rtk_cells_in(*rtk_granule_of(address));
    return rtk_cell_is_poison(first) ? first : 0;
}
