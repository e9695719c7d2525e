// tree.c: git keeps HEAD, the index and a bisection's state apart for each worktree, so nothing
// done in ours shows in the user's.
#include "host/bisect/tree.h"

#include <errno.h>
#include <ftw.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/base/hash.h"
#include "host/base/paths.h"

static const char *ask(rtk_worktree *tree, const char *option, rtk_error *error) {
    rtk_child git = {0};
    const char *answer = NULL;
    if (RTK_GIT(&git, "rev-parse", option) && git.out.size) {
        answer = rtk_format_in(&tree->arena, "%s", git.out.bytes);
    } else {
        rtk_child_fail(&git, "find a git checkout here", error);
        rtk_hint(error, "run `retake bisect` in the repository whose history it is to search");
    }
    rtk_child_free(&git);
    return answer;
}

bool rtk_worktree_find(rtk_worktree *out, rtk_error *error) {
    *out = (rtk_worktree){0};
    out->home = ask(out, "--show-toplevel", error);
    out->git_dir = out->home ? ask(out, "--absolute-git-dir", error) : NULL;
    // A hook or an alias sets these, and they would turn our commands on the user's files.
    static const char *const variables[] = {"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE",
                                            "GIT_COMMON_DIR", "GIT_PREFIX"};
    for (size_t i = 0; i < RTK_COUNT(variables); i++) unsetenv(variables[i]);
    return out->git_dir != NULL;
}

const char *rtk_worktree_resolve(rtk_worktree *tree, const char *option, const char *name,
                                 rtk_error *error) {
    rtk_child git = {0};
    const char *commit = name;
    // In two steps, since a name such as `:/some words` would take the suffix for its own.
    for (int step = 0; step < 2 && commit; step++) {
        const char *word = rtk_format_in(&tree->arena, "%s%s", commit, step ? "^{commit}" : "");
        bool ok = word[0] != '-' && word[0] != '^' &&
                  RTK_GIT(&git, "--git-dir", tree->git_dir, "rev-parse", "-q", "--verify", word);
        commit = ok ? rtk_format_in(&tree->arena, "%s", rtk_text_string(&git.out)) : NULL;
    }
    rtk_child_free(&git);
    if (commit) return commit;
    rtk_fail(error, NULL, RTK_NOWHERE, "%s: no commit is named '%s'", option, name);
    rtk_hint(error, "a shallow clone lacks old commits; `git fetch --unshallow` brings them");
    return NULL;
}

bool rtk_worktree_is_ancestor(const rtk_worktree *tree, const char *commit, const char *of) {
    rtk_child git = {0};
    bool is = RTK_GIT(&git, "--git-dir", tree->git_dir, "merge-base", "--is-ancestor", commit, of);
    rtk_child_free(&git);
    return is;
}

const char *rtk_path_within(const char *top, const char *path) {
    size_t size = strcmp(top, "/") == 0 ? 0 : strlen(top);
    if (strncmp(path, top, size) != 0 || (path[size] && path[size] != '/')) return NULL;
    return path + size + (path[size] == '/');
}

const char *rtk_worktree_place_of(rtk_worktree *tree, const char *path) {
    char *absolute = rtk_path_absolute(path);
    const char *place = NULL;
    // The checkout may be reached through a link, and what is in it need not exist yet.
    for (char *end = absolute; !place && *end;) {
        end = strchrnul(end + 1, '/');
        char *start = strndup(absolute, (size_t)(end - absolute));
        char *real = start ? realpath(start, NULL) : NULL;
        if (real) {
            const char *whole = rtk_format_in(&tree->arena, "%s%s", real, end);
            place = rtk_path_within(tree->home, whole);
        }
        free(real);
        free(start);
    }
    free(absolute);
    return place;
}

