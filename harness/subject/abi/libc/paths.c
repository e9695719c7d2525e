// paths.c: libc's calls that open, change or remove a file by its path. Each tells the model of
// the path as the program gave it. Then it translates the path, and a play follows the file.
#undef _FILE_OFFSET_BITS // Both forms of each are defined here.
#include <dirent.h>
#include <fcntl.h>
#include <stdarg.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "subject/abi/libc/descriptors.h"
#include "subject/abi/libc/paths.h"
#include "subject/abi/libc/streams.h"
#include "subject/model/shared_paths.h"
#include "subject/play/files.h"
#include "subject/play/pads/pads.h"

static unsigned use_of_mode(const char *mode) {
    unsigned both = strchr(mode, '+') ? RTK_FILE_READ | RTK_FILE_CHANGE : 0;
    if (mode[0] == 'r') return RTK_FILE_READ | both;
    return RTK_FILE_CHANGE | RTK_FILE_CREATE | (mode[0] == 'w' ? RTK_FILE_EMPTY : 0) | both;
}

// An open counts as a read unless it is write-only and appends or truncates. Any other write leaves
// old bytes among the new ones, so a replay needs them.
static unsigned use_of_flags(int flags) {
    if (flags & (O_DIRECTORY | O_PATH)) return RTK_FILE_LOOK;
    bool only_writes = (flags & O_ACCMODE) == O_WRONLY && (flags & (O_APPEND | O_TRUNC));
    return (only_writes ? 0 : RTK_FILE_READ) |
           ((flags & O_ACCMODE) != O_RDONLY ? RTK_FILE_CHANGE : 0) |
           (flags & O_CREAT ? RTK_FILE_CREATE : 0) | (flags & O_TRUNC ? RTK_FILE_EMPTY : 0);
}

static const char *mode_for(const rtk_file_call *call, const char *mode) {
    if (call->path != call->stand_in || mode[0] != 'w') return mode;
    return strchr(mode, '+') ? "w+" : "w";
}

static bool use_with_mode(const char *path, const char *mode, uintptr_t pc) {
    int flags = mode[0] == 'r' ? 0 : O_CREAT | (mode[0] == 'w' ? O_TRUNC : 0);
    if (flags && memchr(mode, 'x', strcspn(mode, ","))) flags |= O_EXCL;
    return rtk_shared_paths_use((rtk_path_use){AT_FDCWD, path, rtk_shared_paths_how_to_open(flags)},
                                pc);
}

static void note_open(const rtk_file_call *call, int descriptor, bool is_new_file) {
    if (rtk_self) rtk_shared_files_opened(rtk_self, descriptor, is_new_file);
    rtk_files_opened(call, descriptor);
}

FILE *freopen(const char *path, const char *mode, FILE *stream) {
    RTK_ON_STREAM(stream, RTK_WRITES_OFFSET);
    bool is_new_file = path && use_with_mode(path, mode, RTK_CALLER);
    if (rtk_self) rtk_stream_before_reopen(rtk_self, stream, RTK_CALLER);
    RTK_FOLLOW(AT_FDCWD, path, use_of_mode(mode), NULL,
               RTK_REAL(freopen)(call.path, mode_for(&call, mode), stream));
    if (result) note_open(&call, fileno_unlocked(result), is_new_file);
    return result;
}

FILE *fopen(const char *path, const char *mode) {
    if (!memchr(mode, 'c', strcspn(mode, ","))) RTK_MAY_CANCEL(RTK_CALLER);
    bool is_new_file = use_with_mode(path, mode, RTK_CALLER);
    RTK_FOLLOW(AT_FDCWD, path, use_of_mode(mode), NULL,
               RTK_REAL(fopen)(call.path, mode_for(&call, mode)));
    if (result) note_open(&call, fileno_unlocked(result), is_new_file);
    return result;
}

