// heap.c: the malloc family.
#include <errno.h>
#include <malloc.h>
#include <stdlib.h>

#include "subject/abi/shim.h"
#include "subject/model/allocators/observed.h"
#include "subject/model/heap.h"

enum { PAGE = 4096 };

size_t malloc_usable_size(void *memory) {
    return rtk_usable_size(memory);
}

void *malloc(size_t size) {
    return rtk_allocate(size, RTK_HEAP_UNIT, RTK_CALLER);
}

void *calloc(size_t count, size_t size) {
    return rtk_allocate_zeroed(count, size, RTK_CALLER);
}

void free(void *memory) {
    rtk_free(memory, RTK_CALLER);
}

// Weak, so that `reallocarray` calls the program's own, if it has one.
__attribute__((weak)) void *realloc(void *memory, size_t size) {
    return rtk_reallocate(memory, size, RTK_CALLER);
}

void *reallocarray(void *memory, size_t count, size_t size) {
    if (__builtin_mul_overflow(count, size, &size)) {
        errno = ENOMEM;
        return NULL;
    }
    if (!rtk_replaced.malloc) return rtk_reallocate(memory, size, RTK_CALLER);
    rtk_allocator_call_for(RTK_CALLER);
    memory = realloc(memory, size);
    rtk_allocator_caller(0);
    return memory;
}

static size_t power_of_two(size_t alignment) {
    size_t power = RTK_HEAP_UNIT;
    while (power < alignment && power <= SIZE_MAX / 2) power *= 2;
    return power;
}

void *memalign(size_t alignment, size_t size) {
    return rtk_allocate(size, power_of_two(alignment), RTK_CALLER);
}

void *aligned_alloc(size_t alignment, size_t size) {
    return rtk_allocate(size, power_of_two(alignment), RTK_CALLER);
}

void *valloc(size_t size) {
    return rtk_allocate(size, PAGE, RTK_CALLER);
}

int posix_memalign(void **out, size_t alignment, size_t size) {
    if (alignment < sizeof(void *) || (alignment & (alignment - 1))) return EINVAL;
    void *memory = rtk_allocate(size, alignment, RTK_CALLER);
    if (!memory) return ENOMEM;
    *out = memory;
    return 0;
}
