// heap.c: bump allocation, a queue of freed blocks, and lists of spares by size.
#include "subject/run/heap.h"

#include <string.h>

#include "subject/base/assert.h"
#include "subject/base/map.h"
#include "subject/base/marks.h"
#include "subject/run/heap_moves.h"
#include "subject/run/inner_blocks.h"
#include "subject/run/run.h"

enum {
    QUARANTINE_BYTES = 64 << 20,
    SIZE_CLASSES = 136,
    LONG_TABLE = 1 << 14,
    LARGEST_GAP = 2048,
    FIRST_OFFSET = RTK_HEAP_FIRST_OFFSET,
};

static struct {
    rtk_heap_block *blocks;
    uint32_t count, capacity;
    uint32_t last_carved; // An index plus one.
    size_t used;
    uint32_t oldest_freed, newest_freed;
    size_t freed_bytes;
    bool reuses_at_once;
    uint32_t spares[SIZE_CLASSES];
    rtk_map saved_bytes; // What poisoned blocks held, by their address.
} heap = {.used = FIRST_OFFSET};

void (*rtk_heap_on_change)(uint32_t index);

// Sizes go up by a unit at first, and then in four steps for each doubling.
static unsigned size_class(size_t size) {
    size_t last_unit = size ? (size - 1) / RTK_HEAP_UNIT : 0;
    if (last_unit < 8) return (unsigned)last_unit;
    unsigned shift = 61 - (unsigned)__builtin_clzl(last_unit);
    return shift * 4 + (unsigned)(last_unit >> shift);
}

static size_t class_size(unsigned class) {
    size_t units = class < 8 ? class + 1 : (size_t)(class % 4 + 5) << (class / 4 - 1);
    return units * RTK_HEAP_UNIT;
}

static void mark(uintptr_t address, size_t size, rtk_unit_state state) {
    memset(rtk_unit_state_of(address), state, (size + RTK_HEAP_UNIT - 1) / RTK_HEAP_UNIT);
}

// A table that grew by doubling would leave as much again behind it, which is more than a small
// block takes. So a long one moves to the end of the shadow's region, which the shadow doesn't use.
static void make_room_for_row(void) {
    if (heap.count < LONG_TABLE) return RTK_RESERVE(heap.blocks, heap.capacity, heap.count);
    if (heap.count == LONG_TABLE)
        heap.blocks = memcpy((void *)(RTK_SHADOW + RTK_SHADOW_SIZE - RTK_GB(64)), heap.blocks,
                             LONG_TABLE * sizeof *heap.blocks);
    rtk_memory_charge(sizeof *heap.blocks);
}

static rtk_heap_block *carve(unsigned class, size_t alignment) {
    // One unused unit separates each block from the one before. Its last 4 bytes hold the block's
    // index, as a hint for rtk_heap_block_before.
    size_t offset = (heap.used + RTK_HEAP_UNIT + alignment - 1) & ~(alignment - 1);
    // A larger block has larger elements, and an index one too high reaches further past it.
    size_t gap = class_size(class) / 8 & -RTK_HEAP_UNIT;
    size_t end = offset + class_size(class) + (gap < LARGEST_GAP ? gap : LARGEST_GAP);
    rtk_memory_charge((int64_t)(end - heap.used));
    if (end > RTK_HEAP_SIZE)
        rtk_run_meet_limit(0, "the heap is full at %lu GB", RTK_HEAP_SIZE >> 30);
    heap.used = end;
    make_room_for_row();
    uintptr_t address = RTK_HEAP + offset;
    if (rtk_heap_move) address = rtk_heap_moves_place(heap.count, address, end - offset, alignment);
    ((uint32_t *)address)[-1] = heap.count;
    heap.blocks[heap.count] = (rtk_heap_block){.address = address, .size_class = class};
    heap.last_carved = heap.count + 1;
    return &heap.blocks[heap.count++];
}

rtk_heap_block *rtk_heap_add_record(void) {
    make_room_for_row();
    heap.blocks[heap.count] = (rtk_heap_block){.next = heap.last_carved};
    return &heap.blocks[heap.count++];
}

static void drop_saved_bytes(const rtk_heap_block *block);

