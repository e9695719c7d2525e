// queries.c: the calls that only ask about a file. The kernel answers unless a change bears on it.
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/inotify.h>
#include <sys/sysmacros.h>
#include <sys/vfs.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "host/files/rights.h"
#include "host/files/walk.h"

// On both of our architectures, libc's struct stat is the kernel's.
long rtk_serve_stat(rtk_trapped_call *call) {
    rtk_path_end end;
    long error = rtk_walk_to_change(call, call->flags, &end);
    if (error) return error;
    struct stat status = rtk_file_node_status(end.node);
    return rtk_caller_write(&call->caller, call->values[0], &status, sizeof status);
}

static struct statx_timestamp timestamp_of(struct timespec time) {
    return (struct statx_timestamp){.tv_sec = time.tv_sec, .tv_nsec = (uint32_t)time.tv_nsec};
}

long rtk_serve_statx(rtk_trapped_call *call) {
    rtk_path_end end;
    long error = rtk_walk_to_change(call, call->flags, &end);
    if (error) return error;
    struct stat status = rtk_file_node_status(end.node);
    struct statx answer = {
        .stx_mask = STATX_BASIC_STATS,
        .stx_blksize = (uint32_t)status.st_blksize,
        .stx_nlink = (uint32_t)status.st_nlink,
        .stx_uid = status.st_uid,
        .stx_gid = status.st_gid,
        .stx_mode = (uint16_t)status.st_mode,
        .stx_ino = status.st_ino,
        .stx_size = (uint64_t)status.st_size,
        .stx_blocks = (uint64_t)status.st_blocks,
        .stx_atime = timestamp_of(status.st_atim),
        .stx_ctime = timestamp_of(status.st_ctim),
        .stx_mtime = timestamp_of(status.st_mtim),
        .stx_rdev_major = major(status.st_rdev),
        .stx_rdev_minor = minor(status.st_rdev),
        .stx_dev_major = major(status.st_dev),
        .stx_dev_minor = minor(status.st_dev),
    };
    return rtk_caller_write(&call->caller, call->values[1], &answer, sizeof answer);
}

long rtk_serve_statfs(rtk_trapped_call *call) {
    rtk_path_end end;
    long error = rtk_walk_to_change(call, 0, &end);
    if (error) return error;
    const rtk_file_node *node = end.node;
    while (!node->real) node = node->parent;
    struct statfs answer;
    if (statfs(node->real, &answer) != 0) return -errno;
    return rtk_caller_write(&call->caller, call->values[0], &answer, sizeof answer);
}

long rtk_serve_access(rtk_trapped_call *call) {
    int wanted = (int)call->values[0];
    if (wanted & ~(R_OK | W_OK | X_OK)) return -EINVAL;
    rtk_path_end end;
    long error = rtk_walk_to_change(call, call->flags, &end);
    if (error || wanted == F_OK || S_ISLNK(end.node->status.st_mode)) return error;
    return rtk_may(end.node, wanted);
}

// The kernel would name the copy, or the place that the file has been moved from.
static long name_open_file(rtk_trapped_call *call, const rtk_file_node *link, char out[PATH_MAX]) {
    bool is_private = false;
    rtk_file_node *node = rtk_follow_magic_link(call, link, &is_private);
    if (!node || node->is_nameless) return rtk_read_link(call, link, out);
    if (rtk_view_path(call->view, node, out)) return 0;
    if (!node->parent || !rtk_view_path(call->view, node->parent, out)) out[0] = '\0';
    size_t size = strlen(out);
    snprintf(out + size, PATH_MAX - size, "/%s (deleted)", node->name ? node->name : "#");
    return 0;
}

long rtk_serve_readlink(rtk_trapped_call *call) {
    int room = (int)call->values[1];
    if (room <= 0) return -EINVAL;
    rtk_path_end end;
    long error = rtk_walk_to_change(call, AT_SYMLINK_NOFOLLOW | AT_EMPTY_PATH, &end);
    if (error && (error != RTK_LEAVE_TO_KERNEL || !end.node)) return error;
    bool is_link = S_ISLNK(end.node->status.st_mode);
    bool is_magic = is_link && rtk_is_magic_link(end.node);
    if (error && !is_magic) return error;
    if (!is_link) return call->paths[0].text[0] ? -EINVAL : -ENOENT;
    char text[PATH_MAX];
    error = is_magic ? name_open_file(call, end.node, text) : rtk_read_link(call, end.node, text);
    if (error) return error;
    size_t size = strnlen(text, (size_t)room);
    error = rtk_caller_write(&call->caller, call->values[0], text, size);
    return error ? error : (long)size;
}

