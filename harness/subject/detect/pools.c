// pools.c: a freed item's bytes are poisoned in the shadow, where every access looks anyway.
#include "subject/detect/pools.h"

#include "subject/base/map.h"
#include "subject/detect/access.h"
#include "subject/detect/lifetimes.h"
#include "subject/run/objects.h"

enum { LARGEST_SOUGHT_ITEM = 1 << 16 };

typedef struct item {
    uintptr_t address;
    size_t size;
    rtk_moment made_at, freed_at;
} item;

static rtk_map items;

static item *item_at(uintptr_t address) {
    uint64_t *found = rtk_map_at(&items, address);
    if (!*found) *found = (uintptr_t)rtk_take(sizeof(item));
    return (item *)*found;
}

static void repaint_granule(rtk_granule *granule, rtk_shadow_cell bytes, bool poison) {
    rtk_granule_will_fill(granule);
    rtk_shadow_cell *home = NULL;
    rtk_granule *last = granule;
    for (rtk_granule *at = granule; at; at = rtk_granule_next(at)) {
        last = at;
        for (rtk_shadow_cell *cell = at->cells; cell < at->cells + RTK_CELLS; cell++) {
            if (*cell & bytes) *cell = *cell & ~bytes & RTK_CELL_BYTES ? *cell & ~bytes : 0;
            if (!*cell && !home) home = cell;
        }
    }
    if (poison) *(home ? home : rtk_granule_extend(last)) = bytes;
}

// Forgets all that these bytes remember.
static void repaint(uintptr_t address, size_t size, bool poison) {
    while (size) {
        size_t room = RTK_GRANULE - address % RTK_GRANULE, part = size < room ? size : room;
        if (poison && !rtk_heap_owns(address)) rtk_shadow_charge(address);
        if (!rtk_heap_owns(address) || *rtk_unit_state_of(address) == RTK_UNIT_TOUCHED)
            repaint_granule(rtk_granule_of(address),
                            (((rtk_shadow_cell)1 << part) - 1) << address % RTK_GRANULE, poison);
        address += part;
        size -= part;
    }
}

static bool is_poisoned(uintptr_t address) {
    for (const rtk_granule *at = rtk_granule_of(address); at; at = rtk_granule_next(at))
        for (const rtk_shadow_cell *cell = at->cells; cell < at->cells + RTK_CELLS; cell++)
            if (rtk_cell_is_poison(*cell) && *cell >> address % RTK_GRANULE & 1) return true;
    return false;
}

static void tell(rtk_thread *thread, const item *freed, rtk_lifetime_report report, uintptr_t pc) {
    report.object = freed ? rtk_object_get(rtk_object_at((const void *)freed->address))->name : 0;
    report.unnamed = "an item of a pool";
    report.made_at = freed ? &freed->made_at : NULL;
    report.ended_at = freed ? &freed->freed_at : NULL;
    report.ended_role = "freed";
    rtk_lifetimes_tell(thread, pc, report);
}

void rtk_pools_alloc(rtk_thread *thread, uintptr_t address, size_t size, uintptr_t pc) {
    if (!address) return;
    repaint(address, size, false);
    item *fresh = item_at(address);
    if (fresh->freed_at.thread) rtk_object_forget(address);
    *fresh = (item){address, size, .made_at = rtk_moment_of(thread, pc)};
}

void rtk_pools_free(rtk_thread *thread, uintptr_t address, size_t size, uintptr_t pc) {
    if (!address || !size) return;
    item *freed = item_at(address);
    if (is_poisoned(address)) {
        tell(thread, freed,
             (rtk_lifetime_report){RTK_DOUBLE_FREE, .happened = "freed twice", .role = "free"}, pc);
        return;
    }
    rtk_access_range(thread, address, size, RTK_WRITE, pc);
    repaint(address, size, true);
    *freed = (item){address, size, freed->made_at, rtk_moment_of(thread, pc)};
    rtk_object *object = rtk_object_get(rtk_object_at((const void *)address));
    if (object->freed_at.thread) object->gone = true;
}

void rtk_pools_forget(uintptr_t address, size_t size) {
    repaint(address, size, false);
}

void rtk_pools_bad_access(rtk_thread *thread, uintptr_t address, bool write, uintptr_t pc) {
    const item *freed = NULL;
    for (uintptr_t start = address; !freed && start && address - start < LARGEST_SOUGHT_ITEM;
         start--) {
        const item *found = (const item *)rtk_map_get(&items, start);
        if (found && found->freed_at.thread && address - start < found->size) freed = found;
    }
    const char *happened = write ? "written after it was freed" : "read after it was freed";
    tell(thread, freed,
         (rtk_lifetime_report){RTK_USE_AFTER_FREE, .happened = happened, .role = "use"}, pc);
}
