// shared_paths.h: the calls that name a file by its path. shared_files.h has the overview.
#ifndef RTK_MODEL_SHARED_PATHS_H
#define RTK_MODEL_SHARED_PATHS_H

#include "subject/run/thread.h"

// What a call does with its path, as a set of these. With none it finds out whether the file is
// there.
enum {
    RTK_PATH_KEEPS_LINK = 1, // A symbolic link at the end is not followed.
    RTK_PATH_CREATES = 2,    // If the name is free.
    RTK_PATH_REMOVES = 4,    // If it is taken.
    RTK_PATH_IS_BLIND = 8,   // It does the same whether or not the file was there.
    RTK_PATH_READS = 16,     // The file's contents or attributes.
    RTK_PATH_WRITES = 32,
    RTK_PATH_PERMITS = 64,   // Changes who may open the file.
    RTK_PATH_ENTERS = 128,   // Makes it the working folder.
    RTK_PATH_DESCENDS = 256, // libc goes on to look at anything under it, unseen.
    RTK_PATH_MAKE = RTK_PATH_KEEPS_LINK | RTK_PATH_CREATES,   // As mkdir does.
    RTK_PATH_UNLINK = RTK_PATH_KEEPS_LINK | RTK_PATH_REMOVES, // As unlink does.
};

// A path as openat takes it. One that is NULL or empty stands for `folder` itself.
typedef struct rtk_path_use {
    int folder;
    const char *path;
    unsigned how;
} rtk_path_use;

// Each of these does nothing outside control.

// Before the call. True if it is known to be about to create the file.
bool rtk_shared_paths_use(rtk_path_use use, uintptr_t pc);
// Before a rename, and before a hard link is made.
void rtk_shared_paths_rename(int from_folder, const char *from, int to_folder, const char *to,
                             uintptr_t pc);
void rtk_shared_paths_link(int from_folder, const char *from, int to_folder, const char *to,
                           uintptr_t pc);
// What an open with these flags does with its path.
unsigned rtk_shared_paths_how_to_open(int flags);
// After the call has made a folder.
void rtk_shared_paths_made_folder(int folder, const char *path);
// A number from which to name a temporary file, the same in every run.
uint64_t rtk_shared_paths_fresh_number(rtk_thread *self);

#endif
