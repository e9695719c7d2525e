// walk.c: see path_resolution(7) for the rules.
#include "host/files/walk.h"

#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "host/files/rights.h"

enum { MOST_LINKS = 40 };

long rtk_read_link(rtk_trapped_call *call, const rtk_file_node *link, char out[PATH_MAX]) {
    if (link->target) {
        snprintf(out, PATH_MAX, "%s", link->target);
    } else if (strcmp(link->real, "/proc/self") == 0) {
        snprintf(out, PATH_MAX, "%d", rtk_caller_facts(&call->caller)->process);
    } else if (strcmp(link->real, "/proc/thread-self") == 0) {
        snprintf(out, PATH_MAX, "%d/task/%d", rtk_caller_facts(&call->caller)->process,
                 call->caller.thread);
    } else {
        ssize_t size = readlink(link->real, out, PATH_MAX - 1);
        if (size < 0) return -errno;
        out[size] = '\0';
    }
    return 0;
}

bool rtk_is_magic_link(const rtk_file_node *link) {
    return link->real && fnmatch("/proc/[0-9]*/*", link->real, 0) == 0;
}

static rtk_file_node *behind_descriptor(rtk_trapped_call *call, pid_t thread, int descriptor,
                                        bool *is_private) {
    rtk_file_node *node =
        descriptor == AT_FDCWD ? rtk_private_working_folder(call->view, thread) : NULL;
    *is_private |= node != NULL;
    return node
               ? node
               : rtk_view_behind(call->view, rtk_proc_link_of(thread, descriptor).path, is_private);
}

rtk_file_node *rtk_follow_magic_link(rtk_trapped_call *call, const rtk_file_node *link,
                                     bool *is_private) {
    if (strcmp(strrchr(link->real, '/'), "/cwd") != 0)
        return rtk_view_behind(call->view, link->real, is_private);
    pid_t process = (pid_t)strtol(link->real + strlen("/proc/"), NULL, 10);
    return behind_descriptor(call, process, AT_FDCWD, is_private);
}

// Looks up `out->name` in the folder, and sets `out->node`, which is NULL if there is no such name.
static long step(rtk_trapped_call *call, rtk_file_node *folder, rtk_path_end *out) {
    if (!S_ISDIR(folder->status.st_mode)) return -ENOTDIR;
    bool is_dot = strcmp(out->name, ".") == 0, is_dots = strcmp(out->name, "..") == 0;
    bool has_entry = rtk_file_node_entry(folder, out->name) != NULL;
    out->is_private |= has_entry || folder->has_own_access || (is_dots && folder->is_changed);
    // Otherwise the lookup in the real folder makes this check.
    if (is_dot || is_dots || has_entry || folder->has_own_access) {
        long error = rtk_may(folder, X_OK);
        if (error) return error;
    }
    out->folder = is_dot || is_dots ? NULL : folder;
    out->node = is_dot    ? folder
                : is_dots ? rtk_view_parent(call->view, folder)
                          : rtk_view_child(call->view, folder, out->name);
    if (out->node || (errno == ENOENT && out->folder)) return 0;
    if (errno == EACCES && folder->has_own_access)
        return rtk_refuse_change(call, "retake may not enter the real folder");
    return -errno;
}

// What is left of the path. A symbolic link puts its text in front.
typedef struct remainder {
    char text[2 * PATH_MAX];
    const char *at;
    int links;
} remainder;

// Replaces `out->node`, a symbolic link in `folder`, with the node from which the walk goes on.
static long follow(rtk_trapped_call *call, rtk_file_node *folder, remainder *rest,
                   rtk_path_end *out) {
    if (++rest->links > MOST_LINKS) return -ELOOP;
    out->folder = NULL;
    if (rtk_is_magic_link(out->node)) {
        out->node = rtk_follow_magic_link(call, out->node, &out->is_private);
        return out->node ? 0 : -errno;
    }
    char target[PATH_MAX];
    long error = rtk_read_link(call, out->node, target);
    if (error) return error;
    size_t size = strlen(target), rest_size = strlen(rest->at) + 1;
    if (size + rest_size > sizeof rest->text) return -ENAMETOOLONG;
    memmove(rest->text + size, rest->at, rest_size);
    memcpy(rest->text, target, size); // NOLINT(bugprone-not-null-terminated-result)
    rest->at = rest->text;
    out->node = target[0] == '/' ? rtk_view_real(call->view, "/") : folder;
    return out->node ? 0 : -errno;
}

static long start(rtk_trapped_call *call, const rtk_path_argument *path, rtk_path_end *out) {
    if (!path->is_given && path->folder < 0) return -EBADF;
    out->node = path->text[0] == '/'
                    ? rtk_view_real(call->view, "/")
                    : behind_descriptor(call, call->caller.thread, path->folder, &out->is_private);
    if (out->node) return 0;
    if (errno == ENOENT) return -EBADF;
    return rtk_refuse_change(call, "retake can't look into the process (%s)", strerror(errno));
}

long rtk_walk(rtk_trapped_call *call, const rtk_path_argument *path, int flags, rtk_path_end *out) {
    *out = (rtk_path_end){0};
    if (path->is_given && !path->text[0] && !(flags & AT_EMPTY_PATH)) return -ENOENT;
    remainder rest;
    rest.at = memcpy(rest.text, path->text, strlen(path->text) + 1);
    rest.links = 0;
    long error = start(call, path, out);
    while (!error && *(rest.at += strspn(rest.at, "/"))) {
        rtk_file_node *folder = out->node;
        size_t size = strcspn(rest.at, "/");
        if (!folder) return -ENOENT;
        if (size > NAME_MAX) return -ENAMETOOLONG;
        snprintf(out->name, sizeof out->name, "%.*s", (int)size, rest.at);
        rest.at += size;
        bool is_last = !rest.at[strspn(rest.at, "/")];
        out->has_slash = is_last && *rest.at;
        error = step(call, folder, out);
        if (error || !out->node || !S_ISLNK(out->node->status.st_mode)) continue;
        bool stops =
            flags & (RTK_WALK_TO_NAME | (out->has_slash ? RTK_WALK_TO_FILE : AT_SYMLINK_NOFOLLOW));
        if (!is_last || !stops) error = follow(call, folder, &rest, out);
    }
    return error;
}

long rtk_walk_to_node(rtk_trapped_call *call, int flags, rtk_path_end *out) {
    long error =
        rtk_walk(call, &call->paths[0], flags & (AT_SYMLINK_NOFOLLOW | AT_EMPTY_PATH), out);
    if (error) return error;
    if (!out->node) return -ENOENT;
    return out->has_slash && !S_ISDIR(out->node->status.st_mode) ? -ENOTDIR : 0;
}

long rtk_walk_to_change(rtk_trapped_call *call, int flags, rtk_path_end *out) {
    long error = rtk_walk_to_node(call, flags, out);
    if (error == RTK_REFUSED || out->is_private) return error;
    return error || !out->node->is_changed ? RTK_LEAVE_TO_KERNEL : 0;
}
