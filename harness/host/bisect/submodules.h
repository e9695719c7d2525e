// submodules.h: brings each submodule, at any depth, to the commit that its parent names.
#ifndef RTK_BISECT_SUBMODULES_H
#define RTK_BISECT_SUBMODULES_H

#include "host/bisect/tree.h"

bool rtk_submodules_follow(rtk_worktree *tree, rtk_error *error);

#endif
