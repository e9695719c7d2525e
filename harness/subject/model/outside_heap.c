// outside_heap.c: libc's functions, or else lists of blocks whose sizes are powers of two. Threads
// outside control really run at once, so the lists have a lock.
#include "subject/model/outside_heap.h"

#include <errno.h>
#include <malloc.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/mman.h>

#include "subject/base/control.h"
#include "subject/base/memory.h"
#include "subject/base/system.h"
#include "subject/run/modules.h"

void *__libc_malloc(size_t size);
void *__libc_calloc(size_t count, size_t size);
void *__libc_memalign(size_t alignment, size_t size);
void *__libc_realloc(void *memory, size_t size);
void __libc_free(void *memory);
extern void *__libc_stack_end;

#define RESERVED RTK_GB(16)
enum { GROWTH = 1 << 18, SIZES = 36 };

// Just before each block. `start` is the chunk that the block lies in, of 2^size_log bytes.
typedef struct header {
    char *start;
    size_t size_log;
} header;

RTK_APART static struct {
    char *base;
    size_t used, writable;
    atomic_flag lock;
    void *spares[SIZES];
} heap;

void rtk_outside_take_over(void) {
    if (heap.base) return;
    long base = RTK_SYSCALL(SYS_mmap, 0, RESERVED, PROT_NONE,
                            MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (base < 0) rtk_die("can't reserve address space", "it needs `ulimit -v unlimited`");
    heap.base = (char *)base;
}

bool rtk_outside_owns(const void *memory) {
    return heap.base && (uintptr_t)memory - (uintptr_t)heap.base < RESERVED;
}

bool rtk_outside_may_own(const void *memory) {
    enum { LOWEST_MAPPED = 1 << 16, ROOM_FOR_ARGUMENTS = 8 << 20 };
    if (heap.base) return rtk_outside_owns(memory);
    uintptr_t address = (uintptr_t)memory;
    return address >= LOWEST_MAPPED && address % sizeof(header) == 0 &&
           (address < RTK_RESERVED || address >= RTK_RESERVED_END) &&
           address - (uintptr_t)__libc_stack_end > ROOM_FOR_ARGUMENTS && !rtk_is_in_module(address);
}

static void lock(void) {
    while (atomic_flag_test_and_set(&heap.lock)) RTK_SYSCALL(SYS_sched_yield);
}

static char *take_chunk(size_t size_log) {
    char *chunk = heap.spares[size_log];
    if (chunk) {
        heap.spares[size_log] = *(void **)chunk;
        return chunk;
    }
    size_t end = heap.used + ((size_t)1 << size_log), wanted = (end + GROWTH - 1) / GROWTH * GROWTH;
    if (end > RESERVED ||
        (wanted > heap.writable && RTK_SYSCALL(SYS_mprotect, heap.base + heap.writable,
                                               wanted - heap.writable, PROT_READ | PROT_WRITE)))
        return NULL;
    chunk = heap.base + heap.used;
    heap.used = end;
    heap.writable = wanted;
    return chunk;
}

void *rtk_outside_allocate(size_t size, size_t alignment) {
    if (alignment < sizeof(header)) alignment = sizeof(header);
    if (!heap.base)
        return alignment == sizeof(header) ? __libc_malloc(size) : __libc_memalign(alignment, size);
    char *chunk = NULL;
    size_t size_log = 64 - (size_t)__builtin_clzl((size + alignment) | 1);
    if (size < RESERVED && alignment < RESERVED && size_log < SIZES) {
        lock();
        chunk = take_chunk(size_log);
        atomic_flag_clear(&heap.lock);
    }
    if (!chunk) {
        errno = ENOMEM;
        return NULL;
    }
    header *block = (header *)(((uintptr_t)chunk + alignment) & -alignment);
    block[-1] = (header){chunk, size_log};
    return block;
}

void *rtk_outside_allocate_zeroed(size_t count, size_t size) {
    if (!heap.base) return __libc_calloc(count, size);
    if (__builtin_mul_overflow(count, size, &size)) size = SIZE_MAX;
    void *memory = rtk_outside_allocate(size, 1);
    return memory ? memset(memory, 0, size) : NULL;
}

size_t rtk_outside_size(void *memory) {
    if (!heap.base) return RTK_REAL(malloc_usable_size)(memory);
    if (!rtk_outside_owns(memory)) return 0;
    const header *it = (const header *)memory - 1;
    return (size_t)(it->start + ((size_t)1 << it->size_log) - (char *)memory);
}

void rtk_outside_free(void *memory) {
    if (!heap.base) return __libc_free(memory);
    if (!rtk_outside_owns(memory)) return; // It is from before the take-over.
    header it = ((const header *)memory)[-1];
    lock();
    *(void **)it.start = heap.spares[it.size_log];
    heap.spares[it.size_log] = it.start;
    atomic_flag_clear(&heap.lock);
}

void *rtk_outside_reallocate(void *memory, size_t size) {
    if (!heap.base) return __libc_realloc(memory, size);
    size_t old_size = rtk_outside_size(memory);
    if (size && size <= old_size) return memory;
    void *moved = size ? rtk_outside_allocate(size, 1) : NULL;
    if (size && !moved) return NULL;
    if (moved) memcpy(moved, memory, old_size);
    rtk_outside_free(memory);
    return moved;
}
