// heap.c: the malloc family. A block goes back to the heap that it came from, whoever frees it.
#include "subject/abi/libc/heap.h"

#include <errno.h>
#include <malloc.h>
#include <stdlib.h>
#include <string.h>

#include "subject/abi/shim.h"
#include "subject/detect/lifetimes.h"
#include "subject/run/objects.h"

void *__libc_malloc(size_t size);
void *__libc_calloc(size_t count, size_t size);
void *__libc_memalign(size_t alignment, size_t size);
void *__libc_realloc(void *memory, size_t size);
void __libc_free(void *memory);

enum { LARGEST_PATTERNED = 1 << 20, PAGE = 4096 };

static void *refuse(void) {
    errno = ENOMEM;
    return NULL;
}

static void *take(rtk_thread *self, size_t size, size_t alignment, int fill, uintptr_t pc) {
    if (size >= RTK_IMPOSSIBLE_SIZE || alignment > RTK_GB(1)) return refuse();
    rtk_block *block = rtk_heap_allocate(size, alignment);
    block->made_at = rtk_moment_of(self, pc);
    block->by_program = !rtk_run.scripted && rtk_is_instrumented(self, pc);
    if (block->reused) rtk_object_forget_block(block->address, size);
    // A large fresh block is all zeros, which is as repeatable and touches no page.
    if (block->reused || (fill && size <= LARGEST_PATTERNED))
        memset((void *)block->address, size <= LARGEST_PATTERNED ? fill : 0, size);
    return (void *)block->address;
}

void *rtk_allocate(size_t size, size_t alignment, uintptr_t pc) {
    if (rtk_self) return take(rtk_self, size, alignment, RTK_HEAP_PATTERN, pc);
    // In a child, the executable's own use of the heap is work that nothing checks.
    if (rtk_run.parent_process && pc < RTK_RESERVED) rtk_run.outsider_ran = true;
    return alignment <= RTK_HEAP_UNIT ? __libc_malloc(size) : __libc_memalign(alignment, size);
}

// libc frees under its own locks, where a switch would hang, and orders its frees in ways of its
// own.
static rtk_block *block_to_free(rtk_thread *self, void *memory, uintptr_t pc) {
    static bool asked_about_reuse;
    if (self->call_depth > self->call_floor && rtk_is_instrumented(self, pc)) {
        rtk_step_access(self, (uintptr_t)memory, pc);
        if (!rtk_run.scripted && !asked_about_reuse) {
            asked_about_reuse = true;
            if (rtk_chance(self, RTK_RARE_REUSE_AT_ONCE)) rtk_heap_reuse_at_once();
        }
    }
    return rtk_lifetimes_block_to_free(self, (uintptr_t)memory, pc);
}

static void give(rtk_thread *self, rtk_block *block, uintptr_t pc) {
    rtk_run.changes += !rtk_run.scripted;
    rtk_access_free(self, block, !self->ignores && rtk_is_instrumented(self, pc), pc);
    rtk_lifetimes_block_freed(self, block, pc);
    // A program runs on after a use that is passed over, and then needs the bytes that were there.
    if (!rtk_run.scripted && !(rtk_run.request->ignored & RTK_VERDICT_BIT(RTK_USE_AFTER_FREE)))
        rtk_heap_poison(block, rtk_run.request->muted.size != 0);
    rtk_heap_release(block);
}

void rtk_free(void *memory, uintptr_t pc) {
    if (!rtk_heap_owns((uintptr_t)memory) || !rtk_run.request) {
        __libc_free(memory);
        return;
    }
    // Outside control nothing of the run may change, so the block stays.
    rtk_block *block = rtk_self ? block_to_free(rtk_self, memory, pc) : NULL;
    if (block) give(rtk_self, block, pc);
}

size_t malloc_usable_size(void *memory) {
    if (!rtk_heap_owns((uintptr_t)memory) || !rtk_run.request)
        return RTK_REAL(malloc_usable_size)(memory);
    const rtk_block *block = rtk_heap_block_before((uintptr_t)memory);
    return block ? block->size : 0;
}

// It always moves the block, so that a pointer kept across it is always seen.
static void *move(void *memory, size_t size, uintptr_t pc) {
    if (!memory) return rtk_allocate(size, RTK_HEAP_UNIT, pc);
    if (!rtk_heap_owns((uintptr_t)memory) || !rtk_run.request) return __libc_realloc(memory, size);
    rtk_thread *self = rtk_self;
    if (self && !block_to_free(self, memory, pc)) return refuse();

    void *moved = size ? rtk_allocate(size, RTK_HEAP_UNIT, pc) : NULL;
    if (size && !moved) return NULL;
    rtk_block *old = rtk_heap_block_before((uintptr_t)memory);
    if (moved) memcpy(moved, memory, size < old->size ? size : old->size);
    if (self) give(self, old, pc);
    return moved;
}

void *malloc(size_t size) {
    return rtk_allocate(size, RTK_HEAP_UNIT, RTK_CALLER);
}

bool rtk_heap_is_ours(void) {
    return rtk_is_own_code((uintptr_t)malloc);
}

void *calloc(size_t count, size_t size) {
    if (!rtk_self) return __libc_calloc(count, size);
    if (__builtin_mul_overflow(count, size, &size)) return refuse();
    return take(rtk_self, size, RTK_HEAP_UNIT, 0, RTK_CALLER);
}

void free(void *memory) {
    rtk_free(memory, RTK_CALLER);
}

void *realloc(void *memory, size_t size) {
    return move(memory, size, RTK_CALLER);
}

void *reallocarray(void *memory, size_t count, size_t size) {
    return __builtin_mul_overflow(count, size, &size) ? refuse() : move(memory, size, RTK_CALLER);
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