static rtk_heap_block *reuse(unsigned class, size_t alignment) {
    if (!heap.spares[class]) return NULL;
    rtk_heap_block *block = &heap.blocks[heap.spares[class] - 1];
    RTK_ASSERT(block->freed && block->size_class == class);
    if (block->address & (alignment - 1)) return NULL;
    heap.spares[class] = block->next;
    if (rtk_heap_on_change) rtk_heap_on_change((uint32_t)(block - heap.blocks));
    drop_saved_bytes(block);
    mark(block->address, block->size, RTK_UNIT_NO_BLOCK);
    *block = (rtk_heap_block){.address = block->address,
                              .size_class = class,
                              .reused = true,
                              .freed_at = block->freed_at};
    return block;
}

rtk_heap_block *rtk_heap_allocate(size_t size, size_t alignment) {
    if (alignment < RTK_HEAP_UNIT) alignment = RTK_HEAP_UNIT;
    unsigned class = size_class(size);
    RTK_ASSERT(class < SIZE_CLASSES);
    rtk_heap_block *block = reuse(class, alignment);
    if (!block) block = carve(class, alignment);
    block->size = size;
    mark(block->address, size, RTK_UNIT_UNTOUCHED);
    uintptr_t end = block->address + size;
    rtk_marks_add_red_zone(end, end + -size % RTK_HEAP_UNIT, RTK_MARK_AFTER_BLOCK);
    return block;
}

static void retire_oldest(void) {
    uint32_t link = heap.oldest_freed;
    rtk_heap_block *block = &heap.blocks[link - 1];
    RTK_ASSERT(block->freed && heap.freed_bytes >= class_size(block->size_class));
    heap.oldest_freed = block->next;
    heap.freed_bytes -= class_size(block->size_class);
    block->next = heap.spares[block->size_class];
    heap.spares[block->size_class] = link;
}

void rtk_heap_release(rtk_heap_block *block) {
    RTK_ASSERT(!block->freed);
    block->freed = true;
    if (rtk_heap_on_change) rtk_heap_on_change((uint32_t)(block - heap.blocks));
    mark(block->address, block->size, RTK_UNIT_FREED);
    uintptr_t end = block->address + block->size;
    if (end % RTK_HEAP_UNIT) *(uint16_t *)rtk_mark_at(end & -RTK_HEAP_UNIT) = 0;
    rtk_marks_drop_poison(block->address, class_size(block->size_class));
    // A scenario's stale pointer must never come to mean another object.
    if (rtk_run.scripted) return;

    while (heap.freed_bytes > QUARANTINE_BYTES) retire_oldest();
    uint32_t link = (uint32_t)(block - heap.blocks) + 1;
    *(heap.oldest_freed ? &heap.blocks[heap.newest_freed - 1].next : &heap.oldest_freed) = link;
    heap.newest_freed = link;
    heap.freed_bytes += class_size(block->size_class);
    while (heap.reuses_at_once && heap.oldest_freed) retire_oldest();
}

// A poison word has POISON_TAG in bits 48-63, so it faults as a pointer. Bits 16-47 are the block's
// index. Bits 0-15 are POISON_MIDDLE, so that adding a small offset leaves the index alone.
enum { POISON_TAG = 0xdead, POISON_MIDDLE = 0x8000, MOST_POISONED = 1 << 14 };

static size_t poisoned_size(const rtk_heap_block *block) {
    return block->size < MOST_POISONED ? block->size : MOST_POISONED;
}

static uint64_t *saved_bytes_of(const rtk_heap_block *block) {
    return rtk_map_at(&heap.saved_bytes, block->address);
}

static void drop_saved_bytes(const rtk_heap_block *block) {
    if (!heap.saved_bytes.count) return;
    rtk_give((void *)*saved_bytes_of(block), poisoned_size(block));
    *saved_bytes_of(block) = 0;
}

void rtk_heap_unpoison(const rtk_heap_block *block) {
    const void *bytes = (const void *)rtk_map_get(&heap.saved_bytes, block->address);
    if (bytes) memcpy((void *)block->address, bytes, poisoned_size(block));
    drop_saved_bytes(block);
}

