// mappings.c: mmap and munmap.
#include <sys/mman.h>

#include "subject/abi/shim.h"
#include "subject/model/mappings.h"
#include "subject/play/file_reads.h"

void *mmap(void *address, size_t size, int protection, int flags, int file, off_t offset) {
    if (rtk_self && !address) address = rtk_mappings_place(size, &flags);
    if (rtk_self && !(flags & MAP_ANONYMOUS)) rtk_file_reads_note(file);
    return RTK_REAL(mmap)(address, size, protection, flags, file, offset);
}

void *mmap64(void *address, size_t size, int protection, int flags, int file, off_t offset) {
    return mmap(address, size, protection, flags, file, offset);
}

int munmap(void *address, size_t size) {
    RTK_CONTROLLED(munmap, address, size);
    return rtk_mappings_unmap(self, address, size, pc);
}
