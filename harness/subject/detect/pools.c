// pools.c: a freed item's bytes are poisoned in the shadow, where every access looks anyway.
#include "subject/detect/pools.h"

#include "subject/base/map.h"
#include "subject/detect/access.h"
#include "subject/detect/allocator_state.h"
#include "subject/detect/lifetimes.h"
#include "subject/detect/own_blocks.h"
#include "subject/detect/poison.h"
#include "subject/detect/reuses.h"
#include "subject/run/lives.h"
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

// An observed allocator's poison is judged by own_blocks.h.
static bool is_allocators(uintptr_t address) {
    const rtk_heap_block *block = rtk_inner_around(address);
    return (block && block->freed) || rtk_allocator_has_state_at(address);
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
    rtk_poison_clear(address, size);
    item *fresh = item_at(address);
    rtk_moment vacated = fresh->freed_at;
    if (vacated.thread) rtk_object_forget(address);
    *fresh = (item){address, size, .made_at = rtk_moment_of(thread, pc)};
    if (vacated.thread && rtk_run.detailed)
        rtk_reuses_note(&(rtk_heap_block){address, .made_at = fresh->made_at}, vacated, false);
}

void rtk_pools_free(rtk_thread *thread, uintptr_t address, size_t size, uintptr_t pc) {
    if (!address || !size) return;
    item *freed = item_at(address);
    if (thread->in_allocator && is_allocators(address)) return;
    if (rtk_poison_covers(address) && !is_allocators(address)) {
        tell(thread, freed,
             (rtk_lifetime_report){RTK_DOUBLE_FREE, .happened = "freed twice", .role = "free"}, pc);
        return;
    }
    rtk_access_range(thread, address, size, RTK_WRITE, pc);
    rtk_poison_fill(address, size);
    rtk_allocator_forget_state(address, size);
    rtk_lives_end_in(thread, address, size);
    *freed = (item){address, size, freed->made_at, rtk_moment_of(thread, pc)};
    rtk_object *object = rtk_object_get(rtk_object_at((const void *)address));
    if (object->freed_at.thread) object->gone = true;
}

void rtk_pools_forget(uintptr_t address, size_t size) {
    rtk_poison_clear(address, size);
}

bool rtk_pools_admit(rtk_thread *thread, uintptr_t address, bool write, uintptr_t pc) {
    if (!items.count || thread->in_allocator || is_allocators(address)) return true;
    const item *freed = NULL;
    for (uintptr_t start = address; !freed && start && address - start < LARGEST_SOUGHT_ITEM;
         start--) {
        const item *found = (const item *)rtk_map_get(&items, start);
        if (found && found->freed_at.thread && address - start < found->size) freed = found;
    }
    if (!freed && rtk_has_inner_blocks) return true;
    const char *happened = write ? "written after it was freed" : "read after it was freed";
    tell(thread, freed,
         (rtk_lifetime_report){RTK_USE_AFTER_FREE, .happened = happened, .role = "use",
                               .touched = address},
         pc);
    return false;
}
