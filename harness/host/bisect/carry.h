// carry.h: the files that come from the user's checkout. They are copied once, at the start, so the
// user can go on editing them.
#ifndef RTK_BISECT_CARRY_H
#define RTK_BISECT_CARRY_H

#include "host/bisect/tree.h"

// Keeps a file, or those in a folder that git doesn't ignore.
bool rtk_carry_keep(rtk_worktree *tree, const char *path, rtk_error *error);
// Lays the kept files over the commit's own, and makes the working folder if the commit lacks it.
bool rtk_carry_in(rtk_worktree *tree, rtk_error *error);
// `to` must not exist. Its folders are made.
bool rtk_copy_file(const char *from, const char *to, rtk_error *error);

#endif
