// heap.h: malloc and free for a given caller.
#ifndef RTK_ABI_LIBC_HEAP_H
#define RTK_ABI_LIBC_HEAP_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// `alignment` is a power of two.
void *rtk_allocate(size_t size, size_t alignment, uintptr_t pc);
void rtk_free(void *memory, uintptr_t pc);
// False if the program has a malloc of its own.
bool rtk_heap_is_ours(void);

#endif
