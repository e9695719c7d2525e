// memory.h: the subject's address space, and the memory that the harness uses for itself.
//
// Every region stands at a fixed address below 2^39, clear of where the kernel puts anything, so
// that ASLR moves nothing that the program can compare or hash.
#ifndef RTK_BASE_MEMORY_H
#define RTK_BASE_MEMORY_H

#include <stddef.h>
#include <stdint.h>

#define RTK_GB(n) ((uintptr_t)(n) << 30)

// Memory below RTK_SHADOW, which includes the executable, has its shadow at a fixed place; see
// detect/shadow.h.
#define RTK_RESERVED RTK_GB(4)
#define RTK_MAPPINGS RTK_GB(4) // The program's own.
#define RTK_MAPPINGS_SIZE RTK_GB(4)
#define RTK_HEAP RTK_GB(8)
#define RTK_HEAP_SIZE RTK_GB(24)
#define RTK_STACKS RTK_GB(32)
#define RTK_STACKS_SIZE RTK_GB(32)
#define RTK_STACK_SPAN ((uintptr_t)16 << 20) // Of each thread.
#define RTK_SHADOW RTK_GB(64)
#define RTK_SHADOW_SIZE RTK_GB(256)
#define RTK_UNIT_STATES RTK_GB(320)            // A byte for each unit of the heap.
#define RTK_HANDLES (RTK_KEPT - RTK_GB(1) / 4) // Stand for a device's objects. Always zero.
#define RTK_KEPT RTK_GB(322)                   // What rtk_memory_kept hands out.
#define RTK_OWN RTK_GB(324)                    // What rtk_take hands out.
#define RTK_RESERVED_END RTK_GB(360)
// For the program's mappings that don't fit in RTK_MAPPINGS, as far as this machine's addresses go.
#if defined(__x86_64__)
#define RTK_WIDE_MAPPINGS RTK_RESERVED_END
#else // Above the marks of marks.h.
#define RTK_WIDE_MAPPINGS RTK_GB(33 << 10)
#endif
#define RTK_WIDE_MAPPINGS_END RTK_GB(1 << 16)

enum { RTK_POINTER_BITS = 48 };

// Lock-free code keeps counters in a pointer's high bits.
static inline uintptr_t rtk_untagged(uintptr_t word) {
    return word & (((uintptr_t)1 << RTK_POINTER_BITS) - 1);
}

void rtk_memory_reserve(void);
// Zeroed memory that a search shares with each of its runs.
void *rtk_memory_shared(size_t size);
// From now on each fork has its own copy of what that hands out.
void rtk_memory_stop_sharing(void);
// Zeroed memory that is shared with forks even then.
void *rtk_memory_for_children(size_t size);

// Zeroed memory that no reset touches, and of which each fork has its own copy.
void *rtk_memory_kept(size_t size);
// Makes a part of a region zero again.
void rtk_memory_wipe(uintptr_t address, size_t size);
// The end of what rtk_take has handed out.
uintptr_t rtk_memory_own_end(void);

// `end_run` is called once more than `bytes` are charged, and doesn't return.
void rtk_memory_limit(uint64_t bytes, void (*end_run)(void));
// Counts toward that limit.
void rtk_memory_charge(int64_t bytes);

// Zeroed memory that lasts for the run, or until it is given back with the same size.
void *rtk_take(size_t size) __attribute__((returns_nonnull));
void rtk_give(void *memory, size_t size);

// Makes room in an array from rtk_take for the item at `index`. New items are zero.
#define RTK_RESERVE(items, capacity, index) \
    ((void)((index) < (capacity) ||         \
            ((items) = rtk_grow(items, &(capacity), index, sizeof *(items)))))
void *rtk_grow(void *items, uint32_t *capacity, size_t index, size_t item_size)
    __attribute__((returns_nonnull));

#endif
