// patches.h: the changes of --patch, which each commit gets before it is built.
#ifndef RTK_BISECT_PATCHES_H
#define RTK_BISECT_PATCHES_H

#include "host/bisect/tree.h"

// Checks each patch and keeps a copy, so that the user can go on editing it.
bool rtk_patches_keep(rtk_worktree *tree, const rtk_strings *paths, rtk_error *error);
// NULL if each has been applied, or the commit has it already. Otherwise it says which can't be, in
// one line and then in git's words.
const char *rtk_patches_apply(rtk_worktree *tree, const rtk_strings *paths);

#endif
