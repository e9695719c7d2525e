// heap_moves.h: gives chosen heap blocks other addresses, and leaves all the rest where they were.
//
// A moved block keeps its row in the heap's table, and its usual place, its home, stays empty. It
// lies below the usual heap, and below every block that was moved before it. So it swaps its order
// with all the older blocks, and a search can bisect for the move that matters.
#ifndef RTK_RUN_HEAP_MOVES_H
#define RTK_RUN_HEAP_MOVES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// The usual heap starts this far in, so that no pair of small 32-bit integers looks like a pointer
// into it.
enum { RTK_HEAP_FIRST_OFFSET = 0x3b600000 };

// While this isn't 0, new blocks move. Its bits choose the gap that a block leaves.
extern uint64_t rtk_heap_move;

// The address for the block in this row, which needs `room` bytes. It is `home` once the space for
// moved blocks is full.
uintptr_t rtk_heap_moves_place(uint32_t row, uintptr_t home, size_t room, size_t alignment);
// The row of the last moved block that starts at or before the address. False if there is none.
bool rtk_heap_moves_find(uintptr_t address, uint32_t *row);
// For a moved block's address.
uintptr_t rtk_heap_moves_home(uintptr_t address);
// The bytes that moved blocks have used.
uintptr_t rtk_heap_moves_extent(size_t *size);

#endif
