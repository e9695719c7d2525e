// status.c: libc's calls that ask about a file by its path or its descriptor.
#undef _FILE_OFFSET_BITS // Both forms of each are defined here.
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "subject/abi/libc/descriptors.h"
#include "subject/abi/libc/paths.h"
#include "subject/play/files.h"
#include "subject/play/pads/pads.h"

_Static_assert(sizeof(struct stat) == sizeof(struct stat64), "one function serves both");

static unsigned how_to_follow(int flags) {
    return flags & AT_SYMLINK_NOFOLLOW ? RTK_PATH_KEEPS_LINK : 0;
}

int rtk_access_in(int folder, const char *path, int mode, int flags) {
    RTK_FOLLOWED(folder, path, RTK_FILE_LOOK, -1,
                 RTK_REAL(faccessat)(folder, call.path, mode,
                                     rtk_files_without(&call, flags, AT_SYMLINK_NOFOLLOW)));
}

int faccessat(int folder, const char *path, int mode, int flags) {
    RTK_USES_PATH(folder, path, how_to_follow(flags));
    return rtk_access_in(folder, path, mode, flags);
}

int access(const char *path, int mode) {
    if (rtk_pads_have(path)) return (int)rtk_returned(rtk_pads_status(path, &(struct stat){0}));
    RTK_USES_PATH(AT_FDCWD, path, 0);
    RTK_FOLLOWED(AT_FDCWD, path, RTK_FILE_LOOK, -1, RTK_REAL(access)(call.path, mode));
}

int eaccess(const char *path, int mode) {
    RTK_USES_PATH(AT_FDCWD, path, 0);
    RTK_FOLLOWED(AT_FDCWD, path, RTK_FILE_LOOK, -1, RTK_REAL(eaccess)(call.path, mode));
}

int euidaccess(const char *path, int mode) RTK_ALIAS(eaccess);

static void note_answer(const void *out, size_t size, uintptr_t pc) {
    if (rtk_self) rtk_on_call_answer(rtk_self, out, size, pc);
}

static int status_of(int descriptor, void *out, uintptr_t pc) {
    rtk_shared_paths_use((rtk_path_use){descriptor, NULL, RTK_PATH_READS}, pc);
    if (RTK_REAL(fstat)(descriptor, out) != 0) return -1;
    rtk_files_describe(rtk_files_find(descriptor), false, out);
    rtk_pads_describe(descriptor, out);
    note_answer(out, sizeof(struct stat), pc);
    return 0;
}

static int look(int folder, const char *path, void *out, int flags, uintptr_t pc) {
    if (rtk_pads_have(path)) return (int)rtk_returned(rtk_pads_status(path, out));
    rtk_shared_paths_use((rtk_path_use){folder, path, RTK_PATH_READS | how_to_follow(flags)}, pc);
    rtk_file_call call = {.folder = folder, .path = path};
    if (!rtk_files_enter(&call, RTK_PATH_ROOM)) return -1;
    int how = rtk_files_without(&call, flags, AT_SYMLINK_NOFOLLOW);
    if (RTK_REAL(fstatat)(folder, call.path, out, how) != 0) return -1;
    rtk_files_describe(call.file, flags & AT_SYMLINK_NOFOLLOW, out);
    note_answer(out, sizeof(struct stat), pc);
    return 0;
}

#define LOOKS(bits)                                                                    \
    int stat##bits(const char *path, struct stat##bits *out) {                         \
        return look(AT_FDCWD, path, out, 0, RTK_CALLER);                               \
    }                                                                                  \
    int lstat##bits(const char *path, struct stat##bits *out) {                        \
        return look(AT_FDCWD, path, out, AT_SYMLINK_NOFOLLOW, RTK_CALLER);             \
    }                                                                                  \
    int fstatat##bits(int folder, const char *path, struct stat##bits *out, int how) { \
        return look(folder, path, out, how, RTK_CALLER);                               \
    }                                                                                  \
    int fstat##bits(int descriptor, struct stat##bits *out) {                          \
        return status_of(descriptor, out, RTK_CALLER);                                 \
    }

LOOKS()
LOOKS(64)

static struct timespec plain_time(struct statx_timestamp time) {
    return (struct timespec){time.tv_sec, time.tv_nsec};
}

static struct statx_timestamp extended_time(struct timespec time) {
    return (struct statx_timestamp){.tv_sec = time.tv_sec, .tv_nsec = (uint32_t)time.tv_nsec};
}

int statx(int folder, const char *path, int flags, unsigned mask, struct statx *out) {
    RTK_USES_PATH(folder, path, RTK_PATH_READS | how_to_follow(flags));
    rtk_file_call call = {.folder = folder, .path = path};
    if (!rtk_files_enter(&call, RTK_PATH_ROOM)) return -1;
    int how = rtk_files_without(&call, flags, AT_SYMLINK_NOFOLLOW);
    if (RTK_REAL(statx)(folder, call.path, how, mask, out) != 0) return -1;
    note_answer(out, sizeof *out, RTK_CALLER);
    if (!call.file) return 0;
    struct stat status = {.st_mode = out->stx_mode,
                          .st_nlink = out->stx_nlink,
                          .st_size = (off_t)out->stx_size,
                          .st_blocks = (blkcnt_t)out->stx_blocks,
                          .st_atim = plain_time(out->stx_atime),
                          .st_mtim = plain_time(out->stx_mtime),
                          .st_ctim = plain_time(out->stx_ctime)};
    rtk_files_describe(call.file, flags & AT_SYMLINK_NOFOLLOW, &status);
    out->stx_mode = (uint16_t)status.st_mode;
    out->stx_nlink = (uint32_t)status.st_nlink;
    out->stx_size = (uint64_t)status.st_size;
    out->stx_blocks = (uint64_t)status.st_blocks;
    out->stx_atime = extended_time(status.st_atim);
    out->stx_mtime = extended_time(status.st_mtim);
    out->stx_ctime = extended_time(status.st_ctim);
    return 0;
}
