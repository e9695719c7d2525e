// rights.h: whether a change may be made: by the caller, as the kernel would judge, and in private.
// Each function that returns a long returns 0, or else what the call should.
#ifndef RTK_FILES_RIGHTS_H
#define RTK_FILES_RIGHTS_H

#include "host/files/call.h"

// `wanted` is made of R_OK, W_OK and X_OK.
long rtk_may(const rtk_file_node *node, int wanted);
bool rtk_is_owner(const rtk_file_node *node);
bool rtk_is_in_group(gid_t group);

// Whether it lies in a file system such as /proc, where a write is an order to the kernel.
bool rtk_is_kernel_file(const rtk_file_node *node);
// The last check before a node changes.
long rtk_allow_change(rtk_trapped_call *call, rtk_file_node *node);
// All the checks for adding a name to a folder, and for taking one that leads to `node` away.
long rtk_allow_new_name(rtk_trapped_call *call, rtk_file_node *folder);
long rtk_allow_removal(rtk_trapped_call *call, rtk_file_node *folder, rtk_file_node *node);

#endif