static bool make_scratch(rtk_worktree *tree, rtk_error *error) {
    const char *parent = getenv("TMPDIR");
    if (!parent || !parent[0]) parent = "/tmp";
    // ccache knows an object by its folder too. So each bisection of a repository gets the same
    // one, unless that is in use.
    const char *usual =
        rtk_format_in(&tree->arena, "%s/retake-bisect-%06x", parent,
                      (unsigned)(rtk_hash_bytes(tree->home, strlen(tree->home)) & 0xffffff));
    char *pattern = rtk_path_join(parent, "retake-bisect-XXXXXX");
    const char *made = mkdir(usual, 0700) == 0 ? usual : mkdtemp(pattern);
    char *real = made ? realpath(made, NULL) : NULL;
    if (real) {
        tree->scratch = rtk_format_in(&tree->arena, "%s", real);
    } else {
        rtk_fail(error, parent, RTK_NOWHERE, "can't make a worktree here: %s", strerror(errno));
        rtk_hint(error, "name another folder in TMPDIR");
    }
    free(real);
    free(pattern);
    return tree->scratch != NULL;
}

bool rtk_worktree_create(rtk_worktree *tree, const char *commit, rtk_error *error) {
    if (!make_scratch(tree, error)) return false;
    // A build may depend on the name of the project's folder.
    const char *name = strrchr(tree->home, '/') + 1;
    const char *top = rtk_format_in(&tree->arena, "%s/tree/%s", tree->scratch, name);
    const char *here = rtk_worktree_place_of(tree, ".");
    tree->folder = here && here[0] ? rtk_format_in(&tree->arena, "%s/%s", top, here) : top;
    rtk_child git = {.must_finish = true};
    if (RTK_GIT(&git, "--git-dir", tree->git_dir, "worktree", "add", "--detach", "--no-checkout",
                top, commit))
        tree->top = top;
    else
        rtk_child_fail(&git, "make a worktree", error);
    rtk_child_free(&git);
    return tree->top != NULL;
}

bool rtk_worktree_checkout(rtk_worktree *tree, const char *commit, rtk_error *error) {
    rtk_child git = {.folder = tree->top};
    // An object file that a build fails to remake would test another commit's code.
    bool ok = (RTK_GIT(&git, "checkout", "--quiet", "--force", "--detach", commit) &&
               RTK_GIT(&git, "clean", "-ffdxq")) ||
              rtk_child_fail(&git, "check out a commit", error);
    rtk_child_free(&git);
    return ok;
}

const char *rtk_worktree_title(rtk_worktree *tree, const char *commit) {
    rtk_child git = {.must_finish = true};
    bool ok = RTK_GIT(&git, "--git-dir", tree->git_dir, "log", "-1", "--no-show-signature",
                      "--format=%h %s", commit, "--");
    const char *title = rtk_format_in(&tree->arena, "%s", ok ? rtk_text_string(&git.out) : commit);
    rtk_child_free(&git);
    return title;
}

static int open_folder(const char *path, const struct stat *status, int kind, struct FTW *place) {
    (void)place;
    if (kind == FTW_D || kind == FTW_DNR) chmod(path, status->st_mode | S_IRWXU);
    return 0;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place) {
    (void)status, (void)kind, (void)place;
    remove(path);
    return 0;
}

void rtk_remove_all(const char *path) {
    enum { DESCRIPTORS = 16 };
    nftw(path, open_folder, DESCRIPTORS, FTW_PHYS); // Some builds leave read-only folders.
    nftw(path, remove_entry, DESCRIPTORS, FTW_PHYS | FTW_DEPTH);
}

void rtk_worktree_close(rtk_worktree *tree) {
    if (tree->top) {
        // git forgets a worktree that is gone, but may refuse one that a build has damaged.
        rtk_remove_all(tree->top);
        rtk_child git = {.must_finish = true};
        if (!RTK_GIT(&git, "--git-dir", tree->git_dir, "worktree", "remove", "--force", tree->top))
            fprintf(stderr, "warning: git still lists %s; `git worktree prune` forgets it\n",
                    tree->top);
        rtk_child_free(&git);
    }
    if (tree->scratch) rtk_remove_all(tree->scratch);
    free(tree->carried.items);
    rtk_arena_free(&tree->arena);
}
