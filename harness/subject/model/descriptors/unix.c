// unix.c: Unix sockets of each type. The kernel carries the data, and the model keeps the names.
//
// A name in the kernel would be shared by every job of a search. So the real socket is bound to a
// name that the kernel makes up, its *alias*, and each address is translated on its way in or out.
// To bind a path also makes the socket's file, which then stands for the socket as it does in
// Linux: by its inode, whatever path leads there.
#include <fcntl.h>
#include <stddef.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/un.h>

#include "common/base/hash.h"
#include "subject/base/format.h"
#include "subject/base/memory.h"
#include "subject/detect/happens_before.h"
#include "subject/model/descriptors/outside.h"
#include "subject/model/descriptors/rights.h"
#include "subject/model/descriptors/sockets.h"
#include "subject/run/effects.h"

enum { PATH_OFFSET = offsetof(struct sockaddr_un, sun_path) };

typedef struct unix_socket unix_socket;

typedef struct binding {
    struct binding *earlier;
    unix_socket *socket;
    uint64_t key; // A hash of the abstract name, or of the file's device and inode.
    rtk_address name, alias;
} binding;

struct unix_socket {
    rtk_description description;
    int type;
    bool shut_writes;
    const binding *binding; // Its listener's, if it was accepted. May be NULL.
    rtk_rights *rights;
    // A listener's connections that have yet to be accepted, in the kernel's order.
    unix_socket *first_unaccepted, *next_unaccepted;
};

static const rtk_description_kind kind;
static binding *bindings;

static unix_socket *make(int type) {
    unix_socket *it = rtk_description_new(&kind, sizeof *it);
    it->type = type == SOCK_RAW ? SOCK_DGRAM : type;
    it->description.is_byte_stream = type == SOCK_STREAM;
    return it;
}

static void pair(unix_socket *a, unix_socket *b) {
    a->description.peer = &b->description;
    b->description.peer = &a->description;
}

static const char *path_of(const rtk_address *address) {
    return (const char *)&address->storage + PATH_OFFSET;
}

static bool is_well_formed(const rtk_address *address) {
    return address->size > PATH_OFFSET && address->size <= sizeof(struct sockaddr_un) &&
           address->storage.ss_family == AF_UNIX;
}

// An abstract name is private to a type of socket.
static long find_key(const unix_socket *it, const rtk_address *address, uint64_t *key) {
    const char *path = path_of(address);
    struct stat status = {0};
    if (*path) {
        long error = RTK_OUTSIDE_CALL(SYS_newfstatat, AT_FDCWD, path, &status, 0);
        if (error) return error;
        if (!S_ISSOCK(status.st_mode)) return -ECONNREFUSED;
    }
    *key = *path ? rtk_hash_pair(status.st_dev, status.st_ino)
                 : rtk_hash_pair(rtk_hash_bytes(path, address->size - PATH_OFFSET),
                                 (uint64_t)it->type);
    *key |= UINT64_C(1) << 63; // No port's key is so large, and nor is 0.
    return 0;
}

static const binding *binding_with(uint64_t key) {
    const binding *it = bindings;
    while (it && it->key != key) it = it->earlier;
    return it;
}

static long claim_name(const unix_socket *it, rtk_address *name, uint64_t *key) {
    const char *path = path_of(name);
    if (*path) {
        name->size = (socklen_t)(PATH_OFFSET + strlen(path) + 1);
        long error = RTK_OUTSIDE_CALL(SYS_mknodat, AT_FDCWD, path, S_IFSOCK | ACCESSPERMS, 0);
        if (error) return error == -EEXIST ? -EADDRINUSE : error;
    }
    long error = find_key(it, name, key);
    const binding *rival = error || *path ? NULL : binding_with(*key);
    return rival && !rival->socket->description.is_closed ? -EADDRINUSE : error;
}

static bool is_taken(const char *path) {
    struct stat status;
    return *path && !RTK_OUTSIDE_CALL(SYS_newfstatat, AT_FDCWD, path, &status, AT_SYMLINK_NOFOLLOW);
}

