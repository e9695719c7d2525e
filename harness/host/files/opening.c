// opening.c: open and its kin. The host opens the copy, and hands the descriptor to the caller.
#include <errno.h>
#include <fcntl.h>
#include <linux/openat2.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "host/binary/stand_ins.h"
#include "host/files/copies.h"
#include "host/files/rights.h"
#include "host/files/walk.h"

static bool writes(int flags) {
    return (flags & O_ACCMODE) != O_RDONLY || flags & O_TRUNC;
}

// The file may be a library that is about to be loaded. False if that would fail.
static bool prepare_to_load(rtk_trapped_call *call, rtk_file_node *node, int descriptor) {
    if (!rtk_is_elf(descriptor)) return true;
    char path[PATH_MAX];
    if (rtk_view_path(call->view, node, path)) rtk_stand_in_add(path, descriptor);
    struct statvfs system;
    return !node->copy || fstatvfs(descriptor, &system) != 0 || !(system.f_flag & ST_NOEXEC);
}

static long hand_over(rtk_trapped_call *call, rtk_file_node *node) {
    int flags = call->flags;
    bool is_file = S_ISREG(node->status.st_mode) || S_ISDIR(node->status.st_mode);
    if (S_ISFIFO(node->status.st_mode) && !(flags & (O_NONBLOCK | O_PATH)) &&
        (flags & O_ACCMODE) != O_RDWR)
        return rtk_refuse_change(call, "retake can't wait for the other end of a private FIFO");
    // The kernel hands over no O_PATH descriptor, so one for reading stands in for that.
    int own_flags = flags & (O_ACCMODE | O_APPEND | O_TRUNC | O_NONBLOCK | O_SYNC);
    if (!is_file) own_flags |= O_NONBLOCK;
    // ext4 writes a file that was truncated to the disk as it is closed, even if it was empty.
    if (is_file && rtk_file_node_status(node).st_size == 0 && flags & O_TRUNC) {
        own_flags &= ~O_TRUNC;
        utimensat(AT_FDCWD, node->copy, NULL, 0);
    }
    int own = open(rtk_file_node_backing(node), own_flags | O_NOCTTY | O_CLOEXEC);
    if (own < 0) return is_file ? rtk_refuse_for_errno(call) : -errno;
    if (!is_file) fcntl(own, F_SETFL, flags);
    if (S_ISREG(node->status.st_mode) && !writes(flags) && !prepare_to_load(call, node, own)) {
        close(own);
        return rtk_refuse_change(call,
                                 "code can't be loaded from $TMPDIR, which is mounted noexec");
    }
    node->may_be_written |= writes(flags);
    return rtk_caller_give(&call->caller, own, -1, flags);
}

static long create(rtk_trapped_call *call, const rtk_path_end *end, mode_t mode) {
    rtk_file_node *node = NULL;
    long error = rtk_allow_new_name(call, end->folder);
    if (!error) error = rtk_make_node(call, end->folder, S_IFREG | mode, &node);
    if (error) return error;
    long descriptor = hand_over(call, node);
    if (descriptor >= 0) rtk_view_link(call->view, end->folder, end->name, node);
    return descriptor;
}

static long create_nameless(rtk_trapped_call *call, rtk_file_node *folder, mode_t mode) {
    if ((call->flags & O_ACCMODE) == O_RDONLY) return -EINVAL;
    rtk_file_node *node = NULL;
    long error = rtk_may(folder, W_OK | X_OK);
    if (!error) error = rtk_make_node(call, folder, S_IFREG | mode, &node);
    if (error) return error;
    node->parent = folder;
    node->is_linkable = !(call->flags & O_EXCL);
    return hand_over(call, node);
}

// Such as /proc/self/oom_score_adj, which ends with the process.
static bool is_callers_own(rtk_trapped_call *call, const rtk_file_node *node) {
    char start[32];
    int size = snprintf(start, sizeof start, "/proc/%d/", rtk_caller_facts(&call->caller)->process);
    return node->real && strncmp(node->real, start, (size_t)size) == 0 && rtk_is_kernel_file(node);
}

static long prepare_to_write(rtk_trapped_call *call, rtk_file_node *node, bool needs_bytes) {
    long error = rtk_allow_change(call, node);
    if (!error) error = rtk_copy_node(call, node, needs_bytes);
    if (error) return error;
    rtk_view_touch(call->view, node);
    node->may_be_written = true;
    return 0;
}

