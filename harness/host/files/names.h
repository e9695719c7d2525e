// names.h: what the calls that add a name to a folder have in common.
#ifndef RTK_FILES_NAMES_H
#define RTK_FILES_NAMES_H

#include "host/files/walk.h"

// Follows a path whose last name must be free. 0, or what the call should return.
long rtk_walk_to_new_name(rtk_trapped_call *call, const rtk_path_argument *path, bool for_folder,
                          rtk_path_end *out);

#endif
