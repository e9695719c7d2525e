// attributes.c: the calls that change a file's mode, owner, times or extended attributes. Only the
// last need a copy; the node holds the others.
#include <errno.h>
#include <fcntl.h>
#include <linux/fs.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/time.h>
#include <sys/xattr.h>
#include <unistd.h>
#include <utime.h>

#include "host/files/copies.h"
#include "host/files/rights.h"
#include "host/files/walk.h"

static long find(rtk_trapped_call *call, rtk_file_node **out) {
    if (call->flags & ~(AT_SYMLINK_NOFOLLOW | AT_EMPTY_PATH)) return -EINVAL;
    rtk_path_end end;
    long error = rtk_walk_to_node(call, call->flags, &end);
    *out = end.node;
    if (error || !end.node->is_nameless) return error;
    return end.is_private ? rtk_refuse_change(call, "a private link leads to a descriptor")
                          : RTK_LEAVE_TO_KERNEL;
}

static long begin_change(rtk_trapped_call *call, rtk_file_node *node) {
    long error = rtk_allow_change(call, node);
    if (error) return error;
    rtk_view_touch(call->view, node);
    node->may_be_written = true;
    return 0;
}

static void set_mode(rtk_file_node *node, mode_t mode) {
    node->status.st_mode = (node->status.st_mode & S_IFMT) | (mode & ALLPERMS);
    node->has_own_access = true;
    rtk_copy_mode(node);
}

long rtk_serve_chmod(rtk_trapped_call *call) {
    rtk_file_node *node;
    long error = find(call, &node);
    if (error) return error;
    if (S_ISLNK(node->status.st_mode)) return -EOPNOTSUPP;
    error = rtk_is_owner(node) ? begin_change(call, node) : -EPERM;
    if (!error) set_mode(node, (mode_t)call->values[0]);
    return error;
}

long rtk_serve_chown(rtk_trapped_call *call) {
    rtk_file_node *node;
    long error = find(call, &node);
    if (error) return error;
    struct stat *status = &node->status;
    uid_t user = (uid_t)call->values[0];
    gid_t group = (gid_t)call->values[1];
    if ((user != (uid_t)-1 || group != (gid_t)-1) && !rtk_is_owner(node)) return -EPERM;
    if (user == (uid_t)-1) user = status->st_uid;
    if (group == (gid_t)-1) group = status->st_gid;
    if (geteuid() != 0 &&
        (user != status->st_uid || (group != status->st_gid && !rtk_is_in_group(group))))
        return -EPERM;
    error = begin_change(call, node);
    if (error) return error;
    status->st_uid = user;
    status->st_gid = group;
    if (S_ISREG(status->st_mode))
        status->st_mode &= ~(S_ISUID | (status->st_mode & S_IXGRP ? S_ISGID : 0));
    return 0;
}

static long set_times(rtk_trapped_call *call, const struct timespec times[2]) {
    if (times[0].tv_nsec == UTIME_OMIT && times[1].tv_nsec == UTIME_OMIT) return 0;
    rtk_file_node *node;
    long error = find(call, &node);
    if (error) return error;
    for (int i = 0; i < 2; i++)
        if ((times[i].tv_nsec < 0 || times[i].tv_nsec >= 1000000000) &&
            times[i].tv_nsec != UTIME_NOW && times[i].tv_nsec != UTIME_OMIT)
            return -EINVAL;
    bool is_touch = times[0].tv_nsec == UTIME_NOW && times[1].tv_nsec == UTIME_NOW;
    if (!rtk_is_owner(node)) error = is_touch ? rtk_may(node, W_OK) : -EPERM;
    if (!error) error = begin_change(call, node);
    if (error) return error;
    struct timespec *fields[] = {&node->status.st_atim, &node->status.st_mtim};
    for (int i = 0; i < 2; i++)
        if (times[i].tv_nsec != UTIME_OMIT)
            *fields[i] = times[i].tv_nsec == UTIME_NOW ? node->status.st_ctim : times[i];
    return node->copy && utimensat(AT_FDCWD, node->copy, times, 0) != 0 ? -errno : 0;
}

static const struct timespec both_now[2] = {{.tv_nsec = UTIME_NOW}, {.tv_nsec = UTIME_NOW}};

long rtk_serve_utimensat(rtk_trapped_call *call) {
    if (!call->values[0]) return set_times(call, both_now);
    struct timespec times[2];
    long error = rtk_caller_read(&call->caller, call->values[0], times, sizeof times);
    return error ? error : set_times(call, times);
}

