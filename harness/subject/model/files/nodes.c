// nodes.c: asks through the host's file server, which gives a private copy its original's inode.
#include "subject/model/files/nodes.h"

#include <fcntl.h>

#include "subject/base/map.h"
#include "subject/base/memory.h"
#include "subject/base/system.h"

static rtk_map nodes; // By identity_of.

bool rtk_node_status(int folder, const char *path, struct stat *out) {
    // With a last argument of 0, the filter would take an fstat straight to the kernel.
    return (path ? RTK_SYSCALL(SYS_newfstatat, folder, path, out, AT_SYMLINK_NOFOLLOW)
                 : RTK_SYSCALL(SYS_fstat, folder, out, 0, 0, 0, -1)) == 0;
}

static uintptr_t identity_of(const struct stat *status) {
    return rtk_shared_key(status->st_dev, status->st_ino);
}

static rtk_file_node *add(const struct stat *status, uintptr_t key) {
    rtk_file_node *node = rtk_take(sizeof *node);
    node->contents.key = key;
    node->listing.key = rtk_shared_key(key, 1);
    node->locks.key = rtk_shared_key(key, 2);
    node->process_locks.key = rtk_shared_key(key, 3);
    *rtk_map_at(&nodes, identity_of(status)) = (uintptr_t)node;
    return node;
}

rtk_file_node *rtk_node_of(const struct stat *status) {
    if (S_ISCHR(status->st_mode)) return NULL;
    rtk_file_node *known = (rtk_file_node *)rtk_map_get(&nodes, identity_of(status));
    return known ? known : add(status, identity_of(status));
}

void rtk_node_renew(const rtk_thread *self, int folder, const char *path) {
    struct stat status = {0};
    if (rtk_node_status(folder, path, &status)) add(&status, rtk_shared_new_key(self));
}
