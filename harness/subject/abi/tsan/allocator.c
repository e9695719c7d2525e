// allocator.c: answers <sanitizer/allocator_interface.h> from retake's heap. Outside control the
// heap is libc's, which can tell less.
#include <malloc.h>

#include "subject/abi/shim.h"
#include "subject/model/heap.h"
#include "subject/run/heap.h"

// The live block that holds the address. NULL if there is none.
static const rtk_heap_block *block_around(const volatile void *address) {
    const rtk_heap_block *block = rtk_self ? rtk_heap_block_pointed_at((uintptr_t)address) : NULL;
    if (!block) return NULL;
    uintptr_t offset = (uintptr_t)address - block->address;
    return offset < block->size || offset == 0 ? block : NULL;
}

const void *__sanitizer_get_allocated_begin(const void *address) {
    const rtk_heap_block *block = block_around(address);
    return block ? (const void *)block->address : NULL;
}

int __sanitizer_get_ownership(const volatile void *address) {
    const rtk_heap_block *block = block_around(address);
    return block && block->address == (uintptr_t)address;
}

size_t __sanitizer_get_allocated_size(const volatile void *memory) {
    if (!rtk_self || !rtk_heap_owns((uintptr_t)memory)) return malloc_usable_size((void *)memory);
    return __sanitizer_get_ownership(memory) ? block_around(memory)->size : 0;
}

size_t __sanitizer_get_allocated_size_fast(const volatile void *memory) {
    return __sanitizer_get_allocated_size(memory);
}

size_t __sanitizer_get_estimated_allocated_size(size_t size) {
    return size;
}

static rtk_heap_totals count_bytes(void) {
    if (rtk_self) return rtk_heap_count_bytes();
    struct mallinfo2 libc = mallinfo2();
    return (rtk_heap_totals){libc.uordblks + libc.hblkhd, libc.fordblks};
}

size_t __sanitizer_get_current_allocated_bytes(void) {
    return count_bytes().live;
}

size_t __sanitizer_get_free_bytes(void) {
    return count_bytes().freed;
}

size_t __sanitizer_get_heap_size(void) {
    rtk_heap_totals bytes = count_bytes();
    return bytes.live + bytes.freed;
}

size_t __sanitizer_get_unmapped_bytes(void) {
    return 0;
}

// The heap calls no hooks, and 0 is how this function says that it has installed none.
int __sanitizer_install_malloc_and_free_hooks(void (*on_malloc)(const volatile void *, size_t),
                                              void (*on_free)(const volatile void *)) {
    (void)on_malloc, (void)on_free;
    return 0;
}
