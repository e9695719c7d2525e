// tree.h: the temporary worktree in which each commit is built. The user's checkout is only read.
#ifndef RTK_BISECT_TREE_H
#define RTK_BISECT_TREE_H

#include "host/bisect/child.h"

// The paths are absolute, and the strings live in the arena.
typedef struct rtk_worktree {
    const char *home;    // The top of the user's checkout.
    const char *git_dir; // Its own .git folder.
    const char *scratch; // Holds the worktree and all else that we write. NULL until it is made.
    const char *top;     // Of the worktree.
    const char *folder;  // The worktree's counterpart of the working folder.
    rtk_strings carried; // Files, from the top. Their copies are under `scratch`.
    rtk_arena arena;
} rtk_worktree;

// Finds the repository around the working folder. Whatever this returns, the caller closes `out`.
bool rtk_worktree_find(rtk_worktree *out, rtk_error *error);
// The full hash, or NULL on an error. `option` is for the message.
const char *rtk_worktree_resolve(rtk_worktree *tree, const char *option, const char *name,
                                 rtk_error *error);
bool rtk_worktree_is_ancestor(const rtk_worktree *tree, const char *commit, const char *of);
// Makes the worktree, with no file in it yet.
bool rtk_worktree_create(rtk_worktree *tree, const char *commit, rtk_error *error);
// Leaves just the commit's own files, and nothing of an earlier build.
bool rtk_worktree_checkout(rtk_worktree *tree, const char *commit, rtk_error *error);
// The short hash and the subject.
const char *rtk_worktree_title(rtk_worktree *tree, const char *commit);
// Removes the worktree and the scratch folder, even after Ctrl-C.
void rtk_worktree_close(rtk_worktree *tree);

// What follows `top/` in `path`: "" for `top` itself, and NULL for a path outside it.
const char *rtk_path_within(const char *top, const char *path);
// Where a path of the user's lies below the top of their checkout, or NULL.
const char *rtk_worktree_place_of(rtk_worktree *tree, const char *path);
// Follows no link.
void rtk_remove_all(const char *path);

#endif
