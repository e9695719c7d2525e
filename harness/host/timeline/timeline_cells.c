// timeline_cells.c: converts between events' numbers and cells, which the ends of turns take too.
#include "host/timeline/timeline.h"

// The turns that lie before `limit`, as an event's number or as a cell.
static uint64_t turns_before(const rtk_timeline *timeline, uint64_t limit, bool is_cell) {
    size_t low = 0;
    for (size_t high = timeline->turns->all.count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (timeline->turns->all.items[middle].events + (is_cell ? middle + 1 : 0) < limit)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

uint64_t rtk_timeline_cell_of(const rtk_timeline *timeline, uint64_t seq) {
    return seq + turns_before(timeline, seq, false);
}

uint64_t rtk_timeline_seq_at(const rtk_timeline *timeline, uint64_t cell) {
    return cell - turns_before(timeline, cell, true);
}
