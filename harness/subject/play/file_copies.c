// file_copies.c: each copy is a memfd, and its path a link under /proc.
#include "subject/play/file_copies.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include "subject/base/format.h"
#include "subject/base/system.h"
#include "subject/run/run.h"

rtk_contents rtk_contents_map(int folder, const char *path) {
    struct stat status = {0};
    RTK_SYSCALL(SYS_newfstatat, folder, path, &status);
    if (!S_ISREG(status.st_mode)) return (rtk_contents){0};
    if (status.st_size == 0) return (rtk_contents){"", 0};
    long descriptor = RTK_SYSCALL(SYS_openat, folder, path, O_RDONLY | O_CLOEXEC);
    long address = RTK_SYSCALL(SYS_mmap, 0, status.st_size, PROT_READ, MAP_PRIVATE, descriptor, 0);
    RTK_SYSCALL(SYS_close, descriptor);
    if (address < 0) return (rtk_contents){0};
    return (rtk_contents){(const char *)address, (size_t)status.st_size};
}

void rtk_contents_unmap(rtk_contents it) {
    if (it.size) RTK_SYSCALL(SYS_munmap, it.bytes, it.size);
}

int rtk_descriptor_move_aside(int descriptor) {
    enum { USUAL_LIMIT = 1024 };
    struct rlimit limit = {0};
    RTK_SYSCALL(SYS_prlimit64, 0, RLIMIT_NOFILE, 0, &limit);
    limit.rlim_cur = limit.rlim_max;
    if (limit.rlim_max) RTK_SYSCALL(SYS_prlimit64, 0, RLIMIT_NOFILE, &limit, 0);
    long moved = RTK_SYSCALL(SYS_fcntl, descriptor, F_DUPFD_CLOEXEC, USUAL_LIMIT);
    if (moved < 0) return descriptor;
    RTK_SYSCALL(SYS_close, descriptor);
    return (int)moved;
}

int rtk_copy_of(rtk_contents it) {
    if (!it.bytes) return RTK_NO_FILE;
    long descriptor = RTK_SYSCALL(SYS_memfd_create, "retake-file", MFD_CLOEXEC);
    if (descriptor < 0 || RTK_SYSCALL(SYS_write, descriptor, it.bytes, it.size) != (long)it.size)
        rtk_run_give_up("the system refused memory or a descriptor for a copy of one of the "
                        "game's files");
    return rtk_descriptor_move_aside((int)descriptor);
}

int rtk_copy_of_path(int folder, const char *path) {
    rtk_contents now = rtk_contents_map(folder, path);
    int copy = rtk_copy_of(now);
    rtk_contents_unmap(now);
    return copy;
}

void rtk_copy_replace(int *place, int copy) {
    if (*place > 0) RTK_SYSCALL(SYS_close, *place);
    *place = copy;
}

const char *rtk_copy_path(int copy, char out[RTK_STAND_IN_SIZE]) {
    rtk_format(out, RTK_STAND_IN_SIZE, "/proc/self/fd/%d", copy);
    return out;
}
