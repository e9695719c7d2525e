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
// Those are malloc's family. These are for any, and the two forms are compared.
void *rtk_allocate_as(const rtk_heap_form *form, size_t size, size_t alignment, uintptr_t pc);
void rtk_free_as(const rtk_heap_form *form, void *memory, uintptr_t pc);
// What can be relied on of a call's form. The program's allocator may build one function on
// another, and so may a library that has operators of its own.
rtk_heap_form rtk_heap_form_to_judge(const rtk_thread *self, rtk_heap_form form, bool by_program);

// Set before any library's constructor.
typedef struct rtk_replacements {
    bool malloc;               // retake's shim is not the one that runs.
    bool operators;            // The same, for malloc or any form of operator new or delete.
    bool new_may_be_malloc;    // Some module has a global operator of its own.
    bool operators_are_merged; // Two of them have one address, so their calls look alike.
} rtk_replacements;

extern rtk_replacements rtk_replaced;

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
