// mappings.c: the program's own mappings get addresses that ASLR doesn't move, each used once.
#include <sys/mman.h>

#include "subject/abi/shim.h"
#include "subject/play/file_reads.h"

enum { SPACING = 1 << 16 }; // The largest page, and so a guard too.

static bool is_placed(uintptr_t address) {
    return address - RTK_MAPPINGS < RTK_MAPPINGS_SIZE;
}

void *mmap(void *address, size_t size, int protection, int flags, int file, off_t offset) {
    static uintptr_t used;
    size_t room = (size / SPACING + 2) * SPACING;
    bool anywhere =
        !address &&
        !(flags & ~(MAP_TYPE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_POPULATE | MAP_STACK));
    if (rtk_self && anywhere && size && size < RTK_MAPPINGS_SIZE / 2 &&
        room <= RTK_MAPPINGS_SIZE - used) {
        address = (void *)(RTK_MAPPINGS + used);
        flags |= MAP_FIXED;
        used += room;
    }
    if (rtk_self && !(flags & MAP_ANONYMOUS)) rtk_file_reads_note(file);
    return RTK_REAL(mmap)(address, size, protection, flags, file, offset);
}

void *mmap64(void *address, size_t size, int protection, int flags, int file, off_t offset) {
    return mmap(address, size, protection, flags, file, offset);
}

int munmap(void *address, size_t size) {
    if (rtk_self && rtk_is_instrumented(rtk_self, RTK_CALLER)) rtk_step_call(rtk_self, RTK_CALLER);
    if (rtk_self && size < RTK_GB(4)) rtk_shadow_clear((uintptr_t)address, size);
    if (!rtk_self || !is_placed((uintptr_t)address)) return RTK_REAL(munmap)(address, size);
    // The range stays reserved, so that a late access still faults.
    int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED;
    return RTK_REAL(mmap)(address, size, PROT_NONE, flags, -1, 0) == MAP_FAILED ? -1 : 0;
}
