// listing.h: a folder's real entries, merged with the names that the subject has added and removed.
#ifndef RTK_FILES_LISTING_H
#define RTK_FILES_LISTING_H

#include "host/files/call.h"

// 0 if the folder is empty, and otherwise what a call that needs it so should return.
long rtk_check_empty(rtk_trapped_call *call, rtk_file_node *folder);

#endif