static long bind_to(const rtk_io *call, rtk_description *description, const rtk_address *address) {
    (void)call;
    unix_socket *it = (unix_socket *)description;
    rtk_address name = *address;
    if (name.size == PATH_OFFSET && name.storage.ss_family == AF_UNIX) {
        // The program asks for any name, which Linux makes of five hexadecimal digits.
        enum { DIGITS = 5, FIRST = 0x10000 };
        static unsigned made_up;
        if (it->binding) return 0;
        rtk_format((char *)path_of(&name) + 1, DIGITS + 1, "%x", FIRST + made_up++);
        name.size += 1 + DIGITS;
    }
    if (!is_well_formed(&name)) return -EINVAL;
    if (it->binding) return is_taken(path_of(&name)) ? -EADDRINUSE : -EINVAL;
    uint64_t key = 0;
    long error = claim_name(it, &name, &key);
    if (!error)
        error = RTK_SYSCALL(SYS_bind, description->carrier, &(sa_family_t){AF_UNIX}, PATH_OFFSET);
    if (error) return error;
    binding *fresh = rtk_take(sizeof *fresh);
    *fresh = (binding){bindings, it, key, name, {.size = sizeof fresh->alias.storage}};
    RTK_SYSCALL(SYS_getsockname, description->carrier, &fresh->alias.storage, &fresh->alias.size);
    it->binding = bindings = fresh;
    rtk_outside_note_bound(key);
    return 0;
}

// Finds the open socket that has the name. It may return RTK_GOES_OUTSIDE.
static long route(const rtk_io *call, unix_socket *it, const rtk_address *address,
                  const binding **out) {
    uint64_t key = 0;
    long error = is_well_formed(address) ? find_key(it, address, &key) : -EINVAL;
    if (error) return error;
    *out = binding_with(key);
    if (*out && (*out)->socket->description.is_closed) return -ECONNREFUSED;
    if (*out) return (*out)->socket->type == it->type ? 0 : -EPROTOTYPE;
    // A socket's file that the program hasn't made is somebody else's.
    if (*path_of(address))
        rtk_outside_require_allowed_at(call, &address->storage, address->size);
    else if (rtk_outside_is_refused(call, key, &address->storage, address->size))
        return -ECONNREFUSED;
    rtk_description_disown(&it->description);
    return RTK_GOES_OUTSIDE;
}

static rtk_address name_of(const binding *it) {
    return it ? it->name : (rtk_address){{.ss_family = AF_UNIX}, PATH_OFFSET};
}

static const binding *binding_known_as(const rtk_address *alias) {
    const binding *it = bindings;
    while (it && (it->alias.size != alias->size ||
                  memcmp(&it->alias.storage, &alias->storage, alias->size) != 0))
        it = it->earlier;
    return it;
}

static long receive(const rtk_io *call, rtk_description *description, struct msghdr *message,
                    int flags) {
    (void)call;
    unix_socket *it = (unix_socket *)description;
    rtk_address from = {0};
    struct msghdr real = *message;
    real.msg_name = &from.storage;
    real.msg_namelen = sizeof from.storage;
    rtk_kernel_will_fill(&real);
    long result = RTK_SYSCALL(SYS_recvmsg, description->carrier, &real, flags | MSG_DONTWAIT);
    // A shutdown ends a receive of a datagram only if that would wait.
    if (result == -EAGAIN && !(flags & MSG_DONTWAIT) && it->type == SOCK_DGRAM &&
        rtk_kernel_ready(description) & POLLRDHUP && rtk_description_blocks(description))
        result = real.msg_namelen = real.msg_controllen = real.msg_flags = 0;
    if (result < 0) return result;
    from.size = real.msg_namelen;
    const binding *sender = from.size ? binding_known_as(&from) : NULL;
    from = sender ? sender->name : (rtk_address){0};
    if (message->msg_name)
        rtk_message_put_address(message->msg_name, &message->msg_namelen, &from.storage, from.size);
    message->msg_controllen = real.msg_controllen;
    message->msg_flags = real.msg_flags;
    rtk_rights_note_received(&it->rights, message);
    return result;
}

static long send_message(const rtk_io *call, rtk_description *description,
                         const struct msghdr *message, int flags) {
    unix_socket *it = (unix_socket *)description, *receiver = (unix_socket *)description->peer;
    struct msghdr real = *message;
    if (it->type == SOCK_DGRAM && message->msg_name && message->msg_namelen) {
        rtk_address address = {.size = message->msg_namelen};
        if (address.size > sizeof address.storage) return -EINVAL;
        memcpy(&address.storage, message->msg_name, address.size);
        if (it->shut_writes) return -EPIPE;
        const binding *found = NULL;
        long error = route(call, it, &address, &found);
        if (error) return error;
        receiver = found->socket;
        real.msg_name = (void *)&found->alias.storage;
        real.msg_namelen = found->alias.size;
        rtk_depend((uintptr_t)receiver, RTK_EFFECT_READ);
    }
    long result =
        RTK_SYSCALL(SYS_sendmsg, description->carrier, &real, flags | MSG_DONTWAIT | MSG_NOSIGNAL);
    if (result < 0 || !receiver) return result;
    if (result || !description->is_byte_stream) rtk_rights_note_sent(&receiver->rights, message);
    rtk_description_deliver(&receiver->description, 0);
    return result;
}