int rtk_open_in(int folder, const char *path, int flags, mode_t mode, uintptr_t pc) {
    RTK_MAY_CANCEL(pc);
    if (rtk_pads_have(path))
        return (int)rtk_returned(rtk_pads_open(&(rtk_io){rtk_self, "open", -1, pc}, path, flags));
    bool is_new_file =
        rtk_shared_paths_use((rtk_path_use){folder, path, rtk_shared_paths_how_to_open(flags)}, pc);
    RTK_FOLLOW(folder, path, use_of_flags(flags), -1,
               RTK_REAL(openat)(folder, call.path,
                                rtk_files_without(&call, flags, O_NOFOLLOW | O_EXCL), mode));
    if (result >= 0) note_open(&call, result, is_new_file || (flags & O_TMPFILE) == O_TMPFILE);
    return result;
}

int openat(int folder, const char *path, int flags, ...) {
    va_list rest;
    va_start(rest, flags);
    mode_t mode = va_arg(rest, mode_t);
    va_end(rest);
    return rtk_open_in(folder, path, flags, mode, RTK_CALLER);
}

int open(const char *path, int flags, ...) {
    va_list rest;
    va_start(rest, flags);
    mode_t mode = va_arg(rest, mode_t);
    va_end(rest);
    return rtk_open_in(AT_FDCWD, path, flags, mode, RTK_CALLER);
}

int creat(const char *path, mode_t mode) {
    return rtk_open_in(AT_FDCWD, path, O_WRONLY | O_CREAT | O_TRUNC, mode, RTK_CALLER);
}

// What _FORTIFY_SOURCE makes of an `open` whose flags aren't constant.
int __open_2(const char *path, int flags);
int __openat_2(int folder, const char *path, int flags);

int __open_2(const char *path, int flags) {
    return rtk_open_in(AT_FDCWD, path, flags, 0, RTK_CALLER);
}

int __openat_2(int folder, const char *path, int flags) {
    return rtk_open_in(folder, path, flags, 0, RTK_CALLER);
}

int truncate(const char *path, off_t size) {
    RTK_USES_PATH(AT_FDCWD, path, RTK_PATH_WRITES);
    RTK_FOLLOW(AT_FDCWD, path, RTK_FILE_CHANGE, -1, RTK_REAL(truncate)(call.path, size));
    if (result == 0) rtk_files_cut(call.file, (size_t)size);
    return result;
}

int ftruncate(int descriptor, off_t size) {
    RTK_USES_FILE(descriptor, RTK_WRITES_CONTENTS);
    int result = RTK_REAL(ftruncate)(descriptor, size);
    if (result == 0) rtk_files_cut(rtk_files_find(descriptor), (size_t)size);
    return result;
}

DIR *opendir(const char *path) {
    if (rtk_pads_have(path)) return rtk_open_folder_of_pads(path);
    RTK_USES_PATH(AT_FDCWD, path, 0);
    RTK_FOLLOW(AT_FDCWD, path, RTK_FILE_LOOK, NULL, RTK_REAL(opendir)(call.path));
    if (result) note_open(&call, dirfd(result), false);
    return result;
}

FILE *fopen64(const char *path, const char *mode) RTK_ALIAS(fopen);
FILE *freopen64(const char *path, const char *mode, FILE *stream) RTK_ALIAS(freopen);
int open64(const char *path, int flags, ...) RTK_ALIAS(open);
int openat64(int folder, const char *path, int flags, ...) RTK_ALIAS(openat);
int creat64(const char *path, mode_t mode) RTK_ALIAS(creat);
int __open64_2(const char *path, int flags) RTK_ALIAS(__open_2);
int __openat64_2(int folder, const char *path, int flags) RTK_ALIAS(__openat_2);
int truncate64(const char *path, off64_t size) RTK_ALIAS(truncate);
int ftruncate64(int descriptor, off64_t size) RTK_ALIAS(ftruncate);

#define DECLARE_CALL(name, in, at)                       \
    rtk_file_call name = {.folder = (in), .path = (at)}; \
    rtk_files_translate(&(name), RTK_PATH_ROOM)

