// names.c: the calls that add, remove and move names. Their checks come in the kernel's order, so
// that a call with two faults fails with the same errno.
#include "host/files/names.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "host/files/copies.h"
#include "host/files/listing.h"
#include "host/files/rights.h"

static bool is_folder(const rtk_file_node *node) {
    return S_ISDIR(node->status.st_mode);
}

long rtk_walk_to_new_name(rtk_trapped_call *call, const rtk_path_argument *path, bool for_folder,
                          rtk_path_end *out) {
    long error = rtk_walk(call, path, RTK_WALK_TO_NAME, out);
    if (error) return error;
    if (out->node) return -EEXIST;
    return out->has_slash && !for_folder ? -ENOENT : 0;
}

static long make(rtk_trapped_call *call, mode_t mode, const char *target) {
    rtk_path_end end;
    rtk_file_node *node = NULL;
    long error = rtk_walk_to_new_name(call, &call->paths[0], S_ISDIR(mode), &end);
    if (!error) error = rtk_allow_new_name(call, end.folder);
    if (!error) error = rtk_make_node(call, end.folder, mode, &node);
    if (error) return error;
    if (target) {
        node->target = rtk_view_keep_text(call->view, target);
        node->status.st_size = (off_t)strlen(target);
    }
    rtk_view_link(call->view, end.folder, end.name, node);
    return 0;
}

long rtk_serve_mkdir(rtk_trapped_call *call) {
    return make(call, S_IFDIR | (call->values[0] & (ACCESSPERMS | S_ISVTX)), NULL);
}

long rtk_serve_mknod(rtk_trapped_call *call) {
    mode_t mode = call->values[0] & (S_IFMT | ALLPERMS);
    if (!(mode & S_IFMT)) mode |= S_IFREG;
    if (S_ISREG(mode) || S_ISFIFO(mode) || S_ISSOCK(mode)) return make(call, mode, NULL);
    if (!S_ISCHR(mode) && !S_ISBLK(mode)) return S_ISDIR(mode) ? -EPERM : -EINVAL;
    return geteuid() == 0 ? rtk_refuse_change(call, "retake makes no private device") : -EPERM;
}

long rtk_serve_symlink(rtk_trapped_call *call) {
    const char *target = call->paths[1].text;
    return target[0] ? make(call, S_IFLNK | ACCESSPERMS, target) : -ENOENT;
}

long rtk_serve_link(rtk_trapped_call *call) {
    if (call->flags & ~(AT_SYMLINK_FOLLOW | AT_EMPTY_PATH)) return -EINVAL;
    rtk_path_end from, to;
    int flags = call->flags & AT_SYMLINK_FOLLOW ? 0 : AT_SYMLINK_NOFOLLOW;
    long error = rtk_walk_to_node(call, flags | (call->flags & AT_EMPTY_PATH), &from);
    if (!error) error = rtk_walk_to_new_name(call, &call->paths[1], false, &to);
    if (error) return error;
    rtk_file_node *node = from.node;
    // On overlayfs a file's device isn't its folder's, so folders are compared.
    const rtk_file_node *home = is_folder(node) ? node : rtk_view_parent(call->view, node);
    if (!home || home->status.st_dev != to.folder->status.st_dev) return -EXDEV;
    // As under fs.protected_hardlinks, which distributions turn on.
    if (!rtk_is_owner(node) && (!S_ISREG(node->status.st_mode) || rtk_may(node, R_OK | W_OK)))
        return -EPERM;
    error = rtk_allow_new_name(call, to.folder);
    if (error) return error;
    if (is_folder(node)) return -EPERM;
    if (node->status.st_nlink == 0 && !node->is_linkable) return -ENOENT;
    rtk_view_link(call->view, to.folder, to.name, node);
    return 0;
}