static long listen_for(rtk_description *description, int backlog) {
    return RTK_SYSCALL(SYS_listen, description->carrier, backlog);
}

static long accept_one(rtk_description *description, int flags, rtk_address *peer) {
    unix_socket *it = (unix_socket *)description, *server = it->first_unaccepted;
    if (!server) {
        // Only the kernel knows why there is nothing to accept. After a shutdown it tells only a
        // caller that would wait.
        long error = rtk_kernel_call_at_once(description, SYS_accept, NULL, 0);
        if (error >= 0) RTK_SYSCALL(SYS_close, error);
        if (error < 0 && error != -EAGAIN) return error;
        bool is_shut = rtk_kernel_ready(description) & POLLRDHUP;
        return is_shut && rtk_description_blocks(description) ? -EINVAL : -EAGAIN;
    }
    long number = RTK_SYSCALL(SYS_accept4, description->carrier, NULL, NULL, flags);
    if (number < 0) return number;
    it->first_unaccepted = server->next_unaccepted;
    *peer = name_of(((unix_socket *)server->description.peer)->binding);
    return rtk_description_add_number(&server->description, (int)number);
}

static long connect_to(const rtk_io *call, rtk_description *description,
                       const rtk_address *address) {
    unix_socket *it = (unix_socket *)description;
    if (it->type == SOCK_DGRAM && address->storage.ss_family == AF_UNSPEC) {
        long error =
            RTK_SYSCALL(SYS_connect, description->carrier, &address->storage, address->size);
        if (!error) description->peer = NULL;
        return error;
    }
    const binding *found = NULL;
    long error = route(call, it, address, &found);
    if (error) return error;
    unix_socket *other = found->socket;
    error =
        rtk_kernel_call_at_once(description, SYS_connect, &found->alias.storage, found->alias.size);
    if (error) return error;
    if (it->type == SOCK_DGRAM) {
        description->peer = &other->description;
        return 0;
    }
    unix_socket *server = make(it->type), **link = &other->first_unaccepted;
    server->binding = found;
    pair(it, server);
    while (*link) link = &(*link)->next_unaccepted;
    *link = server;
    rtk_order_acquire(call->self, rtk_listening_key(&other->description));
    rtk_description_deliver(&other->description, 0);
    return 0;
}

static long shut_down(rtk_description *description, int how) {
    ((unix_socket *)description)->shut_writes |= how != SHUT_RD;
    if (description->peer) rtk_description_deliver(description->peer, 0);
    return RTK_SYSCALL(SYS_shutdown, description->carrier, how);
}

static long name(rtk_description *description, bool of_peer, rtk_address *out) {
    out->size = sizeof out->storage;
    long error = RTK_SYSCALL(of_peer ? SYS_getpeername : SYS_getsockname, description->carrier,
                             &out->storage, &out->size);
    if (!error) *out = name_of(binding_known_as(out));
    return error;
}

static void close_socket(rtk_description *description) {
    unix_socket *it = (unix_socket *)description;
    rtk_rights_discard(&it->rights);
    for (unix_socket *server = it->first_unaccepted; server; server = server->next_unaccepted) {
        rtk_description_deliver(server->description.peer, 0);
        rtk_description_close_if_unused(&server->description);
    }
}

static bool is_reachable(const rtk_description *description) {
    const unix_socket *it = (const unix_socket *)description;
    return it->binding && it->binding->socket == it;
}

static const rtk_socket_operations operations = {
    .bind = bind_to,
    .listen = listen_for,
    .accept = accept_one,
    .connect = connect_to,
    .shutdown = shut_down,
    .name = name,
    .is_reachable = is_reachable,
};

static const rtk_description_kind kind = {
    "a Unix socket",       true,
    rtk_kernel_ready,      .receive = receive,
    .send = send_message,  .close = close_socket,
    .socket = &operations,
};

void rtk_unix_adopt(int number, int type) {
    rtk_description_add_number(&make(type)->description, number);
}

void rtk_unix_adopt_pair(const int numbers[2], int type) {
    unix_socket *ends[2] = {make(type), make(type)};
    pair(ends[0], ends[1]);
    for (int i = 0; i < 2; i++) rtk_description_add_number(&ends[i]->description, numbers[i]);
}
