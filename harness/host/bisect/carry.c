// carry.c: a copy never goes through a link, which in an old commit may lead out of the worktree.
#include "host/bisect/carry.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

#include "host/base/paths.h"
#include "host/check/folder.h"
#include "host/store/folders.h"

bool rtk_copy_file(const char *from, const char *to, rtk_error *error) {
    if (!rtk_make_folders_for(to, error)) return false;
    struct stat status;
    int in = open(from, O_RDONLY | O_CLOEXEC | O_NONBLOCK), out = -1;
    if (in >= 0 && fstat(in, &status) == 0)
        out = open(to, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, status.st_mode & 0777);
    ssize_t size = -1;
    while (out >= 0 && (size = sendfile(out, in, NULL, 1 << 30)) > 0) continue;
    if (size < 0) rtk_fail(error, from, RTK_NOWHERE, "can't copy this: %s", strerror(errno));
    if (in >= 0) close(in);
    if (out >= 0) close(out);
    return size == 0;
}

static const char *copy_of(rtk_worktree *tree, const char *place) {
    return rtk_format_in(&tree->arena, "%s/carried/%s", tree->scratch, place);
}

static bool keep_file(rtk_worktree *tree, const char *place, rtk_error *error) {
    const char *copy = copy_of(tree, place);
    if (access(copy, F_OK) == 0) return true;
    RTK_PUSH(&tree->carried, place);
    return rtk_copy_file(rtk_format_in(&tree->arena, "%s/%s", tree->home, place), copy, error);
}

// Files that git ignores are left out: they were built from the user's own sources, and `make`
// would take them to be up to date.
static bool keep_folder(rtk_worktree *tree, const char *path, const char *place, rtk_error *error) {
    rtk_child git = {.folder = rtk_format_in(&tree->arena, "%s/%s", tree->home, place)};
    bool ok = RTK_GIT(&git, "ls-files", "-z", "--cached", "--others", "--exclude-standard") ||
              rtk_child_fail(&git, "list the files to carry", error);
    bool any = false;
    for (size_t at = 0; ok && at < git.out.size; at += strlen(git.out.bytes + at) + 1) {
        const char *name = git.out.bytes + at;
        struct stat status;
        const char *file = rtk_format_in(&tree->arena, "%s/%s", git.folder, name);
        if (stat(file, &status) != 0 || !S_ISREG(status.st_mode)) continue;
        any = true;
        ok = keep_file(tree, rtk_format_in(&tree->arena, "%s/%s", place, name), error);
    }
    rtk_child_free(&git);
    if (!ok || any) return ok;
    rtk_fail(error, path, RTK_NOWHERE, "this folder has no file to carry");
    return rtk_hint(error, "a file that git ignores is carried only if --carry names it");
}

bool rtk_carry_keep(rtk_worktree *tree, const char *path, rtk_error *error) {
    if (access(path, R_OK) != 0)
        return rtk_fail(error, path, RTK_NOWHERE, "can't carry this: %s", strerror(errno));
    const char *place = rtk_worktree_place_of(tree, path);
    if (!place || !place[0] || rtk_path_within(".git", place)) {
        rtk_fail(error, path, RTK_NOWHERE, "--carry takes a part of the checkout at %s",
                 tree->home);
        return rtk_hint(error, "name the test's own files or folder");
    }
    return rtk_is_folder(path) ? keep_folder(tree, path, place, error)
                               : keep_file(tree, place, error);
}

// Removes each file or link that stands where `path` needs a folder.
static void clear_way(const rtk_worktree *tree, const char *path) {
    char *copy = rtk_strdup(path);
    for (char *at = copy + strlen(tree->top); (at = strchr(at + 1, '/')) != NULL;) {
        struct stat status;
        *at = '\0';
        if (lstat(copy, &status) == 0 && !S_ISDIR(status.st_mode)) unlink(copy);
        *at = '/';
    }
    free(copy);
}

bool rtk_carry_in(rtk_worktree *tree, rtk_error *error) {
    for (size_t i = 0; i < tree->carried.count; i++) {
        const char *place = tree->carried.items[i];
        const char *file = rtk_format_in(&tree->arena, "%s/%s", tree->top, place);
        clear_way(tree, file);
        rtk_remove_all(file);
        if (!rtk_copy_file(copy_of(tree, place), file, error)) return false;
    }
    const char *inside = rtk_format_in(&tree->arena, "%s/", tree->folder);
    clear_way(tree, inside);
    return rtk_make_folders_for(inside, error);
}
