// sockets.c: binding a Unix socket to a path makes a file. The host borrows the caller's socket,
// and binds or connects it to a name in the scratch folder.
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "host/files/names.h"
#include "host/files/rights.h"

// Makes the address the call's path. False if it is no path.
static bool read_address(rtk_trapped_call *call) {
    struct sockaddr_un address = {0};
    size_t size = (socklen_t)call->values[2];
    if (size > sizeof address || rtk_caller_read(&call->caller, call->values[1], &address, size) ||
        address.sun_family != AF_UNIX || !address.sun_path[0])
        return false;
    rtk_path_argument *path = &call->paths[0];
    snprintf(path->text, sizeof path->text, "%.*s", (int)sizeof address.sun_path, address.sun_path);
    return path->is_given = true;
}

static long borrow_socket(rtk_trapped_call *call) {
    long own = rtk_caller_borrow(&call->caller, (int)call->values[0]);
    return own >= 0 || own == -EBADF ? own
                                     : rtk_refuse_change(call, "retake can't reach the socket");
}

// Returns what bind or connect should. An address is short, so it names the folder by a descriptor.
static long use_path(int socket, const char *path, bool binds) {
    const char *name = strrchr(path, '/') + 1;
    char folder_path[PATH_MAX];
    snprintf(folder_path, sizeof folder_path, "%.*s", (int)(name - path), path);
    int folder = open(folder_path, O_PATH | O_CLOEXEC);
    if (folder < 0) return -errno;
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    snprintf(address.sun_path, sizeof address.sun_path, "/proc/self/fd/%d/%.80s", folder, name);
    const struct sockaddr *any = (const struct sockaddr *)&address;
    int failed = binds ? bind(socket, any, sizeof address) : connect(socket, any, sizeof address);
    long result = failed ? -errno : 0;
    close(folder);
    return result;
}

static long bind_privately(rtk_trapped_call *call, int socket, const rtk_path_end *end) {
    int type = 0;
    if (getsockopt(socket, SOL_SOCKET, SO_TYPE, &type, &(socklen_t){sizeof type})) return -errno;
    // Each datagram may name the path, and the server hears of none.
    if (type == SOCK_DGRAM)
        return rtk_refuse_change(call, "no datagram could find a private socket");
    rtk_view *view = call->view;
    const char *path = rtk_scratch_name(&view->scratch, &view->arenas[view->depth]);
    if (!path) return rtk_refuse_for_errno(call);
    long error = use_path(socket, path, true);
    if (error) return error;
    mode_t mode = S_IFSOCK | (ACCESSPERMS & ~rtk_caller_facts(&call->caller)->umask);
    rtk_file_node *node = rtk_view_make(view, end->folder, mode);
    if (!rtk_view_adopt(view, node, path)) return rtk_refuse_for_errno(call);
    rtk_view_link(view, end->folder, end->name, node);
    return 0;
}

long rtk_serve_bind(rtk_trapped_call *call) {
    if (!read_address(call)) return RTK_LEAVE_TO_KERNEL;
    rtk_path_end end;
    long error = rtk_walk_to_new_name(call, &call->paths[0], false, &end);
    if (!error) error = rtk_allow_new_name(call, end.folder);
    if (error) return error == -EEXIST ? -EADDRINUSE : error;
    long socket = borrow_socket(call);
    if (socket < 0) return socket;
    error = bind_privately(call, (int)socket, &end);
    close((int)socket);
    return error;
}

long rtk_serve_connect(rtk_trapped_call *call) {
    if (!read_address(call)) return RTK_LEAVE_TO_KERNEL;
    rtk_path_end end;
    long error = rtk_walk_to_change(call, 0, &end);
    if (!error) error = rtk_may(end.node, W_OK);
    if (error) return error;
    if (!S_ISSOCK(end.node->status.st_mode)) return -ECONNREFUSED;
    long socket = borrow_socket(call);
    if (socket < 0) return socket;
    // The server must never wait.
    int flags = fcntl((int)socket, F_GETFL);
    fcntl((int)socket, F_SETFL, flags | O_NONBLOCK);
    error = use_path((int)socket, rtk_file_node_backing(end.node), false);
    fcntl((int)socket, F_SETFL, flags);
    close((int)socket);
    if (error != -EAGAIN || flags & O_NONBLOCK) return error;
    return rtk_refuse_change(call, "retake can't wait for room at a private socket");
}
