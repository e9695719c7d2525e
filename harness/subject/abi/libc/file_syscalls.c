// file_syscalls.c: tells the model of each call, and passes it on as it is. To call the shim of the
// same name could loop, since a program's own `open` may be what called syscall().
#include "subject/abi/libc/file_syscalls.h"

#include <limits.h>
#include <unistd.h>

#include "subject/abi/libc/paths.h"
#include "subject/model/identity.h"

enum { OPENS = -1, RENAMES = -2, LINKS = -3 };

static const struct {
    long number;
    bool has_folder; // Before each path.
    int how;         // One of the above, or as for rtk_path_use.
} with_paths[] = {
#ifdef SYS_open
    {SYS_open, false, OPENS},
    {SYS_stat, false, RTK_PATH_READS},
    {SYS_lstat, false, RTK_PATH_READS | RTK_PATH_KEEPS_LINK},
    {SYS_access, false, 0},
    {SYS_readlink, false, RTK_PATH_KEEPS_LINK},
    {SYS_mkdir, false, RTK_PATH_MAKE},
    {SYS_unlink, false, RTK_PATH_UNLINK},
    {SYS_rmdir, false, RTK_PATH_UNLINK},
    {SYS_rename, false, RENAMES},
    {SYS_link, false, LINKS},
#endif
    {SYS_truncate, false, RTK_PATH_WRITES},
    {SYS_chdir, false, RTK_PATH_ENTERS},
    {SYS_openat, true, OPENS},
    {SYS_newfstatat, true, RTK_PATH_READS},
    {SYS_statx, true, RTK_PATH_READS},
    {SYS_faccessat, true, 0},
    {SYS_readlinkat, true, RTK_PATH_KEEPS_LINK},
    {SYS_mkdirat, true, RTK_PATH_MAKE},
    {SYS_unlinkat, true, RTK_PATH_UNLINK},
    {SYS_renameat, true, RENAMES},
    {SYS_renameat2, true, RENAMES},
    {SYS_linkat, true, LINKS},
};

static long pass_on(long number, const long *argument) {
    return RTK_REAL(syscall)(number, argument[0], argument[1], argument[2], argument[3],
                             argument[4], argument[5]);
}

static rtk_path_use path_at(const long *argument, bool has_folder) {
    return (rtk_path_use){has_folder ? (int)argument[0] : AT_FDCWD,
                          .path = (const char *)argument[has_folder]};
}

static long call_with_path(rtk_thread *self, long number, long *argument, bool has_folder, int how,
                           uintptr_t pc) {
    rtk_path_use first = path_at(argument, has_folder);
    const long *rest = argument + has_folder + 1;
    bool is_new_file = false;
    if (how == RENAMES || how == LINKS) {
        rtk_path_use second = path_at(rest, has_folder);
        (how == LINKS ? rtk_shared_paths_link : rtk_shared_paths_rename)(
            first.folder, first.path, second.folder, second.path, pc);
    } else {
        first.how = how == OPENS ? rtk_shared_paths_how_to_open((int)*rest) : (unsigned)how;
        is_new_file = rtk_shared_paths_use(first, pc);
    }
    char real[PATH_MAX];
    argument[has_folder] = (long)rtk_identity_real_path(first.path, real);
    long result = pass_on(number, argument);
    if (how == OPENS) rtk_shared_files_opened(self, (int)result, is_new_file);
    if (how == RTK_PATH_MAKE && result == 0) rtk_shared_paths_made_folder(first.folder, first.path);
    return result;
}

// -1 for a call that isn't on a file's descriptor.
static int use_of(long number, const long *argument) {
    switch (number) {
    case SYS_lseek: return (int)rtk_use_of_seek(argument[1], (int)argument[2]);
    case SYS_fstat: return RTK_READS_CONTENTS | RTK_ONLY_LOOKS;
    case SYS_getdents64: return RTK_USE_LIST;
    case SYS_pread64:
    case SYS_preadv: return RTK_READS_CONTENTS;
    case SYS_pwrite64:
    case SYS_pwritev:
    case SYS_ftruncate:
    case SYS_fallocate: return RTK_WRITES_CONTENTS;
    case SYS_fsync:
    case SYS_fdatasync: return 0;
    default: return -1;
    }
}

bool rtk_file_syscall(rtk_thread *self, long number, long *argument, long *result, uintptr_t pc) {
    for (size_t i = 0; i < sizeof with_paths / sizeof *with_paths; i++) {
        if (with_paths[i].number != number) continue;
        *result =
            call_with_path(self, number, argument, with_paths[i].has_folder, with_paths[i].how, pc);
        return true;
    }
    if (number == SYS_flock) {
        *result = rtk_shared_files_flock(self, (int)argument[0], (int)argument[1], pc);
        return true;
    }
    int use = use_of(number, argument);
    if (use < 0) return false;
    rtk_shared_files_use(self, (int)argument[0], (unsigned)use, pc);
    *result = pass_on(number, argument);
    return true;
}
