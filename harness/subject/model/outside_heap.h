// outside_heap.h: the heap for calls that are made outside control.
//
// That is libc's, unless the program brings another malloc. Such a malloc can't serve: its state
// is part of the run, and a parked thread may hold its lock. And libc's own functions then lead to
// retake's heap, for a malloc that wraps them. So a small heap of retake's takes over.
#ifndef RTK_MODEL_OUTSIDE_HEAP_H
#define RTK_MODEL_OUTSIDE_HEAP_H

#include <stdbool.h>
#include <stddef.h>

// Before any library's constructor.
void rtk_outside_take_over(void);
// Whether the small heap has taken over, and the block is from there.
bool rtk_outside_owns(const void *memory);

// False if the address is surely no block of either heap's.
bool rtk_outside_may_own(const void *memory);

void *rtk_outside_allocate(size_t size, size_t alignment);
void *rtk_outside_allocate_zeroed(size_t count, size_t size);
void *rtk_outside_reallocate(void *memory, size_t size);
void rtk_outside_free(void *memory);
size_t rtk_outside_size(void *memory);

#endif
