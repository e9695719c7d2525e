// frames.c: finds the gaps between a prologue's stores, once for each function in a run.
#include "subject/detect/unset/frames.h"

#include "subject/base/map.h"
#include "subject/base/memory.h"
#include "subject/base/system.h"
#include "subject/detect/unset/prologue.h"
#include "subject/run/callers.h"

static struct {
    rtk_map by_entry; // Indices plus one.
    rtk_frame_layout *items;
    uint32_t count, capacity;
} layouts;

static bool read_prologue(uintptr_t entry, rtk_prologue *out) {
    uintptr_t start = rtk_callers_function_of(entry);
    if (!start) return false;
#if defined(__x86_64__)
    return rtk_prologue_read_x86_64((const uint8_t *)start, entry - start, out);
#else
    return rtk_prologue_read_aarch64((const uint8_t *)start, entry - start, out);
#endif
}

// If there are too many parts, the smallest goes.
static void add_part(rtk_frame_layout *layout, uint32_t from, uint32_t to) {
    uint32_t index = layout->part_count;
    if (index == RTK_FRAME_PARTS) {
        uint32_t least = to - from;
        for (uint32_t i = 0; i < RTK_FRAME_PARTS; i++) {
            uint32_t size = layout->parts[i].to - layout->parts[i].from;
            if (size < least) least = size, index = i;
        }
        if (index == RTK_FRAME_PARTS) return;
    } else {
        layout->part_count++;
    }
    layout->parts[index].from = from;
    layout->parts[index].to = to;
}

static void lay_out(const rtk_prologue *prologue, rtk_frame_layout *out) {
    out->size = (uint32_t)-prologue->bottom;
    for (int64_t at = prologue->bottom; at < 0;) {
        // The lowest of the stores that reach past this offset.
        int64_t from = 0, to = 0;
        for (uint32_t i = 0; i < prologue->store_count; i++) {
            if (prologue->stores[i].to <= at || prologue->stores[i].from >= from) continue;
            from = prologue->stores[i].from;
            to = prologue->stores[i].to;
        }
        if (from > at)
            add_part(out, (uint32_t)(at - prologue->bottom), (uint32_t)(from - prologue->bottom));
        at = to;
    }
}

const rtk_frame_layout *rtk_frame_layout_of(uintptr_t entry) {
    // The bytes of the call tell apart two libraries that are loaded at one address in turn.
    uint64_t key = entry ^ (uint64_t)((const uint32_t *)entry)[-1] << 32;
    uint64_t *index = rtk_map_at(&layouts.by_entry, key);
    if (*index) return &layouts.items[*index - 1];
    RTK_RESERVE(layouts.items, layouts.capacity, layouts.count);
    rtk_frame_layout *layout = &layouts.items[layouts.count++];
    *index = layouts.count;
    RTK_APART static rtk_prologue prologue; // The program's stack may be nearly full.
    if (read_prologue(entry, &prologue) && prologue.bottom > -(int64_t)RTK_STACK_SPAN)
        lay_out(&prologue, layout);
    return layout;
}
