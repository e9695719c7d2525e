// reads.c: lists the reference's reads of the pattern, and compares and stains a later run's.
#include "subject/detect/unset/reads.h"

#include <string.h>

#include "common/base/hash.h"
#include "subject/base/digest.h"
#include "subject/run/heap.h"

enum { BYTE_READERS = 64, TICKS_IN_AN_UPDATE = 2 };

static rtk_unset_reads *reads;
static struct {
    bool is_reference;
    uint64_t next;
    uintptr_t culprit, last_listed;
    size_t last_listed_size;
    uint64_t last_tick; // Of any read, which ended at `last_end`.
    uintptr_t last_end;
    uint64_t last_bytes[BYTE_READERS]; // Where each place in the code last read a single byte.
} own;

static rtk_listed_read *listed(uint64_t index) {
    return &reads->list[index % RTK_LISTED_READS];
}

void rtk_unset_reads_begin(rtk_unset_reads *shared, bool is_reference) {
    reads = shared;
    own.is_reference = is_reference;
    if (is_reference) reads->count = 0;
    own.next = reads->count > RTK_LISTED_READS ? reads->count - RTK_LISTED_READS : 0;
    reads->last_any = reads->last_of_field = reads->last_of_culprit = 0;
}

void rtk_unset_reads_note_culprit(uintptr_t address) {
    own.culprit = address;
}

static bool is_all(const uint8_t *bytes, size_t size, uint8_t byte) {
    for (size_t i = 0; i < size; i++)
        if (bytes[i] != byte) return false;
    return true;
}

// A loop that copies a struct byte by byte reads the padding by itself too.
static bool walks_bytes(uintptr_t address, uint64_t reader) {
    // With the reader added, two that share a place in the table aren't taken for one.
    uint64_t hash = rtk_hash_mix(reader), *last = &own.last_bytes[hash % BYTE_READERS],
             before = *last;
    *last = hash + address;
    return before + 1 == *last;
}

static bool is_unset_field(uintptr_t address, size_t size, uint64_t reader) {
    if (size > sizeof(uint64_t) || size & (size - 1)) return false;
    if (size == 1 && walks_bytes(address, reader)) return false;
    return is_all((const uint8_t *)address, size, RTK_HEAP_PATTERN);
}

static void list_read(uint64_t tick, uintptr_t address, size_t size, uint64_t reader) {
    const void *bytes = (const void *)address;
    bool is_of_field = is_unset_field(address, size, reader),
         is_of_culprit = own.culprit && own.culprit - address < size;
    if (!is_of_field && !is_of_culprit &&
        !(reads->lists_all && memchr(bytes, RTK_HEAP_PATTERN, size)))
        return;
    own.last_listed = address;
    own.last_listed_size = size;
    *listed(reads->count++) = (rtk_listed_read){tick, (uint32_t)rtk_digest(0, bytes, size),
                                                is_of_field, .is_of_culprit = is_of_culprit};
}

// Padding ends at a stricter alignment than its own. And a copy of a struct reads the pieces one
// right after the other, where code that saves field by field writes each before it reads the next.
static void look_for_padding(uint64_t tick, uintptr_t address, size_t size) {
    rtk_listed_read *last = listed(reads->count - 1);
    uintptr_t start = own.last_listed, end = start + own.last_listed_size;
    bool follows = last->tick == tick && own.last_tick + 1 == tick && own.last_end == start,
         precedes = last->tick + 1 == tick && end == address;
    if (reads->count && start & own.last_listed_size && (follows || precedes))
        last->may_be_padding = true;
    own.last_tick = tick;
    own.last_end = address + size;
}

// Fields at different addresses get different stains, for a program that compares two.
static void stain(uintptr_t address, size_t size) {
    uint8_t byte = (uint8_t)(0x41 + rtk_hash_mix(address) % 16 * 4);
    if (reads->stain == RTK_STAIN_BY_ADDRESS) memset((void *)address, byte, size);
    if (reads->stain == RTK_STAIN_WITH_VALUE) memcpy((void *)address, &reads->stain_value, size);
}

static void compare_read(uint64_t tick, uintptr_t address, size_t size) {
    // A run that has parted, and is yet to be stopped, may have made no read at a listed tick.
    while (own.next < reads->count && listed(own.next)->tick < tick) own.next++;
    const rtk_listed_read *kept = listed(own.next);
    if (own.next == reads->count || kept->tick != tick) return;
    const uint8_t *bytes = (const uint8_t *)address;
    if (kept->hash == (uint32_t)rtk_digest(0, bytes, size)) return;
    reads->last_any = tick;
    if (kept->is_of_culprit) reads->last_of_culprit = tick;
    if (!kept->is_of_field || size > sizeof(uint64_t)) return;
    reads->last_of_field = tick;
    if (kept->may_be_padding && reads->stain == RTK_STAIN_BY_ADDRESS) return;
    if (is_all(bytes, size, RTK_STAINED_FILL)) stain(address, size);
}

void rtk_unset_reads_note_read(uint64_t tick, uintptr_t address, size_t size, uint64_t reader) {
    if (!own.is_reference) return compare_read(tick, address, size);
    list_read(tick, address, size, reader);
    look_for_padding(tick, address, size);
}

// To set a bit-field, a program reads the bits around it and writes them back.
void rtk_unset_reads_note_write(uint64_t tick, uintptr_t address) {
    if (address != own.last_listed || !reads->count) return;
    rtk_listed_read *read = listed(reads->count - 1);
    if (tick - read->tick <= TICKS_IN_AN_UPDATE) read->is_of_field = false;
}
