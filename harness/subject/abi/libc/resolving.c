// resolving.c: libc's calls that answer with a path. A replay gets the player's answers.
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "subject/abi/libc/paths.h"
#include "subject/base/format.h"
#include "subject/model/identity.h"
#include "subject/play/files.h"
#include "subject/play/places.h"

noreturn void __chk_fail(void);
char *__getcwd_chk(char *out, size_t size, size_t room);
char *__realpath_chk(const char *path, char *out, size_t room);
ssize_t __readlink_chk(const char *path, char *out, size_t size, size_t room);
ssize_t __readlinkat_chk(int folder, const char *path, char *out, size_t size, size_t room);

// As getcwd and realpath do: into `out`, or else into a new block. A `size` of 0 is any.
static char *hand_over(const char *answer, char *out, size_t size) {
    size_t needed = strlen(answer) + 1;
    if (size && size < needed) {
        errno = ERANGE;
        return NULL;
    }
    if (!out) out = malloc(size ? size : needed);
    return out ? memcpy(out, answer, needed) : NULL;
}

char *getcwd(char *out, size_t size) {
    if (!rtk_files_are_followed() || (out && !size)) return RTK_REAL(getcwd)(out, size);
    return hand_over(rtk_file_names_working_folder(), out, size);
}

char *get_current_dir_name(void) {
    return rtk_files_are_followed() ? getcwd(NULL, 0) : RTK_REAL(get_current_dir_name)();
}

static bool is_own_program(const char *path) {
    char own[32];
    rtk_format(own, sizeof own, "/proc/%d/exe", RTK_PROCESS_ID);
    return path && (!strcmp(path, "/proc/self/exe") || !strcmp(path, own));
}

// Not inlined, so that only a play needs the stack for these buffers.
static __attribute__((noinline)) char *resolve_in_play(const char *path, const char *real,
                                                       char *out) {
    if (is_own_program(path)) return hand_over(rtk_places_program(), out, 0);
    char resolved[PATH_MAX], seen[PATH_MAX];
    rtk_thread *self = rtk_leave_control();
    real = RTK_REAL(realpath)(real, resolved);
    rtk_self = self;
    if (real) errno = ENOENT; // In case the player's call failed.
    const char *answer = rtk_file_names_resolve(AT_FDCWD, path, real, seen);
    return answer ? hand_over(answer, out, 0) : NULL;
}

char *realpath(const char *path, char *out) {
    RTK_USES_PATH(AT_FDCWD, path, 0);
    const char *real = RTK_REAL_PATH(path);
    if (!rtk_files_are_followed() || !path || !*path) return RTK_REAL(realpath)(real, out);
    return resolve_in_play(path, real, out);
}

char *canonicalize_file_name(const char *path) {
    return realpath(path, NULL);
}

// NULL, with errno set, for what is no link.
static __attribute__((noinline)) const char *target_in_play(int folder, const char *path,
                                                            char target[PATH_MAX]) {
    if (is_own_program(path)) return rtk_places_program();
    ssize_t length = RTK_REAL(readlinkat)(folder, RTK_REAL_PATH(path), target, PATH_MAX - 1);
    int error = length < 0 ? errno : EINVAL;
    char real[PATH_MAX] = "", name[RTK_FILE_NAME_SIZE];
    if (length > 0) memcpy(real, target, (size_t)length);
    const char *answer = length < 0 ? NULL : rtk_places_seen_path(real, target);
    if (answer == real) answer = memcpy(target, real, sizeof real);
    if (rtk_file_name(folder, path, name))
        answer = rtk_tape_text(rtk_file_source("link", name), answer);
    if (!answer) errno = error;
    return answer;
}

ssize_t readlinkat(int folder, const char *path, char *out, size_t size) {
    RTK_USES_PATH(folder, path, RTK_PATH_KEEPS_LINK);
    char *target = RTK_PATH_ROOM;
    const char *answer = target;
    if (!target) return RTK_REAL(readlinkat)(folder, path, out, size);
    if (rtk_self && size && strcmp(path, "/proc/self") == 0)
        rtk_format(target, PATH_MAX, "%d", RTK_PROCESS_ID);
    else if (rtk_files_are_followed() && size)
        answer = target_in_play(folder, path, target);
    else
        return RTK_REAL(readlinkat)(folder, rtk_real_path(path, target), out, size);
    if (!answer) return -1;
    size_t length = strnlen(answer, size);
    // NOLINTNEXTLINE(bugprone-not-null-terminated-result): readlink adds no zero byte.
    memcpy(out, answer, length);
    return (ssize_t)length;
}

ssize_t readlink(const char *path, char *out, size_t size) {
    return readlinkat(AT_FDCWD, path, out, size);
}

// What _FORTIFY_SOURCE makes of these, in a library that `retake cc` didn't build.
char *__getcwd_chk(char *out, size_t size, size_t room) {
    if (size > room) __chk_fail();
    return getcwd(out, size);
}

char *__realpath_chk(const char *path, char *out, size_t room) {
    if (room < PATH_MAX) __chk_fail();
    return realpath(path, out);
}

ssize_t __readlinkat_chk(int folder, const char *path, char *out, size_t size, size_t room) {
    if (size > room) __chk_fail();
    return readlinkat(folder, path, out, size);
}

ssize_t __readlink_chk(const char *path, char *out, size_t size, size_t room) {
    return __readlinkat_chk(AT_FDCWD, path, out, size, room);
}
