// mappings.c: mmap, and the calls that change or remove a mapping.
#undef _FILE_OFFSET_BITS // Both forms of mmap are defined here.
#include "subject/abi/libc/mappings.h"

#include <stdarg.h>
#include <sys/mman.h>

#include "subject/abi/shim.h"
#include "subject/model/mappings.h"
#include "subject/play/file_reads.h"

static void *map(rtk_thread *self, void *address, rtk_map_request request, uintptr_t pc) {
    if (!(request.flags & MAP_ANONYMOUS)) rtk_file_reads_note(request.file);
    return rtk_mappings_map(self, address, request, pc);
}

void *mmap(void *address, size_t size, int protection, int flags, int file, off_t offset) {
    RTK_CONTROLLED(mmap, address, size, protection, flags, file, offset);
    return map(self, address, (rtk_map_request){size, protection, flags, file, offset}, pc);
}

void *mmap64(void *address, size_t size, int protection, int flags, int file, off64_t offset)
    __attribute__((alias("mmap")));

int munmap(void *address, size_t size) {
    RTK_CONTROLLED(munmap, address, size);
    return rtk_mappings_unmap(self, address, size, pc);
}

void *mremap(void *address, size_t size, size_t new_size, int flags, ...) {
    va_list rest;
    va_start(rest, flags);
    void *new_address = flags & MREMAP_FIXED ? va_arg(rest, void *) : NULL;
    va_end(rest);
    RTK_CONTROLLED(mremap, address, size, new_size, flags, new_address);
    return rtk_mappings_remap(self, address, size, new_size, flags, new_address, pc);
}

int madvise(void *address, size_t size, int advice) {
    RTK_CONTROLLED(madvise, address, size, advice);
    return rtk_mappings_advise(self, address, size, advice, pc);
}

int mprotect(void *address, size_t size, int protection) {
    RTK_CONTROLLED(mprotect, address, size, protection);
    return rtk_mappings_protect(self, address, size, protection, pc);
}

bool rtk_mapping_syscall(rtk_thread *self, long number, const long *argument, long *result,
                         uintptr_t pc) {
    void *address = (void *)argument[0];
    size_t size = (size_t)argument[1];
    int third = (int)argument[2], fourth = (int)argument[3];
    rtk_map_request request = {size, third, fourth, (int)argument[4], argument[5]};
    switch (number) {
    case SYS_mmap: *result = (long)map(self, address, request, pc); break;
    case SYS_munmap: *result = rtk_mappings_unmap(self, address, size, pc); break;
    case SYS_madvise: *result = rtk_mappings_advise(self, address, size, third, pc); break;
    case SYS_mprotect: *result = rtk_mappings_protect(self, address, size, third, pc); break;
    case SYS_mremap:
        *result = (long)rtk_mappings_remap(self, address, size, (size_t)argument[2], fourth,
                                           (void *)argument[4], pc);
        break;
    default: return false;
    }
    return true;
}