void rtk_heap_poison(const rtk_heap_block *block, bool can_be_undone) {
    size_t size = poisoned_size(block);
    if (can_be_undone) {
        void *bytes = memcpy(rtk_take(size), (const void *)block->address, size);
        *saved_bytes_of(block) = (uintptr_t)bytes;
    }
    uint64_t word =
        (uint64_t)POISON_TAG << 48 | (uint64_t)(block - heap.blocks) << 16 | POISON_MIDDLE;
    for (size_t i = 0; i < size / sizeof word; i++) ((uint64_t *)block->address)[i] = word;
}

rtk_heap_block *rtk_heap_poisoner(uint64_t word) {
    uint32_t index = (uint32_t)(word >> 16);
    return word >> 48 == POISON_TAG && index < heap.count && heap.blocks[index].freed
               ? &heap.blocks[index]
               : NULL;
}

static void wipe(uintptr_t address, size_t size) {
    rtk_memory_wipe(address, size);
    rtk_memory_wipe((uintptr_t)rtk_unit_state_of(address), size / RTK_HEAP_UNIT);
}

void rtk_heap_wipe(void) {
    wipe(RTK_HEAP + FIRST_OFFSET, heap.used - FIRST_OFFSET);
    size_t size;
    uintptr_t moved = rtk_heap_moves_extent(&size);
    if (size) wipe(moved, size);
}

void rtk_heap_reuse_at_once(void) {
    heap.reuses_at_once = true;
}

bool rtk_heap_reuses_at_once(void) {
    return heap.reuses_at_once;
}

rtk_heap_block *rtk_heap_blocks(uint32_t *count) {
    *count = heap.count;
    return heap.blocks;
}

// The last of retake's own blocks at or before that row. NULL if there is none.
static rtk_heap_block *carved_up_to(uint32_t index) {
    rtk_heap_block *block = &heap.blocks[index];
    if (block->layer == RTK_LAYER_RETAKE) return block;
    return block->next ? &heap.blocks[block->next - 1] : NULL;
}

static uintptr_t home_of(const rtk_heap_block *block) {
    bool is_moved = block->address < RTK_HEAP + FIRST_OFFSET;
    return is_moved ? rtk_heap_moves_home(block->address) : block->address;
}

rtk_heap_block *rtk_heap_own_block_before(uintptr_t address) {
    if (!rtk_heap_owns(address) || !heap.count) return NULL;
    uint32_t row;
    if (address < RTK_HEAP + FIRST_OFFSET)
        return rtk_heap_moves_find(address, &row) ? &heap.blocks[row] : NULL;
    uint32_t hint = ((const uint32_t *)(address & ~(uintptr_t)(RTK_HEAP_UNIT - 1)))[-1];
    if (hint < heap.count && heap.blocks[hint].address == address && !heap.blocks[hint].layer)
        return &heap.blocks[hint];

    uint32_t low = 0, high = heap.count;
    while (high - low > 1) {
        uint32_t middle = low + (high - low) / 2;
        const rtk_heap_block *block = carved_up_to(middle);
        *(!block || home_of(block) <= address ? &low : &high) = middle;
    }
    rtk_heap_block *block = carved_up_to(low);
    return block && block->address <= address ? block : NULL;
}

rtk_heap_block *rtk_heap_block_before(uintptr_t address) {
    rtk_heap_block *inner = rtk_has_inner_blocks ? rtk_inner_around(address) : NULL;
    return inner ? inner : rtk_heap_own_block_before(address);
}

const rtk_heap_block *rtk_heap_block_pointed_at(uintptr_t word) {
    word = rtk_untagged(word);
    const rtk_heap_block *block = rtk_has_inner_blocks ? rtk_inner_around(word) : NULL;
    if (block && !block->freed) return block;
    block = word - RTK_HEAP <= heap.used ? rtk_heap_own_block_before(word) : NULL;
    return block && !block->freed && word - block->address <= block->size ? block : NULL;
}

const rtk_heap_block *rtk_heap_block_starting_at(uintptr_t word) {
    const rtk_heap_block *block = rtk_heap_block_pointed_at(word);
    return block && block->address == word ? block : NULL;
}
