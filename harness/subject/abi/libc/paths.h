// paths.h: what the shims of calls about files share.
#ifndef RTK_ABI_LIBC_PATHS_H
#define RTK_ABI_LIBC_PATHS_H

#include <dirent.h>

#include "subject/abi/shim.h"
#include "subject/model/shared_files.h"
#include "subject/model/shared_paths.h"
#include "subject/model/waits.h"

// Each of these two tells the model of the call, if that is under control. Only in the shim itself.
#define RTK_USES_PATH(folder, path, how) \
    rtk_shared_paths_use((rtk_path_use){folder, path, how}, RTK_CALLER)
#define RTK_USES_FILE(descriptor, use) \
    (rtk_self ? rtk_shared_files_use(rtk_self, descriptor, use, RTK_CALLER) : (void)0)

// For a call that is a cancellation point. It comes first, before anything has an effect.
#define RTK_MAY_CANCEL(pc) (rtk_self ? rtk_cancellation_point(rtk_self, pc) : (void)0)

// As openat and mkdirat, for the program's call at `pc`.
int rtk_open_in(int folder, const char *path, int flags, mode_t mode, uintptr_t pc);
int rtk_make_folder_in(int folder, const char *path, mode_t mode, uintptr_t pc);
// As opendir, for a path that rtk_pads_have accepts.
DIR *rtk_open_folder_of_pads(const char *path);
// As faccessat, with no step.
int rtk_access_in(int folder, const char *path, int mode, int flags);

#endif
