// heap.h: whether the malloc family is still retake's.
#ifndef RTK_ABI_LIBC_HEAP_H
#define RTK_ABI_LIBC_HEAP_H

#include <stdbool.h>

// False if the program has a malloc of its own.
bool rtk_heap_is_ours(void);

#endif
