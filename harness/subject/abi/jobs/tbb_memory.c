// tbb_memory.c: oneTBB's allocators and its pools of small objects. Under control all take their
// blocks from the heap, so that reuse is no race, and a use after free is found.
#include "subject/abi/jobs/tbb.h"
#include "subject/model/jobs/jobs.h"

static void *allocate(size_t size, size_t alignment, uintptr_t pc) {
    void *memory = rtk_jobs_allocate(size, alignment, pc);
    if (!memory) rtk_tbb_throw(RTK_TBB_BAD_ALLOC);
    return memory;
}

// The headers only check that an object has a pool, and hand it back.
static void *allocate_small(void **pool, size_t size, uintptr_t pc) {
    static uintptr_t the_pool;
    *pool = &the_pool;
    return allocate(size, RTK_TBB_CACHE_LINE, pc);
}

// A block goes back to where it came from, whether or not the caller is under control.
// NOLINTBEGIN(bugprone-macro-parentheses): the lists come with their parentheses.
#define RELEASE(rest, name, parameters, arguments)                                                \
    void tbb_##name parameters __asm__(RTK_TBB_SYMBOL(rest));                                     \
    void tbb_##name parameters {                                                                  \
        if (!rtk_run.request || !rtk_heap_owns((uintptr_t)memory))                                \
            return memory ? RTK_REAL_NAMED(tbb_##name, RTK_TBB_SYMBOL(rest)) arguments : (void)0; \
        if (rtk_self) rtk_jobs_free(memory, RTK_CALLER);                                          \
    }
// NOLINTEND(bugprone-macro-parentheses)

RTK_TBB("15allocate_memoryEm", void *, allocate_memory, (size_t size), (size),
        allocate(size, 1, pc))
RELEASE("17deallocate_memoryEPv", deallocate_memory, (void *memory), (memory))
RTK_TBB("22cache_aligned_allocateEm", void *, cache_aligned_allocate, (size_t size), (size),
        allocate(size, RTK_TBB_CACHE_LINE, pc))
RELEASE("24cache_aligned_deallocateEPv", cache_aligned_deallocate, (void *memory), (memory))

RTK_TBB("8allocateERPNS0_2d117small_object_poolEm", void *, allocate, (void **pool, size_t size),
        (pool, size), allocate_small(pool, size, pc))
RTK_TBB("8allocateERPNS0_2d117small_object_poolEmRKNS2_14execution_dataE", void *, allocate_in_task,
        (void **pool, size_t size, const void *execution), (pool, size, execution),
        allocate_small(pool, size, pc))
RELEASE("10deallocateERNS0_2d117small_object_poolEPvm", deallocate,
        (void *pool, void *memory, size_t size), (pool, memory, size))
RELEASE("10deallocateERNS0_2d117small_object_poolEPvmRKNS2_14execution_dataE", deallocate_in_task,
        (void *pool, void *memory, size_t size, const void *execution),
        (pool, memory, size, execution))

// The queue's monitors follow its own data.
RTK_TBB("26allocate_bounded_queue_repEm", void *, allocate_bounded_queue_rep, (size_t size), (size),
        allocate(size + RTK_TBB_CACHE_LINE, RTK_TBB_CACHE_LINE, pc))
RELEASE("28deallocate_bounded_queue_repEPhm", deallocate_bounded_queue_rep,
        (void *memory, size_t size), (memory, size))
