// history.c: a table of histories by address, which drops the one that was written longest ago.
#include "subject/model/weak/history.h"

#include <string.h>

#include "subject/base/assert.h"
#include "subject/base/map.h"
#include "subject/base/memory.h"
#include "subject/detect/happens_before.h"
#include "subject/detect/shadow.h"

enum { MOST_HISTORIES = 4096 };

static struct {
    rtk_map by_unit; // The first history in each aligned 16 bytes.
    rtk_history *newest, *oldest;
    uint32_t count;
} table;

static uint64_t unit_of(uintptr_t address) {
    return address / RTK_WIDEST_ATOMIC + 1;
}

static void unqueue(const rtk_history *history) {
    *(history->newer ? &history->newer->older : &table.newest) = history->older;
    *(history->older ? &history->older->newer : &table.oldest) = history->newer;
}

static void queue_as_newest(rtk_history *history) {
    history->newer = NULL;
    history->older = table.newest;
    *(table.newest ? &table.newest->newer : &table.oldest) = history;
    table.newest = history;
}

// The history keeps its stores' memory and its place in the queue, for another atomic to take over.
static void drop(rtk_history *history) {
    uint64_t *first = rtk_map_at(&table.by_unit, unit_of(history->address));
    rtk_history *earlier = (rtk_history *)*first;
    if (earlier == history) *first = (uintptr_t)history->neighbour;
    for (; earlier; earlier = earlier->neighbour)
        if (earlier->neighbour == history) earlier->neighbour = history->neighbour;
    history->count = 0;
}

// A free empties the shadow, and orders nothing. So without this check a thread could read a store
// to the object that had the address before.
static bool shadow_has_atomic_write(uintptr_t address) {
    rtk_shadow_cell wanted = RTK_CELL_ATOMIC | RTK_CELL_WRITE | 1 << address % RTK_GRANULE;
    RTK_EACH_CELL (cell, address)
        if ((*cell & wanted) == wanted) return true;
    return false;
}

// A value that differs was put there by a plain write, a library or the kernel.
static bool is_current(const rtk_history *history) {
    return shadow_has_atomic_write(history->address) &&
           memcmp(history->stores[0]->value, (const void *)history->address, history->size) == 0;
}

rtk_history *rtk_history_find(uintptr_t address, size_t size) {
    rtk_history *found = NULL;
    for (rtk_history *at = (rtk_history *)rtk_map_get(&table.by_unit, unit_of(address)), *next; at;
         at = next) {
        next = at->neighbour;
        bool is_same = at->address == address && (at->size == size || !size);
        // C11 says nothing of atomics of two widths that overlap, but processors keep them
        // coherent.
        bool overlaps =
            at->address < address + (size ? size : 1) && address < at->address + at->size;
        if (is_same && is_current(at))
            found = at;
        else if (overlaps)
            drop(at);
    }
    return found;
}

static rtk_store *blank(rtk_store *used) {
    if (!used) return rtk_take(sizeof *used);
    *used = (rtk_store){.readers = used->readers, .reader_capacity = used->reader_capacity};
    return used;
}

static rtk_history *take_history(void) {
    if (table.count < MOST_HISTORIES) {
        table.count++;
        return rtk_take(sizeof(rtk_history));
    }
    rtk_history *history = table.oldest;
    unqueue(history);
    if (history->count) drop(history);
    return history;
}

rtk_history *rtk_history_open(uintptr_t address, size_t size) {
    RTK_ASSERT(size && size <= RTK_WIDEST_ATOMIC && address % size == 0);
    rtk_history *history = rtk_history_find(address, size);
    if (history) {
        unqueue(history);
    } else {
        history = take_history();
        history->address = address;
        history->size = (uint32_t)size;
        history->count = 1;
        history->stores[0] = blank(history->stores[0]);
        memcpy(history->stores[0]->value, (const void *)address, size);
        uint64_t *first = rtk_map_at(&table.by_unit, unit_of(address));
        history->neighbour = (rtk_history *)*first;
        *first = (uintptr_t)history;
    }
    queue_as_newest(history);
    return history;
}

rtk_store *rtk_history_insert(rtk_history *history, uint32_t distance) {
    RTK_ASSERT(distance < history->count && distance + 1 < RTK_WEAK_DEPTH);
    rtk_store **stores = history->stores, *before = stores[distance];
    history->count += history->count < RTK_WEAK_DEPTH;
    rtk_store *fresh = blank(stores[history->count - 1]);
    for (uint32_t i = history->count - 1; i > distance; i--) stores[i] = stores[i - 1];
    stores[distance] = fresh;
    memcpy(fresh->value, before->value, sizeof fresh->value);
    // The last store's clock goes by the atomic's own address, and any other's by its cell.
    if (distance)
        rtk_order_copy(fresh->value, before->value);
    else
        rtk_order_copy(before->value, (const void *)history->address);
    return fresh;
}

rtk_reader *rtk_store_reader(const rtk_store *store, const rtk_thread *thread) {
    for (uint32_t i = 0; i < store->reader_count; i++)
        if (store->readers[i].slot == rtk_order_slot(thread)) return &store->readers[i];
    return NULL;
}

rtk_reader *rtk_store_note_reader(rtk_store *store, const rtk_thread *thread) {
    rtk_reader *known = rtk_store_reader(store, thread);
    if (known) return known;
    RTK_RESERVE(store->readers, store->reader_capacity, store->reader_count);
    known = &store->readers[store->reader_count++];
    *known = (rtk_reader){rtk_order_slot(thread), rtk_order_epoch(thread), 0};
    return known;
}
