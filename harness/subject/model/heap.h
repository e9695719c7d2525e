// heap.h: what it means to allocate and to free. Under control a block comes from retake's heap,
// and outside it from outside_heap.h. A block goes back to the heap that it came from, whoever
// frees it.
#ifndef RTK_MODEL_HEAP_H
#define RTK_MODEL_HEAP_H

#include "subject/run/heap.h"

// These work inside and outside control, and fail as libc's do. `pc` is the caller's address,
// or 0 for a block that retake makes on the program's behalf. `alignment` is a power of two.
void *rtk_allocate(size_t size, size_t alignment, uintptr_t pc);
void *rtk_allocate_zeroed(size_t count, size_t size, uintptr_t pc);
// Under control the block always moves, so that every use of the old pointer is found.
void *rtk_reallocate(void *memory, size_t size, uintptr_t pc);
void *rtk_reallocate_aligned(void *memory, size_t size, size_t alignment, uintptr_t pc);
void rtk_free(void *memory, uintptr_t pc);
size_t rtk_usable_size(void *memory);

typedef struct rtk_heap_totals {
    size_t live, freed;
} rtk_heap_totals;

// Under control only.
rtk_heap_totals rtk_heap_count_bytes(void);

// An allocator of the program's own hands out a slot, takes one back, or gives up its whole pool.
void rtk_heap_pool_alloc(rtk_thread *self, const void *memory, size_t size, uintptr_t pc);
void rtk_heap_pool_free(rtk_thread *self, const void *memory, size_t size, uintptr_t pc);
void rtk_heap_pool_forget(const void *memory, size_t size);

#endif