static int result_of(int error) {
    return error ? rtk_fail_with(error) : 0;
}

static int remove_in(int folder, const char *path, int flags, uintptr_t pc) {
    rtk_shared_paths_use((rtk_path_use){folder, path, RTK_PATH_UNLINK}, pc);
    DECLARE_CALL(call, folder, path);
    int error;
    if (rtk_files_remove(&call, flags, &error)) return result_of(error);
    return RTK_REAL(unlinkat)(folder, call.path, flags);
}

int unlinkat(int folder, const char *path, int flags) {
    return remove_in(folder, path, flags, RTK_CALLER);
}

int unlink(const char *path) {
    return remove_in(AT_FDCWD, path, 0, RTK_CALLER);
}

int rmdir(const char *path) {
    return remove_in(AT_FDCWD, path, AT_REMOVEDIR, RTK_CALLER);
}

int remove(const char *path) {
    int result = remove_in(AT_FDCWD, path, 0, RTK_CALLER);
    if (result == 0 || errno != EISDIR) return result;
    return remove_in(AT_FDCWD, path, AT_REMOVEDIR, RTK_CALLER);
}

static int rename_in(int from_folder, const char *from, int to_folder, const char *to,
                     unsigned flags, uintptr_t pc) {
    rtk_shared_paths_rename(from_folder, from, to_folder, to, pc);
    if (flags & RENAME_NOREPLACE && rtk_files_are_followed() &&
        rtk_access_in(to_folder, to, F_OK, AT_SYMLINK_NOFOLLOW) == 0)
        return rtk_fail_with(EEXIST);
    DECLARE_CALL(source, from_folder, from);
    DECLARE_CALL(target, to_folder, to);
    int error;
    if (!(flags & RENAME_EXCHANGE) && rtk_files_rename(&source, &target, &error))
        return result_of(error);
    return RTK_REAL(renameat2)(from_folder, source.path, to_folder, target.path, flags);
}

int renameat2(int from_folder, const char *from, int to_folder, const char *to, unsigned flags) {
    return rename_in(from_folder, from, to_folder, to, flags, RTK_CALLER);
}

int renameat(int from_folder, const char *from, int to_folder, const char *to) {
    return rename_in(from_folder, from, to_folder, to, 0, RTK_CALLER);
}

int rename(const char *from, const char *to) {
    return rename_in(AT_FDCWD, from, AT_FDCWD, to, 0, RTK_CALLER);
}

int rtk_make_folder_in(int folder, const char *path, mode_t mode, uintptr_t pc) {
    rtk_shared_paths_use((rtk_path_use){folder, path, RTK_PATH_MAKE}, pc);
    DECLARE_CALL(call, folder, path);
    int error;
    if (rtk_files_make_folder(&call, mode, &error)) return result_of(error);
    if (RTK_REAL(mkdirat)(folder, call.path, mode) != 0) return -1;
    rtk_shared_paths_made_folder(folder, call.path);
    return 0;
}

int mkdirat(int folder, const char *path, mode_t mode) {
    return rtk_make_folder_in(folder, path, mode, RTK_CALLER);
}

int mkdir(const char *path, mode_t mode) {
    return rtk_make_folder_in(AT_FDCWD, path, mode, RTK_CALLER);
}

int chdir(const char *path) {
    RTK_USES_PATH(AT_FDCWD, path, RTK_PATH_ENTERS);
    RTK_FOLLOW(AT_FDCWD, path, RTK_FILE_LOOK, -1, RTK_REAL(chdir)(call.path));
    if (result == 0 && rtk_files_are_followed()) rtk_file_names_move(AT_FDCWD, path);
    return result;
}

int fchdir(int folder) {
    RTK_USES_PATH(folder, NULL, RTK_PATH_ENTERS);
    int result = RTK_REAL(fchdir)(folder);
    if (result == 0 && rtk_files_are_followed()) rtk_file_names_move(folder, ".");
    return result;
}
