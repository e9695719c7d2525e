// ranges.c: a sorted array of ranges that don't overlap. Most are added at its end.
#include "subject/model/mappings/ranges.h"

#include <string.h>

#include "subject/base/assert.h"
#include "subject/base/memory.h"

static struct {
    rtk_range *items;
    uint32_t count, capacity;
} ranges;

static uint32_t first_ending_after(uintptr_t address) {
    uint32_t low = 0, high = ranges.count;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (ranges.items[middle].end > address)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

const rtk_range *rtk_ranges_from(uintptr_t address) {
    uint32_t index = first_ending_after(address);
    return index < ranges.count ? &ranges.items[index] : NULL;
}

void rtk_ranges_put(rtk_range range) {
    RTK_ASSERT(range.start < range.end);
    uint32_t first = first_ending_after(range.start), past = first;
    while (past < ranges.count && ranges.items[past].start < range.end) past++;

    // The ranges that it overlaps give way to it, but for what sticks out on either side.
    rtk_range parts[3];
    uint32_t count = 0;
    if (past > first && ranges.items[first].start < range.start) {
        parts[count] = ranges.items[first];
        parts[count++].end = range.start;
    }
    parts[count++] = range;
    if (past > first && ranges.items[past - 1].end > range.end) {
        parts[count] = ranges.items[past - 1];
        parts[count++].start = range.end;
    }
    RTK_RESERVE(ranges.items, ranges.capacity, ranges.count + count);
    memmove(ranges.items + first + count, ranges.items + past,
            (ranges.count - past) * sizeof range);
    memcpy(ranges.items + first, parts, count * sizeof range);
    ranges.count += count - (past - first);
}