long rtk_serve_utimes(rtk_trapped_call *call) {
    if (!call->values[0]) return set_times(call, both_now);
    struct timeval given[2];
    long error = rtk_caller_read(&call->caller, call->values[0], given, sizeof given);
    if (error) return error;
    struct timespec times[2];
    for (int i = 0; i < 2; i++) {
        if (given[i].tv_usec < 0 || given[i].tv_usec >= 1000000) return -EINVAL;
        TIMEVAL_TO_TIMESPEC(&given[i], &times[i]);
    }
    return set_times(call, times);
}

long rtk_serve_utime(rtk_trapped_call *call) {
    if (!call->values[0]) return set_times(call, both_now);
    struct utimbuf given;
    long error = rtk_caller_read(&call->caller, call->values[0], &given, sizeof given);
    if (error) return error;
    return set_times(call, (struct timespec[]){{given.actime, 0}, {given.modtime, 0}});
}

// Tools such as cp and sed set a mode by way of an access list. One that only restates the mode is
// a 4-byte version and then the owner's, the group's and the others' entries.
static long set_access_list(rtk_trapped_call *call, rtk_file_node *node, const char *value,
                            size_t size) {
    struct {
        uint16_t tag, rights;
        uint32_t id;
    } entries[3];
    if (!value || size != sizeof(uint32_t) + sizeof entries)
        return rtk_refuse_change(call, "retake keeps no private access lists");
    memcpy(entries, value + sizeof(uint32_t), sizeof entries);
    long error = rtk_is_owner(node) ? begin_change(call, node) : -EPERM;
    if (error) return error;
    mode_t mode = node->status.st_mode & ~ACCESSPERMS;
    for (int i = 0; i < 3; i++) mode |= (entries[i].rights & 7U) << (6 - 3 * i);
    set_mode(node, mode);
    return 0;
}

// A `value` of NULL removes the attribute.
static long change_attribute(rtk_trapped_call *call, const char *value, size_t size, int flags) {
    char name[XATTR_NAME_MAX + 1];
    rtk_file_node *node = NULL;
    long error = rtk_caller_read_text(&call->caller, call->values[0], name, sizeof name);
    if (!error) error = find(call, &node);
    if (error) return error == -ENAMETOOLONG && !node ? -ERANGE : error;
    if (strncmp(name, "user.", strlen("user.")) != 0) {
        bool is_list = strncmp(name, "system.posix_acl_", strlen("system.posix_acl_")) == 0;
        if (!value && (!node->real || lgetxattr(node->real, name, NULL, 0) < 0))
            return is_list ? 0 : -ENODATA;
        if (strcmp(name, "system.posix_acl_access") == 0)
            return set_access_list(call, node, value, size);
        return rtk_refuse_change(call, "retake keeps only attributes named user.* private");
    }
    if (!S_ISREG(node->status.st_mode) && !S_ISDIR(node->status.st_mode)) return -EPERM;
    error = rtk_may(node, W_OK);
    if (!error) error = begin_change(call, node);
    if (!error) error = rtk_copy_node(call, node, true);
    if (error) return error;
    if ((value ? setxattr(node->copy, name, value, size, flags) : removexattr(node->copy, name)) ==
        0)
        return 0;
    return errno == EOPNOTSUPP ? rtk_refuse_for_errno(call) : -errno;
}

long rtk_serve_setxattr(rtk_trapped_call *call) {
    char value[XATTR_SIZE_MAX];
    size_t size = call->values[2];
    if (size > sizeof value) return -E2BIG;
    long error = rtk_caller_read(&call->caller, call->values[1], value, size);
    return error ? error : change_attribute(call, value, size, (int)call->values[3]);
}

long rtk_serve_removexattr(rtk_trapped_call *call) {
    return change_attribute(call, NULL, 0, 0);
}

// The filter sends only the requests with which file systems set things, such as chattr's.
long rtk_serve_ioctl(rtk_trapped_call *call) {
    unsigned request = (unsigned)call->values[0];
    // These two need a descriptor that is open for writing, which is a copy's.
    if (request == FICLONE || request == FICLONERANGE) return RTK_LEAVE_TO_KERNEL;
    rtk_file_node *node;
    long error = find(call, &node);
    if (error) return error;
    if (!S_ISREG(node->status.st_mode) && !S_ISDIR(node->status.st_mode))
        return RTK_LEAVE_TO_KERNEL;
    return rtk_refuse_change(call, "retake has no private form of the request %#x", request);
}
