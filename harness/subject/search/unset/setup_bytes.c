// setup_bytes.c: copies the program's memory in the reference, and lists the bits that differ from
// that copy in the reruns.
#include "subject/search/unset/setup_bytes.h"

#include <string.h>

#include "subject/base/maps.h"
#include "subject/base/marks.h"
#include "subject/base/memory.h"
#include "subject/detect/unset/frames.h"
#include "subject/run/fake_stack.h"
#include "subject/run/heap.h"
#include "subject/run/run.h"
#include "subject/sched/setup.h"

enum { MOST_PARTS = 1024, MOST_WORDS = (64 << 20) / 8, MOST_UNSET = 1 << 21, FILLS = 2 };

#define IN_EACH_BYTE(byte) (UINT64_C(0x0101010101010101) * (byte))

extern const char __executable_start[], __data_start[], _end[];
extern const char rtk_own_data[], rtk_own_data_end[], rtk_own_tables[], rtk_own_tables_end[];
extern void *__libc_stack_end;

typedef struct part {
    const uint64_t *words;
    size_t count;
    // Nothing but the program writes there. Libraries keep things that differ for other reasons.
    bool is_programs;
} part;

typedef struct unset_word {
    uint64_t *word;
    uint64_t bits;
} unset_word;

// In shared memory.
typedef struct record {
    bool is_whole;
    uint32_t fills, part_count;
    size_t word_count, unset_count;
    part parts[MOST_PARTS];
    unset_word unset[MOST_UNSET];
    uint64_t copy[MOST_WORDS];
} record;

static record *it;
static uint8_t own_fill;

void rtk_setup_bytes_open(void) {
    it = rtk_memory_shared(sizeof *it);
}

static void copy(uintptr_t start, uintptr_t end, bool is_programs) {
    start &= -sizeof(uint64_t);
    if (start >= end) return;
    size_t count = (end - start + sizeof(uint64_t) - 1) / sizeof(uint64_t);
    it->is_whole &= it->part_count < MOST_PARTS && count <= MOST_WORDS - it->word_count;
    if (!it->is_whole) return;
    it->parts[it->part_count++] = (part){(const uint64_t *)start, count, is_programs};
    memcpy(it->copy + it->word_count, (const void *)start, count * sizeof(uint64_t));
    it->word_count += count;
}

static void copy_mapping(const rtk_mapping *mapping) {
    uintptr_t start = mapping->start, end = mapping->end;
    if (rtk_is_in_marks(start) || (uintptr_t)__libc_stack_end - start < end - start) return;
    if (start >= (uintptr_t)__executable_start && start < (uintptr_t)_end) start = (uintptr_t)_end;
    copy(start, end, start >= RTK_MAPPINGS && start < RTK_HEAP);
}

static void copy_globals(void) {
    copy((uintptr_t)__data_start, (uintptr_t)rtk_own_data, true);
    copy((uintptr_t)rtk_own_data_end + sizeof(uint64_t) - 1, (uintptr_t)rtk_own_tables, true);
    copy((uintptr_t)rtk_own_tables_end + sizeof(uint64_t) - 1, (uintptr_t)_end, true);
}

static void copy_stack(const rtk_thread *self) {
    uintptr_t innermost = rtk_call_at(self, self->call_depth)->stack_pointer;
    it->is_whole &= self->call_depth && self->call_depth < RTK_CALL_RING &&
                    rtk_is_on_real_stack(self, innermost);
    if (!it->is_whole) return;
    const rtk_call *outermost = rtk_call_at(self, 1);
    copy(innermost, outermost->stack_pointer + rtk_frame_layout_of(outermost->entry)->size, true);
    // Its fake frames, and above those its TLS.
    copy(rtk_fake_stack_lowest_frame(self), self->stack_base + RTK_STACK_SPAN, false);
}

static void copy_all(void) {
    uint32_t count;
    rtk_run_choices(&count);
    it->is_whole = count == 0;
    it->part_count = 0;
    it->word_count = it->unset_count = 0;
    const rtk_heap_block *first = rtk_heap_blocks(&count);
    const rtk_heap_block *last = rtk_heap_own_block_before(RTK_HEAP + RTK_HEAP_SIZE - 1);
    if (last) copy(first->address, last->address + last->size, true);
    copy_globals();
    copy_stack(rtk_self);
    rtk_maps_each_private(copy_mapping);
}

// The bytes of the word that have gone from the pattern to the fill.
static uint64_t filled_bytes(uint64_t before, uint64_t now) {
    uint64_t bits = 0;
    for (int shift = 0; shift < 64; shift += 8)
        if ((uint8_t)(before >> shift) == RTK_HEAP_PATTERN && (uint8_t)(now >> shift) == own_fill)
            bits |= (uint64_t)UINT8_MAX << shift;
    return bits;
}

static void compare(const part *at, const uint64_t *before) {
    for (size_t i = 0; i < at->count && it->is_whole; i++) {
        uint64_t bits = before[i] ^ at->words[i];
        if (bits && !at->is_programs) bits = filled_bytes(before[i], at->words[i]);
        if (!bits) continue;
        it->is_whole =
            !((before[i] ^ IN_EACH_BYTE(RTK_HEAP_PATTERN)) & bits) && it->unset_count < MOST_UNSET;
        if (it->is_whole)
            it->unset[it->unset_count++] = (unset_word){(uint64_t *)&at->words[i], bits};
    }
}

static void compare_all(void) {
    const uint64_t *before = it->copy;
    for (const part *at = it->parts; at < it->parts + it->part_count; before += at++->count)
        compare(at, before);
    it->fills++;
}

void rtk_setup_bytes_note_reference(void) {
    it->is_whole = false;
    it->fills = 0;
    rtk_setup.on_end = copy_all;
}

void rtk_setup_bytes_note_fill(uint8_t fill) {
    own_fill = fill;
    if (it->is_whole) rtk_setup.on_end = compare_all;
}

bool rtk_setup_bytes_are_known(void) {
    return it->is_whole && it->fills == FILLS;
}

void rtk_setup_bytes_write(uint8_t fill) {
    for (const unset_word *at = it->unset; at < it->unset + it->unset_count; at++)
        *at->word = (*at->word & ~at->bits) | (IN_EACH_BYTE(fill) & at->bits);
}
