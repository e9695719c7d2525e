// memory.c: reserves the fixed regions, and hands out the harness's own memory in powers of two.
#include "subject/base/memory.h"

#include <string.h>
#include <sys/mman.h>

#include "subject/base/assert.h"
#include "subject/base/system.h"

static struct {
    size_t used;
    int64_t charged, limit;
    void (*end_run)(void);
    void *spare[40]; // By the logarithm of their size.
} own;

static void *map(uintptr_t address, size_t size, int protection, int flags) {
    long result = RTK_SYSCALL(SYS_mmap, address, size, protection,
                              flags | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (result < 0 || (address && (uintptr_t)result != address))
        rtk_die("can't reserve address space",
                "it needs `ulimit -v unlimited`, and vm.overcommit_memory other than 2");
    return (void *)result;
}

void rtk_memory_reserve(void) {
    int fixed = MAP_PRIVATE | MAP_FIXED_NOREPLACE;
    map(RTK_HEAP, RTK_HEAP_SIZE, PROT_READ | PROT_WRITE, fixed);
    map(RTK_STACKS, RTK_STACKS_SIZE, PROT_NONE, fixed);
    map(RTK_SHADOW, RTK_RESERVED_END - RTK_SHADOW, PROT_READ | PROT_WRITE, fixed);
    // A short run touches a page here and there, and would pay for clearing 2 MB each time.
    RTK_SYSCALL(SYS_madvise, RTK_HEAP, RTK_RESERVED_END - RTK_HEAP, MADV_NOHUGEPAGE);
    // A long run fills its tables densely, and looks them up at random.
    enum { SHORT_RUN = 8 << 20 };
    RTK_SYSCALL(SYS_madvise, RTK_OWN + SHORT_RUN, RTK_RESERVED_END - RTK_OWN - SHORT_RUN,
                MADV_HUGEPAGE);
}

void *rtk_memory_kept(size_t size) {
    enum { LINE = 64 };
    size_t *used = (size_t *)RTK_KEPT;
    char *memory = (char *)RTK_KEPT + LINE + *used;
    *used += (size + LINE - 1) / LINE * LINE;
    RTK_ASSERT(LINE + *used <= RTK_OWN - RTK_KEPT);
    return memory;
}

void rtk_memory_wipe(uintptr_t address, size_t size) {
    enum { LARGEST_CLEARED = 8 << 20, LARGEST_PAGE = 1 << 16 };
    if (size > LARGEST_CLEARED) {
        size_t head = -address % LARGEST_PAGE, whole = (size - head) / LARGEST_PAGE * LARGEST_PAGE;
        memset((void *)address, 0, head);
        RTK_SYSCALL(SYS_madvise, address + head, whole, MADV_DONTNEED);
        address += head + whole;
        size -= head + whole;
    }
    memset((void *)address, 0, size);
}

uintptr_t rtk_memory_own_end(void) {
    return RTK_OWN + own.used;
}

static int sharing = MAP_SHARED;

void *rtk_memory_shared(size_t size) {
    return map(0, size, PROT_READ | PROT_WRITE, sharing);
}

void rtk_memory_stop_sharing(void) {
    sharing = MAP_PRIVATE;
}

void *rtk_memory_for_children(size_t size) {
    return map(0, size, PROT_READ | PROT_WRITE, MAP_SHARED);
}

void rtk_memory_limit(uint64_t bytes, void (*end_run)(void)) {
    own.limit = (int64_t)bytes;
    own.end_run = end_run;
}

void rtk_memory_charge(int64_t bytes) {
    own.charged += bytes;
    if (own.charged <= own.limit) return;
    own.charged = 0; // Ending the run takes memory too, and must not meet the limit again.
    own.end_run();
}

static unsigned size_log(size_t size) {
    return size <= 16 ? 4 : 64 - (unsigned)__builtin_clzl(size - 1);
}

void *rtk_take(size_t size) {
    unsigned log = size_log(size);
    void **memory = own.spare[log];
    if (memory) {
        own.spare[log] = *memory;
        return memset(memory, 0, size > sizeof *memory ? size : sizeof *memory);
    }
    size = (size_t)1 << log;
    rtk_memory_charge((int64_t)size);
    size_t alignment = size < 64 ? size : 64;
    own.used = ((own.used + alignment - 1) & -alignment) + size;
    return (void *)(RTK_OWN + own.used - size);
}

void rtk_give(void *memory, size_t size) {
    if (!memory) return;
    void **list = &own.spare[size_log(size)];
    *(void **)memory = *list;
    *list = memory;
}

void *rtk_grow(void *items, uint32_t *capacity, size_t index, size_t item_size) {
    RTK_ASSERT(index >= *capacity);
    size_t old_size = *capacity * item_size;
    enum { FEWEST_BYTES = 64 };
    size_t wanted = (index + 1) * item_size;
    *capacity = (uint32_t)(((size_t)1 << size_log(wanted < FEWEST_BYTES ? FEWEST_BYTES : wanted)) /
                           item_size);
    void *grown = rtk_take(*capacity * item_size);
    if (old_size) memcpy(grown, items, old_size);
    rtk_give(items, old_size);
    return grown;
}
