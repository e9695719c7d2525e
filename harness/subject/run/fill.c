// fill.c: numbers fresh bytes, and writes a fill into them.
#include "subject/run/fill.h"

#include <string.h>

// Programs reserve far more than they touch, and each page that is filled takes real memory.
enum { ALWAYS_FILLED = 1 << 20, MOST_FILLED = 16 << 20, MOST_FILLED_IN_LARGE = 128 << 20 };

static uint64_t numbered, numbered_in_large;

uint64_t rtk_fill_count(void) {
    return numbered;
}

void rtk_fill_number(rtk_fresh *fresh) {
    if (fresh->size > ALWAYS_FILLED) {
        size_t most = numbered_in_large < MOST_FILLED_IN_LARGE ? MOST_FILLED : 0;
        if (fresh->size > most) fresh->size = most;
        numbered_in_large += fresh->size;
    }
    fresh->number = numbered;
    numbered += fresh->size;
}

// Sets the bytes that lie in both ranges of offsets.
static void set_overlap(uintptr_t address, uint8_t byte, size_t from, size_t to, size_t other_from,
                        size_t other_to) {
    if (from < other_from) from = other_from;
    if (to > other_to) to = other_to;
    if (from < to) memset((void *)(address + from), byte, to - from);
}

static size_t offset_of(const rtk_fresh *fresh, uint64_t number) {
    return number > fresh->number ? number - fresh->number : 0;
}

void rtk_fill_write(const rtk_fill *fill, const rtk_fresh *fresh, size_t from, size_t to) {
    if (to > fresh->size) to = fresh->size;
    size_t first = offset_of(fresh, fill->from), end = offset_of(fresh, fill->to);
    if (first > from || end < to) set_overlap(fresh->address, RTK_HEAP_PATTERN, from, to, from, to);
    set_overlap(fresh->address, fill->byte, from, to, first, end);
    for (uint32_t i = 0; i < fill->spared_count; i++) {
        const rtk_spared *spared = &fill->spared[i];
        if (spared->site == fresh->site)
            set_overlap(fresh->address, RTK_HEAP_PATTERN, from, to, spared->from, spared->to);
    }
}
