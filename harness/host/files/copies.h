// copies.h: gives a node something in the scratch folder that the kernel can open and change.
// Each function returns 0, or else what the call should.
#ifndef RTK_FILES_COPIES_H
#define RTK_FILES_COPIES_H

#include "host/files/call.h"

// A real file that is larger isn't copied.
#define RTK_LARGEST_COPY (INT64_C(1) << 30)

// Makes the node's copy, if it has none. The caller's descriptors of the real file then lead to the
// copy.
long rtk_copy_node(rtk_trapped_call *call, rtk_file_node *node, bool needs_bytes);
// Makes a node, with a copy and no name, for the folder. The caller's umask is applied to `mode`.
long rtk_make_node(rtk_trapped_call *call, rtk_file_node *folder, mode_t mode, rtk_file_node **out);
// Call this when a node's mode has changed.
void rtk_copy_mode(const rtk_file_node *node);

#endif
