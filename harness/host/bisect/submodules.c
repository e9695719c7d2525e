// submodules.c: a submodule comes from the user's own copy if that has the commit, which needs no
// network and finds unpushed work. `git submodule init` is never run: it writes to the
// configuration that all worktrees share.
#include "host/bisect/submodules.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

// A repository in the worktree, with the user's checkout and .git folder for it. Those two need
// not exist.
typedef struct level {
    const char *ours, *home, *git_dir;
} level;

static bool follow_all(rtk_arena *arena, const level *parent, rtk_error *error);

// git keeps a submodule under its name, even after a later commit has removed or moved it.
static const char *name_of(rtk_arena *arena, const level *parent, const char *path) {
    static const char prefix[] = "submodule.", suffix[] = ".path";
    rtk_child git = {.folder = parent->ours};
    RTK_GIT(&git, "config", "-z", "--file", ".gitmodules", "--get-regexp",
            "^submodule\\..*\\.path$");
    const char *name = path;
    for (size_t at = 0; at < git.out.size; at += strlen(git.out.bytes + at) + 1) {
        const char *key = git.out.bytes + at, *end = strchr(key, '\n');
        if (!end || strcmp(end + 1, path) != 0) continue;
        key += strlen(prefix);
        name = rtk_format_in(arena, "%.*s", (int)(end - strlen(suffix) - key), key);
    }
    rtk_child_free(&git);
    return name;
}

static const char *users_git_dir(rtk_arena *arena, const level *parent, const char *path) {
    rtk_child git = {0};
    const char *link = rtk_format_in(arena, "%s/%s/.git", parent->home, path);
    const char *found =
        RTK_GIT(&git, "rev-parse", "--resolve-git-dir", link)
            ? rtk_format_in(arena, "%s", rtk_text_string(&git.out))
            : rtk_format_in(arena, "%s/modules/%s", parent->git_dir, name_of(arena, parent, path));
    rtk_child_free(&git);
    return found;
}

static bool switch_to(rtk_arena *arena, const level *it, const char *commit) {
    // With no repository of its own there, git would act on the parent.
    if (access(rtk_format_in(arena, "%s/.git", it->ours), F_OK) != 0) return false;
    rtk_child git = {.folder = it->ours};
    bool ok = RTK_GIT(&git, "checkout", "--quiet", "--force", "--detach", commit) &&
              RTK_GIT(&git, "clean", "-ffdxq");
    rtk_child_free(&git);
    return ok;
}

static void empty(const char *folder) {
    rtk_remove_all(folder);
    mkdir(folder, 0777);
}

static bool borrow(rtk_arena *arena, const level *it, const char *commit) {
    empty(it->ours);
    rtk_child git = {0};
    bool ok = RTK_GIT(&git, "-c", "protocol.file.allow=always", "clone", "--quiet", "--shared",
                      "--no-checkout", "--", it->git_dir, it->ours);
    rtk_child_free(&git);
    return ok && switch_to(arena, it, commit);
}

static bool fetch(rtk_arena *arena, const level *parent, const level *it, const char *path,
                  rtk_error *error) {
    empty(it->ours);
    rtk_child git = {.folder = parent->ours};
    bool ok = RTK_GIT(&git, "-c", "submodule.active=.", "submodule", "update", "--force", "--",
                      rtk_format_in(arena, ":(literal)%s", path)) ||
              rtk_child_fail(&git, rtk_format_in(arena, "fetch the submodule %s", path), error);
    rtk_child_free(&git);
    return ok;
}

static bool follow(rtk_arena *arena, const level *parent, const char *path, const char *commit,
                   rtk_error *error) {
    level it = {rtk_format_in(arena, "%s/%s", parent->ours, path),
                rtk_format_in(arena, "%s/%s", parent->home, path),
                users_git_dir(arena, parent, path)};
    if (switch_to(arena, &it, commit) || borrow(arena, &it, commit) ||
        fetch(arena, parent, &it, path, error))
        return follow_all(arena, &it, error);
    // The user's own build does without one that they never fetched.
    empty(it.ours);
    return access(it.git_dir, F_OK) != 0;
}

static bool follow_all(rtk_arena *arena, const level *parent, rtk_error *error) {
    static const char gitlink[] = "160000 ";
    if (access(rtk_format_in(arena, "%s/.git", parent->ours), F_OK) != 0) return true;
    rtk_child git = {.folder = parent->ours};
    bool ok = RTK_GIT(&git, "ls-files", "-z", "--stage") ||
              rtk_child_fail(&git, "list the submodules", error);
    // Each entry is "MODE HASH STAGE\tPATH".
    for (size_t at = 0; ok && at < git.out.size; at += strlen(git.out.bytes + at) + 1) {
        const char *entry = git.out.bytes + at, *tab = strchr(entry, '\t');
        if (!tab || strncmp(entry, gitlink, strlen(gitlink)) != 0) continue;
        const char *hash = entry + strlen(gitlink);
        const char *commit = rtk_format_in(arena, "%.*s", (int)strcspn(hash, " "), hash);
        ok = follow(arena, parent, tab + 1, commit, error);
    }
    rtk_child_free(&git);
    return ok;
}

bool rtk_submodules_follow(rtk_worktree *tree, rtk_error *error) {
    rtk_arena arena = {0};
    bool ok = follow_all(&arena, &(level){tree->top, tree->home, tree->git_dir}, error);
    rtk_arena_free(&arena);
    return ok;
}
