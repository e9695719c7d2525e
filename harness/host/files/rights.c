// rights.c: the host runs as the same user as the subject, so it can ask the kernel about a real
// file, with its access lists and its mount. Only a mode that the subject has set is judged here.
#include "host/files/rights.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <sys/statvfs.h>
#include <sys/vfs.h>
#include <unistd.h>

bool rtk_is_owner(const rtk_file_node *node) {
    return geteuid() == 0 || geteuid() == node->status.st_uid;
}

bool rtk_is_in_group(gid_t group) {
    return group == getegid() || group_member(group);
}

long rtk_may(const rtk_file_node *node, int wanted) {
    if (!node->has_own_access)
        return faccessat(AT_FDCWD, node->real, wanted, AT_EACCESS) == 0 ? 0 : -errno;
    mode_t mode = node->status.st_mode, granted = mode;
    if (geteuid() == 0)
        granted = R_OK | W_OK | (S_ISDIR(mode) || mode & (S_IXUSR | S_IXGRP | S_IXOTH) ? X_OK : 0);
    else if (geteuid() == node->status.st_uid)
        granted = mode >> 6;
    else if (rtk_is_in_group(node->status.st_gid))
        granted = mode >> 3;
    return (mode_t)wanted & ~granted ? -EACCES : 0;
}

// Zero if it is unknown, or the subject's own.
static struct statfs file_system_of(const rtk_file_node *node) {
    struct statfs system;
    bool can_ask = node->real && !S_ISLNK(node->status.st_mode);
    return can_ask && statfs(node->real, &system) == 0 ? system : (struct statfs){0};
}

static bool is_kernels(const struct statfs *system) {
    enum { CONFIGFS_MAGIC = 0x62656570, MQUEUE_MAGIC = 0x19800202 };
    static const uint32_t types[] = {
        PROC_SUPER_MAGIC, SYSFS_MAGIC,      CGROUP_SUPER_MAGIC, CGROUP2_SUPER_MAGIC, DEBUGFS_MAGIC,
        TRACEFS_MAGIC,    SECURITYFS_MAGIC, SELINUX_MAGIC,      EFIVARFS_MAGIC,      BPF_FS_MAGIC,
        BINFMTFS_MAGIC,   PSTOREFS_MAGIC,   CONFIGFS_MAGIC,     MQUEUE_MAGIC,
    };
    for (size_t i = 0; i < RTK_COUNT(types); i++)
        if ((uint32_t)system->f_type == types[i]) return true;
    return false;
}

bool rtk_is_kernel_file(const rtk_file_node *node) {
    struct statfs system = file_system_of(node);
    return is_kernels(&system);
}

long rtk_allow_change(rtk_trapped_call *call, rtk_file_node *node) {
    struct statfs system = file_system_of(node);
    if (system.f_flags & ST_RDONLY) return -EROFS;
    if (is_kernels(&system)) return rtk_refuse_change(call, "the file is one of the kernel's own");
    if (rtk_caller_facts(&call->caller)->user != geteuid())
        return rtk_refuse_change(call, "the process has become another user");
    const rtk_file_node *folder = S_ISDIR(node->status.st_mode) ? NULL : node->parent;
    if (node->is_watched || (folder && folder->is_watched))
        return rtk_refuse_change(call,
                                 "the program watches it with inotify, and would get no event");
    call->session->would_change = true;
    return 0;
}

long rtk_allow_new_name(rtk_trapped_call *call, rtk_file_node *folder) {
    if (folder->status.st_nlink == 0) return -ENOENT;
    long error = rtk_may(folder, W_OK | X_OK);
    return error ? error : rtk_allow_change(call, folder);
}

long rtk_allow_removal(rtk_trapped_call *call, rtk_file_node *folder, rtk_file_node *node) {
    long error = rtk_allow_new_name(call, folder);
    if (error) return error;
    if (folder->status.st_mode & S_ISVTX && !rtk_is_owner(folder) && !rtk_is_owner(node))
        return -EPERM;
    struct statx mount;
    if (node->real && statx(AT_FDCWD, node->real, AT_SYMLINK_NOFOLLOW, 0, &mount) == 0) {
        if (mount.stx_attributes & (STATX_ATTR_IMMUTABLE | STATX_ATTR_APPEND)) return -EPERM;
        if (mount.stx_attributes & STATX_ATTR_MOUNT_ROOT) return -EBUSY;
    }
    return node->is_watched ? rtk_allow_change(call, node) : 0;
}
