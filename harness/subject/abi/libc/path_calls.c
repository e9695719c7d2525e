// path_calls.c: libc's calls that need only have their paths translated for the kernel.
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

#include "subject/play/files.h"

// NOLINTBEGIN(bugprone-macro-parentheses): `parameters` and `arguments` bring their own.
#define TRANSLATES(name, parameters, arguments) \
    int name parameters {                       \
        path = RTK_REAL_PATH(path);             \
        return RTK_REAL(name) arguments;        \
    }

#define WALKS(bits)                                                                            \
    TRANSLATES(statfs##bits, (const char *path, struct statfs##bits *out), (path, out))        \
    TRANSLATES(statvfs##bits, (const char *path, struct statvfs##bits *out), (path, out))      \
    TRANSLATES(ftw##bits, (const char *path, __ftw##bits##_func_t visit, int most),            \
               (path, visit, most))                                                            \
    TRANSLATES(nftw##bits, (const char *path, __nftw##bits##_func_t visit, int most, int how), \
               (path, visit, most, how))
// NOLINTEND(bugprone-macro-parentheses)

WALKS()
WALKS(64)

TRANSLATES(chmod, (const char *path, mode_t mode), (path, mode))
TRANSLATES(fchmodat, (int folder, const char *path, mode_t mode, int how),
           (folder, path, mode, how))
TRANSLATES(chown, (const char *path, uid_t user, gid_t group), (path, user, group))
TRANSLATES(utime, (const char *path, const struct utimbuf *times), (path, times))
TRANSLATES(utimes, (const char *path, const struct timeval times[2]), (path, times))
TRANSLATES(utimensat, (int folder, const char *path, const struct timespec times[2], int how),
           (folder, path, times, how))
TRANSLATES(mkfifo, (const char *path, mode_t mode), (path, mode))
TRANSLATES(link, (const char *from, const char *path), (RTK_REAL_PATH(from), path))
TRANSLATES(linkat, (int at, const char *from, int folder, const char *path, int how),
           (at, RTK_REAL_PATH(from), folder, path, how))
TRANSLATES(symlink, (const char *target, const char *path), (RTK_REAL_PATH(target), path))
TRANSLATES(symlinkat, (const char *target, int folder, const char *path),
           (RTK_REAL_PATH(target), folder, path))
TRANSLATES(inotify_add_watch, (int queue, const char *path, uint32_t mask), (queue, path, mask))
