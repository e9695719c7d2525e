// mappings.c: hands out a reserved range of addresses from its bottom up.
#include "subject/model/mappings.h"

#include <sys/mman.h>

#include "subject/base/memory.h"
#include "subject/detect/shadow.h"
#include "subject/run/callers.h"
#include "subject/sched/scheduler.h"

// The largest size of a page. At least this much stays unmapped after each mapping, as a guard.
enum { SPACING = 1 << 16 };

void *rtk_mappings_place(size_t size, int *flags) {
    static uintptr_t used;
    size_t room = (size / SPACING + 2) * SPACING;
    bool is_plain =
        !(*flags & ~(MAP_TYPE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_POPULATE | MAP_STACK));
    if (!is_plain || !size || size >= RTK_MAPPINGS_SIZE / 2 || room > RTK_MAPPINGS_SIZE - used)
        return NULL;
    void *address = (void *)(RTK_MAPPINGS + used);
    *flags |= MAP_FIXED;
    used += room;
    return address;
}

static bool is_placed(uintptr_t address) {
    return address - RTK_MAPPINGS < RTK_MAPPINGS_SIZE;
}

int rtk_mappings_unmap(rtk_thread *self, void *address, size_t size, uintptr_t pc) {
    if (rtk_is_instrumented(self, pc)) rtk_step_call(self, pc);
    if (size < RTK_GB(4)) rtk_shadow_clear((uintptr_t)address, size);
    if (!is_placed((uintptr_t)address)) return RTK_REAL(munmap)(address, size);
    // The range stays reserved, so that a late access still faults.
    int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED;
    return RTK_REAL(mmap)(address, size, PROT_NONE, flags, -1, 0) == MAP_FAILED ? -1 : 0;
}
