// poison.c: a poison cell has nothing but bytes (shadow.h).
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
        size_t stride = rtk_heap_owns(it->address) ? RTK_HEAP_UNIT : RTK_SHADOWED_BY_A_PAGE;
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
    for (rtk_granule *at = granule; at; at = rtk_granule_next(at))
        for (rtk_shadow_cell *cell = at->cells; cell < at->cells + RTK_CELLS; cell++)
            if (*cell & bytes) *cell = *cell & ~bytes & RTK_CELL_BYTES ? *cell & ~bytes : 0;
}

void rtk_poison_add(rtk_granule *granule, rtk_shadow_cell bytes) {
    rtk_granule_will_fill(granule);
    rtk_shadow_cell *home = NULL;
    rtk_granule *last = granule;
    for (rtk_granule *at = granule; at; last = at, at = rtk_granule_next(at))
        for (rtk_shadow_cell *cell = at->cells; cell < at->cells + RTK_CELLS; cell++)
            if (*cell ? rtk_cell_is_poison(*cell) : !home) home = cell;
    *(home ? home : rtk_granule_extend(last)) |= bytes;
}

void rtk_poison_fill(uintptr_t address, size_t size) {
    for (span it = {address, .end = address + size};
         advance(&it, it.address - address >= LARGEST_FILLED);) {
        if (!rtk_shadow_admit(it.address)) continue;
        forget_bytes(rtk_granule_of(it.address), it.bytes);
        rtk_poison_add(rtk_granule_of(it.address), it.bytes);
    }
}

void rtk_poison_clear(uintptr_t address, size_t size) {
    for (span it = {address, .end = address + size}; advance(&it, true);)
        forget_bytes(rtk_granule_of(it.address), it.bytes);
}

void rtk_poison_judge_free(rtk_thread *thread, uintptr_t address, size_t size, uintptr_t pc) {
    for (span it = {address, .end = address + size}; advance(&it, true);)
        rtk_races_free_bytes(thread, rtk_granule_of(it.address), it.address, it.bytes, pc);
}

rtk_shadow_cell rtk_poison_near(uintptr_t address) {
    rtk_shadow_cell bytes = 0;
    for (const rtk_granule *at = rtk_granule_of(address); at; at = rtk_granule_next(at))
        for (const rtk_shadow_cell *cell = at->cells; cell < at->cells + RTK_CELLS; cell++)
            if (rtk_cell_is_poison(*cell)) bytes |= *cell;
    return bytes;
}
