// file_calls.c: the calls on a descriptor that make sense only for a file.
#undef _FILE_OFFSET_BITS // Both forms of each are defined here.
#include <dirent.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

#include "subject/abi/libc/paths.h"
#include "subject/model/output.h"
#include "subject/play/files.h"

noreturn void __chk_fail(void);

// NOLINTBEGIN(bugprone-macro-parentheses): `parameters` and `arguments` bring their own.
#define ON_FILE(type, name, use, parameters, arguments) \
    type name parameters {                              \
        RTK_USES_FILE(descriptor, use);                 \
        return RTK_REAL(name) arguments;                \
    }
// NOLINTEND(bugprone-macro-parentheses)

ON_FILE(off_t, lseek, rtk_use_of_seek(offset, origin), (int descriptor, off_t offset, int origin),
        (descriptor, offset, origin))
ON_FILE(int, fchmod, RTK_WRITES_CONTENTS, (int descriptor, mode_t mode), (descriptor, mode))
ON_FILE(int, futimens, RTK_WRITES_CONTENTS, (int descriptor, const struct timespec times[2]),
        (descriptor, times))
ON_FILE(int, fallocate, RTK_WRITES_CONTENTS, (int descriptor, int mode, off_t offset, off_t size),
        (descriptor, mode, offset, size))
ON_FILE(int, posix_fallocate, RTK_WRITES_CONTENTS, (int descriptor, off_t offset, off_t size),
        (descriptor, offset, size))
ON_FILE(ssize_t, getdents64, RTK_USE_LIST, (int descriptor, void *out, size_t size),
        (descriptor, out, size))

#define FLUSHES(name)                      \
    int name(int descriptor) {             \
        RTK_MAY_CANCEL(RTK_CALLER);        \
        RTK_USES_FILE(descriptor, 0);      \
        return RTK_REAL(name)(descriptor); \
    }

FLUSHES(fsync)
FLUSHES(fdatasync)

static ssize_t read_at(int descriptor, void *out, size_t size, off_t offset, uintptr_t pc) {
    RTK_MAY_CANCEL(pc);
    if (rtk_self) rtk_shared_files_use(rtk_self, descriptor, RTK_READS_CONTENTS, pc);
    ssize_t result = RTK_REAL(pread)(descriptor, out, size, offset);
    if (rtk_self && result == 0) rtk_shared_files_found_nothing(rtk_self, descriptor);
    if (result > 0) rtk_on_call_range(out, (size_t)result, RTK_WRITE, pc);
    return result;
}

ssize_t pread(int descriptor, void *out, size_t size, off_t offset) {
    return read_at(descriptor, out, size, offset, RTK_CALLER);
}

ssize_t __pread_chk(int descriptor, void *out, size_t size, off_t offset, size_t room);

ssize_t __pread_chk(int descriptor, void *out, size_t size, off_t offset, size_t room) {
    if (size > room) __chk_fail();
    return read_at(descriptor, out, size, offset, RTK_CALLER);
}

ssize_t pwrite(int descriptor, const void *bytes, size_t size, off_t offset) {
    RTK_MAY_CANCEL(RTK_CALLER);
    rtk_on_call_range(bytes, size, RTK_READ, RTK_CALLER);
    rtk_output_bytes(bytes, size, RTK_CALLER);
    RTK_USES_FILE(descriptor, RTK_WRITES_CONTENTS);
    return RTK_REAL(pwrite)(descriptor, bytes, size, offset);
}

static void access_parts(const struct iovec *parts, int count, size_t size, rtk_access access,
                         uintptr_t pc) {
    for (int i = 0; i < count && size; i++) {
        size_t part = parts[i].iov_len < size ? parts[i].iov_len : size;
        rtk_on_call_range(parts[i].iov_base, part, access, pc);
        if (access == RTK_READ) rtk_output_bytes(parts[i].iov_base, part, pc);
        size -= part;
    }
}

