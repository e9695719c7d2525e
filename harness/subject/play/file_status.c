// file_status.c: tapes a file's status in a form that is the same on every architecture.
#include "subject/play/file_status.h"

#include "subject/play/file_names.h"

typedef struct taped_status {
    int64_t mode, size, blocks, links;
    struct timespec used, modified, changed;
} taped_status;

void rtk_file_status_replay(const char *name, bool is_link, bool has_own_size,
                            struct stat *status) {
    taped_status it = {status->st_mode, status->st_size, status->st_blocks, (long)status->st_nlink,
                       status->st_atim, status->st_mtim, status->st_ctim};
    rtk_tape_value(rtk_file_source(is_link ? "link status" : "status", name), &it, sizeof it);
    // A folder that has become a file is a change, which the game must see.
    if (!S_ISLNK(it.mode) && !S_ISLNK(status->st_mode) &&
        S_ISDIR(it.mode) != S_ISDIR(status->st_mode))
        return;
    status->st_mode = (mode_t)it.mode;
    status->st_nlink = (nlink_t)it.links;
    status->st_atim = it.used;
    status->st_mtim = it.modified;
    status->st_ctim = it.changed;
    if (has_own_size && S_ISREG(it.mode)) return;
    status->st_size = it.size;
    status->st_blocks = it.blocks;
}
