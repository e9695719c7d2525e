// heap_moves.c: hands out the space below the heap from the top down, and lists what lies there.
#include "subject/run/heap_moves.h"

#include "subject/base/assert.h"
#include "subject/run/heap.h"

// The gaps change the bits that a hash of a pointer takes.
enum { LOWEST_OFFSET = 64 << 20, FIRST_GAPS = 1 << 22, LATER_GAPS = 16 };

typedef struct move {
    uintptr_t address, home;
    uint32_t row;
} move;

uint64_t rtk_heap_move;

static struct {
    move *items; // By falling address.
    uint32_t count, capacity;
    uintptr_t top;
} moves;

static uintptr_t bottom(void) {
    return moves.count ? moves.items[moves.count - 1].address - RTK_HEAP_UNIT : moves.top;
}

uintptr_t rtk_heap_moves_place(uint32_t row, uintptr_t home, size_t room, size_t alignment) {
    uint64_t bits = rtk_heap_move >> 32;
    if (!moves.count)
        moves.top = RTK_HEAP + RTK_HEAP_FIRST_OFFSET - bits % FIRST_GAPS * RTK_HEAP_UNIT;
    size_t gap = bits % LATER_GAPS * RTK_HEAP_UNIT;
    if (bottom() < RTK_HEAP + LOWEST_OFFSET + room + gap + alignment) return home;
    uintptr_t address = (bottom() - gap - room) & -alignment;
    RTK_RESERVE(moves.items, moves.capacity, moves.count);
    moves.items[moves.count++] = (move){address, home, row};
    return address;
}

static const move *move_before(uintptr_t address) {
    uint32_t low = 0, high = moves.count;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (moves.items[middle].address <= address)
            high = middle;
        else
            low = middle + 1;
    }
    return low < moves.count ? &moves.items[low] : NULL;
}

bool rtk_heap_moves_find(uintptr_t address, uint32_t *row) {
    const move *it = move_before(address);
    if (it) *row = it->row;
    return it != NULL;
}

uintptr_t rtk_heap_moves_home(uintptr_t address) {
    const move *it = move_before(address);
    RTK_ASSERT(it && it->address == address);
    return it->home;
}

uintptr_t rtk_heap_moves_extent(size_t *size) {
    *size = moves.top - bottom();
    return bottom();
}