// The forms that take flags use the descriptor's own offset if they are given -1.
// NOLINTBEGIN(bugprone-macro-parentheses)
#define READS_PARTS(name, parameters, arguments)                                           \
    ssize_t name parameters {                                                              \
        RTK_MAY_CANCEL(RTK_CALLER);                                                        \
        RTK_USES_FILE(descriptor, offset < 0 ? RTK_USE_READ : RTK_READS_CONTENTS);         \
        ssize_t result = RTK_REAL(name) arguments;                                         \
        if (result > 0) access_parts(parts, count, (size_t)result, RTK_WRITE, RTK_CALLER); \
        return result;                                                                     \
    }
#define WRITES_PARTS(name, parameters, arguments)                                    \
    ssize_t name parameters {                                                        \
        RTK_MAY_CANCEL(RTK_CALLER);                                                  \
        if (rtk_self) access_parts(parts, count, SIZE_MAX, RTK_READ, RTK_CALLER);    \
        RTK_USES_FILE(descriptor, offset < 0 ? RTK_USE_WRITE : RTK_WRITES_CONTENTS); \
        return RTK_REAL(name) arguments;                                             \
    }
// NOLINTEND(bugprone-macro-parentheses)
#define PARTS int descriptor, const struct iovec *parts, int count, off_t offset

READS_PARTS(preadv, (PARTS), (descriptor, parts, count, offset))
READS_PARTS(preadv2, (PARTS, int flags), (descriptor, parts, count, offset, flags))
WRITES_PARTS(pwritev, (PARTS), (descriptor, parts, count, offset))
WRITES_PARTS(pwritev2, (PARTS, int flags), (descriptor, parts, count, offset, flags))

ssize_t copy_file_range(int from, off64_t *from_offset, int to, off64_t *to_offset, size_t size,
                        unsigned flags) {
    RTK_USES_FILE(to, to_offset ? RTK_WRITES_CONTENTS : RTK_USE_WRITE);
    if (rtk_self)
        rtk_shared_files_touch(rtk_self, from, from_offset ? RTK_READS_CONTENTS : RTK_USE_READ);
    return RTK_REAL(copy_file_range)(from, from_offset, to, to_offset, size, flags);
}

int flock(int descriptor, int operation) {
    RTK_CONTROLLED(flock, descriptor, operation);
    return rtk_shared_files_flock(self, descriptor, operation, pc);
}

int lockf(int descriptor, int command, off_t size) {
    RTK_CONTROLLED(lockf, descriptor, command, size);
    if (command != F_LOCK && command != F_TLOCK && command != F_ULOCK) {
        rtk_shared_files_use(self, descriptor, 0, pc);
        return RTK_REAL(lockf)(descriptor, command, size);
    }
    struct flock lock = {
        .l_type = command == F_ULOCK ? F_UNLCK : F_WRLCK, .l_whence = SEEK_CUR, .l_len = size};
    return rtk_shared_files_lock(self, descriptor, command == F_LOCK ? F_SETLKW : F_SETLK, &lock,
                                 pc);
}

off64_t lseek64(int descriptor, off64_t offset, int origin) RTK_ALIAS(lseek);
int fallocate64(int descriptor, int mode, off64_t offset, off64_t size) RTK_ALIAS(fallocate);
int posix_fallocate64(int descriptor, off64_t offset, off64_t size) RTK_ALIAS(posix_fallocate);
ssize_t pread64(int descriptor, void *out, size_t size, off64_t offset) RTK_ALIAS(pread);
ssize_t __pread64_chk(int descriptor, void *out, size_t size, off64_t offset, size_t room)
    RTK_ALIAS(__pread_chk);
ssize_t pwrite64(int descriptor, const void *bytes, size_t size, off64_t offset) RTK_ALIAS(pwrite);
ssize_t preadv64(PARTS) RTK_ALIAS(preadv);
ssize_t preadv64v2(PARTS, int flags) RTK_ALIAS(preadv2);
ssize_t pwritev64(PARTS) RTK_ALIAS(pwritev);
ssize_t pwritev64v2(PARTS, int flags) RTK_ALIAS(pwritev2);
int lockf64(int descriptor, int command, off64_t size) RTK_ALIAS(lockf);
