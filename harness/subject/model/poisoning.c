// poisoning.c: poison is a mark (base/marks.h), which the compiler's checks find like any other.
#include "subject/model/poisoning.h"

#include "subject/base/marks.h"
#include "subject/detect/ownership/reach.h"
#include "subject/run/heap.h"

// How many of the 8 bytes at this address may be accessed.
static size_t open_bytes(uintptr_t at) {
    uint8_t mark = *rtk_mark_at(at);
    return !mark ? RTK_MARKED_BYTES : mark < RTK_MARKED_BYTES ? mark : 0;
}

void rtk_on_poison(uintptr_t address, size_t size) {
    if (!rtk_self || !size || address >= rtk_marks_limit || size > rtk_marks_limit - address)
        return;
    rtk_marks_note_poison(address, size);
    uintptr_t end = address + size;
    for (uintptr_t at = address & -RTK_MARKED_BYTES; at < end; at += RTK_MARKED_BYTES) {
        size_t open = open_bytes(at), kept = at < address ? address - at : 0;
        if (kept < open && at + open <= end) *rtk_mark_at(at) = kept ? kept : RTK_MARK_POISONED;
    }
}

void rtk_on_unpoison(uintptr_t address, size_t size) {
    if (!size || address >= rtk_marks_limit || size > rtk_marks_limit - address) return;
    uintptr_t end = address + size;
    for (uintptr_t at = address & -RTK_MARKED_BYTES; at < end; at += RTK_MARKED_BYTES) {
        size_t wanted = end - at < RTK_MARKED_BYTES ? end - at : RTK_MARKED_BYTES;
        if (open_bytes(at) < wanted) *rtk_mark_at(at) = wanted % RTK_MARKED_BYTES;
    }
}

uintptr_t rtk_first_outside_blocks(uintptr_t address, size_t size) {
    if (!rtk_self || !size || !rtk_heap_owns(address)) return 0;
    const rtk_heap_block *block = rtk_heap_block_before(address);
    if (!block || block->freed || address - block->address >= block->size) return address;
    uintptr_t end = block->address + block->size;
    return size > end - address ? end : 0;
}

void rtk_on_leak_excused(uintptr_t address) {
    if (rtk_self) rtk_reach_add_root(address);
}

void rtk_on_leaks_excused(int change) {
    if (rtk_self) rtk_self->model.excuses_leaks += change;
}
