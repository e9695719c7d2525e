// nodes.h: the files and folders that a run has met, by their device and inode.
#ifndef RTK_MODEL_FILES_NODES_H
#define RTK_MODEL_FILES_NODES_H

#include <sys/stat.h>

#include "subject/model/files/sharing.h"

typedef struct rtk_file_node {
    rtk_shared contents; // With the size, the times and the other attributes.
    // Of a folder. Changes to two of its names commute, and a listing commutes with neither. So
    // here the listing is the exclusive touch.
    rtk_shared listing;
    rtk_shared locks;         // Of open file descriptions: flock's and F_OFD_SETLK's.
    rtk_shared process_locks; // F_SETLK's, which don't keep one thread from another.
    uint32_t lock_holders;    // Descriptions that may hold a lock.
    bool has_process_lock;
} rtk_file_node;

// As lstat sees the path under `folder`, or for a NULL path as fstat sees `folder` itself. False if
// there is no such file. It leaves errno alone.
bool rtk_node_status(int folder, const char *path, struct stat *out);
// NULL for a character device, such as /dev/null, which holds nothing.
rtk_file_node *rtk_node_of(const struct stat *status);
// The thread has just made this file, perhaps in the inode of one that is gone.
void rtk_node_renew(const rtk_thread *self, int folder, const char *path);

#endif
