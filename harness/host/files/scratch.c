// scratch.c: the folder is flat. A folder in it stands for one of the program's, and stays empty.
#include "host/files/scratch.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <inttypes.h>
#include <limits.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <time.h>
#include <unistd.h>

#include "common/base/alloc.h"
#include "common/base/text.h"

#define PREFIX "retake-private-files-"

// A new folder is unlocked for a moment, so a young one is never taken for abandoned.
enum { ABANDONED_AFTER_S = 60 };

// Closes the descriptor.
static void remove_folder(const char *path, int descriptor) {
    DIR *folder = fdopendir(descriptor);
    if (!folder) {
        close(descriptor);
        return;
    }
    for (const struct dirent *entry; (entry = readdir(folder)) != NULL;)
        if (entry->d_name[0] != '.' && unlinkat(descriptor, entry->d_name, 0) != 0)
            unlinkat(descriptor, entry->d_name, AT_REMOVEDIR);
    rmdir(path);
    closedir(folder);
}

static int open_folder(const char *path) {
    return open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
}

// A retake that was killed couldn't remove its own.
static void remove_abandoned(const char *parent) {
    static atomic_flag done = ATOMIC_FLAG_INIT;
    if (atomic_flag_test_and_set(&done)) return;
    char pattern[PATH_MAX];
    snprintf(pattern, sizeof pattern, "%s/" PREFIX "??????", parent);
    glob_t found = {0};
    glob(pattern, GLOB_NOSORT, NULL, &found);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        int descriptor = open_folder(found.gl_pathv[i]);
        if (descriptor < 0) continue;
        struct stat status;
        if (fstat(descriptor, &status) == 0 && status.st_uid == geteuid() &&
            time(NULL) - status.st_mtime > ABANDONED_AFTER_S &&
            flock(descriptor, LOCK_EX | LOCK_NB) == 0)
            remove_folder(found.gl_pathv[i], descriptor);
        else
            close(descriptor);
    }
    globfree(&found);
}

static bool make_folder(rtk_scratch *scratch) {
    const char *parent = getenv("TMPDIR");
    if (!parent || parent[0] != '/') parent = "/tmp";
    remove_abandoned(parent);
    rtk_text path = {0};
    rtk_text_printf(&path, "%s/" PREFIX "XXXXXX", parent);
    bool made = mkdtemp(path.bytes) != NULL;
    scratch->descriptor = made ? open_folder(path.bytes) : -1;
    if (scratch->descriptor < 0) {
        int error = errno;
        if (made) rmdir(path.bytes);
        rtk_text_free(&path);
        errno = error;
        return false;
    }
    flock(scratch->descriptor, LOCK_SH);
    scratch->path = path.bytes;
    return true;
}

const char *rtk_scratch_name(rtk_scratch *scratch, rtk_arena *arena) {
    if (!scratch->path && !make_folder(scratch)) return NULL;
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%" PRIu64, scratch->path, ++scratch->names);
    return rtk_arena_copy(arena, path, strlen(path));
}

void rtk_scratch_remove(rtk_scratch *scratch) {
    if (scratch->path) remove_folder(scratch->path, scratch->descriptor);
    free(scratch->path);
    *scratch = (rtk_scratch){0};
}

bool rtk_copy_bytes(const char *from, const char *to) {
    int source = open(from, O_RDONLY | O_CLOEXEC);
    // Not O_TRUNC: ext4 would then write the file to the disk as it is closed.
    int target = source < 0 ? -1 : open(to, O_WRONLY | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR);
    ssize_t size = target < 0 ? -1 : 1;
    off_t copied = 0;
    // The first call shares the blocks where it can, but works only within one file system.
    while (size > 0 && copy_file_range(source, &copied, target, NULL, INT_MAX, 0) > 0) continue;
    while (size > 0) size = sendfile(target, source, &copied, INT_MAX);
    bool ok = size == 0 && ftruncate(target, copied) == 0;
    int error = errno;
    if (source >= 0) close(source);
    if (target >= 0) close(target);
    errno = error;
    return ok;
}

static bool is_users(const char *name) {
    return strncmp(name, "user.", strlen("user.")) == 0;
}

void rtk_copy_attributes(const char *from, const char *to) {
    char names[XATTR_LIST_MAX], value[XATTR_SIZE_MAX];
    ssize_t end = llistxattr(to, names, sizeof names);
    for (const char *name = names; name < names + end; name += strlen(name) + 1)
        if (is_users(name)) lremovexattr(to, name);
    end = llistxattr(from, names, sizeof names);
    for (const char *name = names; name < names + end; name += strlen(name) + 1) {
        ssize_t size = is_users(name) ? lgetxattr(from, name, value, sizeof value) : -1;
        if (size >= 0) lsetxattr(to, name, value, (size_t)size, 0);
    }
}