static long open_existing(rtk_trapped_call *call, const rtk_path_end *end) {
    rtk_file_node *node = end->node;
    int flags = call->flags;
    mode_t mode = node->status.st_mode;
    if (flags & O_CREAT && S_ISDIR(mode)) return -EISDIR;
    if (S_ISLNK(mode) && !(flags & O_PATH)) return -ELOOP;
    if (S_ISDIR(mode) && writes(flags)) return -EISDIR;
    bool is_stored = (S_ISREG(mode) || S_ISBLK(mode)) && !node->is_nameless;
    bool changes = writes(flags) && is_stored && !is_callers_own(call, node);
    if (!changes && !end->is_private && !node->is_changed) {
        // The kernel finds this same file, so even O_CREAT makes nothing.
        return RTK_LEAVE_TO_KERNEL;
    }
    int wanted = ((flags & O_ACCMODE) == O_WRONLY ? 0 : R_OK) | (writes(flags) ? W_OK : 0);
    long error = flags & O_PATH ? 0 : rtk_may(node, wanted);
    if (error) return error;
    if (S_ISSOCK(mode) && !(flags & O_PATH)) return -ENXIO;
    if (changes) error = prepare_to_write(call, node, !(flags & O_TRUNC));
    if (S_ISLNK(mode)) error = rtk_copy_node(call, node, false);
    return error ? error : hand_over(call, node);
}

static long open_with(rtk_trapped_call *call, mode_t mode) {
    if (call->flags & O_PATH) call->flags &= O_PATH | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC;
    int flags = call->flags;
    bool is_exclusive = flags & O_CREAT && flags & O_EXCL;
    if (flags & O_CREAT && flags & O_DIRECTORY) return -EINVAL;
    rtk_path_end end;
    int how = (is_exclusive ? RTK_WALK_TO_NAME : 0) | (flags & O_CREAT ? RTK_WALK_TO_FILE : 0) |
              (flags & O_NOFOLLOW ? AT_SYMLINK_NOFOLLOW : 0);
    long error = rtk_walk(call, &call->paths[0], how, &end);
    bool only_reads = !writes(flags) && !(flags & O_CREAT);
    if (error != RTK_REFUSED && only_reads && !end.is_private && (error || !end.node))
        return RTK_LEAVE_TO_KERNEL;
    if (error) return error;
    if (flags & O_CREAT && end.has_slash && end.folder) return -EISDIR;
    if (!end.node) return flags & O_CREAT ? create(call, &end, mode & ALLPERMS) : -ENOENT;
    if (is_exclusive) return -EEXIST;
    if ((flags & O_DIRECTORY || end.has_slash) && !S_ISDIR(end.node->status.st_mode))
        return -ENOTDIR;
    if ((flags & O_TMPFILE) == O_TMPFILE) return create_nameless(call, end.node, mode & ALLPERMS);
    return open_existing(call, &end);
}

long rtk_serve_open(rtk_trapped_call *call) {
    return open_with(call, (mode_t)call->values[0]);
}

long rtk_serve_openat2(rtk_trapped_call *call) {
    struct open_how how;
    if (call->values[1] < sizeof how) return -EINVAL;
    long error = rtk_caller_read(&call->caller, call->values[0], &how, sizeof how);
    if (error) return error;
    call->flags = (int)how.flags;
    if (!writes(call->flags) && !(call->flags & O_CREAT) && !call->view->differs)
        return RTK_LEAVE_TO_KERNEL;
    // A single name that is no link meets every rule that `resolve` can set.
    const char *path = call->paths[0].text;
    rtk_path_end end;
    bool is_plain = how.resolve && !strchr(path, '/') &&
                    rtk_walk(call, &call->paths[0], RTK_WALK_TO_NAME, &end) == 0 && end.folder &&
                    (!end.node || !S_ISLNK(end.node->status.st_mode));
    if (how.resolve && !is_plain)
        return rtk_refuse_change(call, "retake doesn't follow `resolve` flags");
    return open_with(call, (mode_t)how.mode);
}

long rtk_serve_truncate(rtk_trapped_call *call) {
    off_t size = (off_t)call->values[0];
    rtk_path_end end;
    long error = size < 0 ? -EINVAL : rtk_walk_to_node(call, 0, &end);
    if (error) return error;
    if (!S_ISREG(end.node->status.st_mode))
        return S_ISDIR(end.node->status.st_mode) ? -EISDIR : -EINVAL;
    if (end.node->is_nameless) return truncate(end.node->real, size) == 0 ? 0 : -errno;
    error = rtk_may(end.node, W_OK);
    if (!error) error = prepare_to_write(call, end.node, size > 0);
    if (error) return error;
    return truncate(end.node->copy, size) == 0 ? 0 : -errno;
}

// A lock on the real file would be shared with the other jobs, and with the user's own programs.
// So the descriptor is moved to a copy, and the kernel then locks that.
long rtk_serve_flock(rtk_trapped_call *call) {
    rtk_path_end end;
    long error = rtk_walk_to_node(call, 0, &end);
    if (error) return error;
    rtk_file_node *node = end.node;
    bool is_file = S_ISREG(node->status.st_mode) || S_ISDIR(node->status.st_mode);
    if (is_file && !node->is_nameless && !(call->values[0] & LOCK_UN) && !rtk_is_kernel_file(node))
        error = rtk_copy_node(call, node, true);
    return error ? error : RTK_LEAVE_TO_KERNEL;
}