long rtk_serve_unlink(rtk_trapped_call *call) {
    if (call->flags & ~AT_REMOVEDIR) return -EINVAL;
    bool wants_folder = call->flags & AT_REMOVEDIR;
    rtk_path_end end;
    long error = rtk_walk(call, &call->paths[0], RTK_WALK_TO_NAME, &end);
    if (error) return error;
    if (!end.folder && !wants_folder) return -EISDIR;
    if (!end.folder) return !end.name[0] ? -EBUSY : end.name[1] ? -ENOTEMPTY : -EINVAL;
    if (!end.node) return -ENOENT;
    if (end.has_slash && !wants_folder) return is_folder(end.node) ? -EISDIR : -ENOTDIR;
    error = rtk_allow_removal(call, end.folder, end.node);
    if (error) return error;
    if (is_folder(end.node) != wants_folder) return wants_folder ? -ENOTDIR : -EISDIR;
    error = wants_folder ? rtk_check_empty(call, end.node) : 0;
    if (error) return error;
    rtk_view_unlink(call->view, end.folder, end.name, end.node);
    rtk_view_release(call->view, end.node);
    return 0;
}

// Whether `inner` is `outer`, or lies somewhere below it.
static bool is_within(rtk_view *view, rtk_file_node *inner, const rtk_file_node *outer) {
    for (int depth = 0; inner && depth < PATH_MAX; depth++) {
        if (inner == outer) return true;
        rtk_file_node *parent = rtk_view_parent(view, inner);
        inner = parent == inner ? NULL : parent;
    }
    return false;
}

static long check_names(rtk_trapped_call *call, const rtk_path_end *from, const rtk_path_end *to) {
    bool exchanges = call->flags & RENAME_EXCHANGE, keeps = call->flags & RENAME_NOREPLACE;
    if (!from->folder) return -EBUSY;
    if (!to->folder) return keeps ? -EEXIST : -EBUSY;
    if (from->folder->status.st_dev != to->folder->status.st_dev) return -EXDEV;
    if (!from->node) return -ENOENT;
    if (keeps && to->node) return -EEXIST;
    if (exchanges && !to->node) return -ENOENT;
    if (exchanges && to->has_slash && !is_folder(to->node)) return -ENOTDIR;
    if (!is_folder(from->node) && (from->has_slash || (to->has_slash && !exchanges)))
        return -ENOTDIR;
    if (is_within(call->view, to->folder, from->node)) return -EINVAL;
    if (to->node && is_within(call->view, from->folder, to->node))
        return exchanges ? -EINVAL : -ENOTEMPTY;
    return 0;
}

static long check_rights(rtk_trapped_call *call, const rtk_path_end *from, const rtk_path_end *to) {
    bool exchanges = call->flags & RENAME_EXCHANGE, replaces = to->node && !exchanges;
    long error = rtk_allow_removal(call, from->folder, from->node);
    if (error) return error;
    error = to->node ? rtk_allow_removal(call, to->folder, to->node)
                     : rtk_allow_new_name(call, to->folder);
    if (error) return error;
    if (replaces && is_folder(from->node) != is_folder(to->node))
        return is_folder(from->node) ? -ENOTDIR : -EISDIR;
    // A folder that moves has its ".." rewritten.
    bool moves = from->folder != to->folder;
    if (moves && is_folder(from->node)) error = rtk_may(from->node, W_OK);
    if (!error && moves && exchanges && to->node && is_folder(to->node))
        error = rtk_may(to->node, W_OK);
    return !error && replaces && is_folder(to->node) ? rtk_check_empty(call, to->node) : error;
}

long rtk_serve_rename(rtk_trapped_call *call) {
    if (call->flags == RENAME_WHITEOUT)
        return rtk_refuse_change(call, "retake makes no private device");
    if (call->flags && call->flags != RENAME_NOREPLACE && call->flags != RENAME_EXCHANGE)
        return -EINVAL;
    rtk_path_end from, to;
    long error = rtk_walk(call, &call->paths[0], RTK_WALK_TO_NAME, &from);
    if (!error) error = rtk_walk(call, &call->paths[1], RTK_WALK_TO_NAME, &to);
    if (!error) error = check_names(call, &from, &to);
    if (error || from.node == to.node) return error;
    error = check_rights(call, &from, &to);
    if (error) return error;

    rtk_view *view = call->view;
    rtk_view_unlink(view, from.folder, from.name, from.node);
    if (to.node) rtk_view_unlink(view, to.folder, to.name, to.node);
    rtk_view_link(view, to.folder, to.name, from.node);
    if (call->flags & RENAME_EXCHANGE)
        rtk_view_link(view, from.folder, from.name, to.node);
    else if (to.node)
        rtk_view_release(view, to.node);
    return 0;
}
