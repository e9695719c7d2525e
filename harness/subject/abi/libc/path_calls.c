// path_calls.c: libc's other calls that take a path, which a play need only translate.
#undef _FILE_OFFSET_BITS // Both forms of each are defined here.
#include <fcntl.h>
#include <ftw.h>
#include <sys/inotify.h>
#include <sys/stat.h>
#include <sys/statfs.h>
#include <sys/statvfs.h>
#include <sys/time.h>
#include <unistd.h>
#include <utime.h>

#include "subject/abi/libc/descriptors.h"
#include "subject/abi/libc/paths.h"
#include "subject/model/descriptors/create.h"
#include "subject/play/files.h"
#include "subject/play/pads/pads.h"

// NOLINTBEGIN(bugprone-macro-parentheses): `parameters` and `arguments` bring their own.
#define TAKES_PATH(name, folder, how, parameters, arguments) \
    int name parameters {                                    \
        RTK_USES_PATH(folder, path, how);                    \
        path = RTK_REAL_PATH(path);                          \
        return RTK_REAL(name) arguments;                     \
    }

#define WALKS(bits)                                                                           \
    TAKES_PATH(statfs##bits, AT_FDCWD, 0, (const char *path, struct statfs##bits *out),       \
               (path, out))                                                                   \
    TAKES_PATH(statvfs##bits, AT_FDCWD, 0, (const char *path, struct statvfs##bits *out),     \
               (path, out))                                                                   \
    TAKES_PATH(ftw##bits, AT_FDCWD, RTK_PATH_DESCENDS,                                        \
               (const char *path, __ftw##bits##_func_t visit, int most), (path, visit, most)) \
    TAKES_PATH(nftw##bits, AT_FDCWD, RTK_PATH_DESCENDS,                                       \
               (const char *path, __nftw##bits##_func_t visit, int most, int how),            \
               (path, visit, most, how))
// NOLINTEND(bugprone-macro-parentheses)

WALKS()
WALKS(64)

TAKES_PATH(chmod, AT_FDCWD, RTK_PATH_PERMITS, (const char *path, mode_t mode), (path, mode))
TAKES_PATH(fchmodat, folder, RTK_PATH_PERMITS, (int folder, const char *path, mode_t mode, int how),
           (folder, path, mode, how))
TAKES_PATH(chown, AT_FDCWD, RTK_PATH_PERMITS, (const char *path, uid_t user, gid_t group),
           (path, user, group))
TAKES_PATH(utime, AT_FDCWD, RTK_PATH_WRITES, (const char *path, const struct utimbuf *times),
           (path, times))
TAKES_PATH(utimes, AT_FDCWD, RTK_PATH_WRITES, (const char *path, const struct timeval times[2]),
           (path, times))
TAKES_PATH(utimensat, folder, RTK_PATH_WRITES,
           (int folder, const char *path, const struct timespec times[2], int how),
           (folder, path, times, how))
TAKES_PATH(mkfifo, AT_FDCWD, RTK_PATH_MAKE, (const char *path, mode_t mode), (path, mode))
TAKES_PATH(symlink, AT_FDCWD, RTK_PATH_MAKE, (const char *target, const char *path),
           (RTK_REAL_PATH(target), path))
TAKES_PATH(symlinkat, folder, RTK_PATH_MAKE, (const char *target, int folder, const char *path),
           (RTK_REAL_PATH(target), folder, path))

int inotify_add_watch(int queue, const char *path, uint32_t mask) {
    RTK_USES_PATH(AT_FDCWD, path, 0);
    if (rtk_pads_are_watched(queue, path))
        return (int)rtk_returned(rtk_pads_watch(queue, path, mask));
    if (rtk_self) rtk_inotify_note_watch(queue);
    return RTK_REAL(inotify_add_watch)(queue, RTK_REAL_PATH(path), mask);
}

int linkat(int from_folder, const char *from, int to_folder, const char *to, int how) {
    rtk_shared_paths_link(from_folder, from, to_folder, to, RTK_CALLER);
    return RTK_REAL(linkat)(from_folder, RTK_REAL_PATH(from), to_folder, RTK_REAL_PATH(to), how);
}

int link(const char *from, const char *to) {
    rtk_shared_paths_link(AT_FDCWD, from, AT_FDCWD, to, RTK_CALLER);
    return RTK_REAL(link)(RTK_REAL_PATH(from), RTK_REAL_PATH(to));
}