// `name` is NULL for the list of names. `where` is the address and the size of the caller's buffer.
static long read_attribute(rtk_trapped_call *call, const char *name, const uint64_t where[2]) {
    rtk_path_end end;
    long error = rtk_walk_to_change(call, call->flags, &end);
    if (error) return error;
    char bytes[XATTR_SIZE_MAX];
    size_t room = where[1] < sizeof bytes ? where[1] : sizeof bytes;
    const char *path = rtk_file_node_backing(end.node);
    bool is_link = S_ISLNK(end.node->status.st_mode);
    ssize_t size = name ? (is_link ? lgetxattr : getxattr)(path, name, bytes, room)
                        : (is_link ? llistxattr : listxattr)(path, bytes, room);
    if (size < 0) return -errno;
    if (room) error = rtk_caller_write(&call->caller, where[0], bytes, (size_t)size);
    return error ? error : size;
}

long rtk_serve_getxattr(rtk_trapped_call *call) {
    char name[XATTR_NAME_MAX + 1];
    if (rtk_caller_read_text(&call->caller, call->values[0], name, sizeof name))
        return RTK_LEAVE_TO_KERNEL;
    return read_attribute(call, name, &call->values[1]);
}

long rtk_serve_listxattr(rtk_trapped_call *call) {
    return read_attribute(call, NULL, &call->values[0]);
}

// Whether the kernel, left to itself, comes to the node's real file, if by another way.
static bool kernel_finds(rtk_trapped_call *call, const rtk_file_node *node) {
    const rtk_path_argument *path = &call->paths[0];
    int folder = open(rtk_proc_link_of(call->caller.thread, path->folder).path, O_PATH | O_CLOEXEC);
    struct stat status;
    bool finds = fstatat(folder, path->text, &status, 0) == 0 &&
                 status.st_dev == node->status.st_dev && status.st_ino == node->status.st_ino;
    if (folder >= 0) close(folder);
    return finds;
}

// Only the kernel can start a program, and it can't be given another path.
long rtk_serve_exec(rtk_trapped_call *call) {
    if (!call->paths[0].text[0]) return RTK_LEAVE_TO_KERNEL;
    rtk_path_end end;
    long error = rtk_walk_to_change(call, call->flags, &end);
    if (!error) error = S_ISREG(end.node->status.st_mode) ? rtk_may(end.node, X_OK) : -EACCES;
    if (error) return error;
    if (!end.node->copy && kernel_finds(call, end.node) && access(end.node->real, X_OK) == 0)
        return RTK_LEAVE_TO_KERNEL;
    return rtk_refuse_change(call,
                             "the kernel can't start a program that the run has made or moved");
}

// The kernel reports no private change, so a later one to what is watched is refused.
long rtk_serve_watch(rtk_trapped_call *call) {
    rtk_path_end end;
    long error =
        rtk_walk_to_node(call, call->values[1] & IN_DONT_FOLLOW ? AT_SYMLINK_NOFOLLOW : 0, &end);
    if (error) return error;
    rtk_file_node *node = end.node;
    if (node->may_be_written && S_ISREG(node->status.st_mode))
        return rtk_refuse_change(call, "the run writes to that file, and would get no event");
    node->is_watched = call->view->needs_rewind = true;
    if (!end.is_private) return RTK_LEAVE_TO_KERNEL;
    long own = rtk_caller_borrow(&call->caller, (int)call->values[0]);
    if (own < 0)
        return own == -EBADF ? own : rtk_refuse_change(call, "retake can't reach the descriptor");
    long watch =
        inotify_add_watch((int)own, rtk_file_node_backing(node), (uint32_t)call->values[1]);
    if (watch < 0) watch = -errno;
    close((int)own);
    return watch;
}

long rtk_serve_if_unchanged(rtk_trapped_call *call) {
    rtk_path_end end;
    long error = rtk_walk_to_change(call, call->flags | AT_EMPTY_PATH, &end);
    return error ? error : rtk_refuse_change(call, "retake can't answer that for a changed file");
}
