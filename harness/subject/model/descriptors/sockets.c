// sockets.c: what the calls on a socket do whatever its kind: steps, waits, addresses and timeouts.
#include "subject/model/descriptors/sockets.h"

#include <netinet/in.h>
#include <string.h>
#include <sys/time.h>

#include "subject/detect/happens_before.h"
#include "subject/model/access.h"
#include "subject/model/descriptors/outside.h"
#include "subject/model/descriptors/socket_calls.h"
#include "subject/model/refusal.h"

enum { TYPE_FLAGS = SOCK_NONBLOCK | SOCK_CLOEXEC };

static bool has_child; // One that may still be running.

static bool is_reachable(const rtk_description *it) {
    return it && it->kind->socket && it->kind->socket->is_reachable(it);
}

// The program's ports and names exist only in the model, so a child would find nobody there. A play
// must go on all the same: its game may well open a browser while its console listens.
void rtk_sockets_note_child(const char *call, bool outlives_call) {
    if (rtk_run.is_play) return;
    has_child |= outlives_call;
    for (int number = 0; number < rtk_description_limit(); number++)
        if (is_reachable(rtk_description_of(number)))
            rtk_refuse_call(call, "a child process can't reach the socket that the program has "
                                  "bound, since that exists only inside retake");
}

long rtk_socket_create(const rtk_io *call, int family, int type, int protocol) {
    int plain = type & ~TYPE_FLAGS;
    bool is_inet = family == AF_INET || family == AF_INET6;
    bool is_tcp = is_inet && plain == SOCK_STREAM && (!protocol || protocol == IPPROTO_TCP);
    bool is_udp = is_inet && plain == SOCK_DGRAM && (!protocol || protocol == IPPROTO_UDP);
    rtk_description_step(call);
    if (!is_tcp && !is_udp && family != AF_UNIX)
        return RTK_OUTSIDE_CALL(SYS_socket, family, type, protocol);
    long number = RTK_SYSCALL(SYS_socket, family, type, protocol);
    if (number < 0) return number;
    if (is_tcp) rtk_tcp_adopt((int)number, family);
    if (is_udp) rtk_udp_adopt((int)number, family);
    if (!is_inet) rtk_unix_adopt((int)number, plain);
    return number;
}

long rtk_socket_create_pair(const rtk_io *call, int family, int type, int protocol, int ends[2]) {
    rtk_description_step(call);
    if (family != AF_UNIX || !ends)
        return RTK_OUTSIDE_CALL(SYS_socketpair, family, type, protocol, ends);
    int numbers[2] = {-1, -1};
    long error = RTK_SYSCALL(SYS_socketpair, family, type, protocol, numbers);
    if (error) return error;
    rtk_unix_adopt_pair(numbers, type & ~TYPE_FLAGS);
    memcpy(ends, numbers, sizeof numbers);
    rtk_on_call_range(ends, sizeof numbers, RTK_WRITE, call->pc);
    return 0;
}

static void access_address(const rtk_io *call, const void *address, socklen_t size) {
    if (address && size <= sizeof(struct sockaddr_storage))
        rtk_on_call_range(address, size, RTK_READ, call->pc);
}

static long copy_in(const rtk_description *it, const void *address, socklen_t size,
                    rtk_address *out) {
    if (size > sizeof out->storage) return -EINVAL;
    if (size && !address) return -EFAULT;
    *out = (rtk_address){.size = size};
    if (size) memcpy(&out->storage, address, size);
    return it->kind->socket ? 0 : -ENOTSOCK;
}

static long copy_out(const rtk_io *call, const rtk_address *from, void *address, socklen_t *size) {
    if (!size) return -EFAULT;
    if ((int)*size < 0) return -EINVAL;
    socklen_t written = *size < from->size ? *size : from->size;
    if (written && !address) return -EFAULT;
    rtk_on_call_answer(call->self, size, sizeof *size, call->pc);
    rtk_message_put_address(address, size, &from->storage, from->size);
    rtk_on_call_range(address, written, RTK_WRITE, call->pc);
    return 0;
}

long rtk_socket_bind(const rtk_io *call, const void *address, socklen_t size) {
    access_address(call, address, size);
    rtk_description *it = rtk_description_enter(call, 0);
    if (it) {
        rtk_address copy;
        long result = copy_in(it, address, size, &copy);
        if (result == 0) result = it->kind->socket->bind(call, it, &copy);
        if (result == 0) it->is_shared |= has_child && is_reachable(it);
        rtk_effects.changes += result == 0;
        if (result != RTK_GOES_OUTSIDE) return result;
    }
    rtk_outside_check_address(call, address, size);
    return RTK_OUTSIDE_CALL(SYS_bind, call->descriptor, address, size);
}

long rtk_socket_listen(const rtk_io *call, int backlog) {
    rtk_description *it = rtk_description_enter(call, 0);
    if (!it) {
        if (rtk_outside_is_network_socket(call->descriptor))
            rtk_outside_require_allowed(call, "the callers of a real port");
        return RTK_OUTSIDE_CALL(SYS_listen, call->descriptor, backlog);
    }
    if (!it->kind->socket) return -ENOTSOCK;
    long error = it->kind->socket->listen ? it->kind->socket->listen(it, backlog) : -EOPNOTSUPP;
    if (error) return error;
    it->is_shared |= has_child;
    rtk_order_release(call->self, rtk_listening_key(it));
    rtk_description_wake_all();
    return 0;
}

long rtk_socket_accept(const rtk_io *call, void *address, socklen_t *size, int flags) {
    rtk_step_sync(call->self, call->pc);
    rtk_cancellation_point(call->self, call->pc);
    rtk_description_end_call(call->self);
    rtk_description *it = rtk_description_use(call, call->descriptor);
    if (!it) {
        if (rtk_outside_is_socket(call->descriptor)) rtk_outside_require_ready(call);
        rtk_effects.changes++;
        return RTK_OUTSIDE_CALL(SYS_accept4, call->descriptor, address, size, flags);
    }
    if (flags & ~TYPE_FLAGS) return -EINVAL;
    if (!it->kind->socket) return -ENOTSOCK;
    if (!it->kind->socket->accept) return -EOPNOTSUPP;
    uint64_t deadline_ns = rtk_description_deadline_ns(it, false);
    rtk_address peer;
    long result;
    while ((result = it->kind->socket->accept(it, flags, &peer)) == -EAGAIN &&
           rtk_description_blocks(it) &&
           (result = rtk_description_wait(call, it, deadline_ns)) == 0) {
    }
    // A connect happens before its accept, and a shutdown before the accept that it ends.
    if (result >= 0 || result == -EINVAL) rtk_order_acquire(call->self, it);
    if (result >= 0) rtk_description_wake_all();
    rtk_description_end_call(call->self);
    if (result >= 0 && address && size) copy_out(call, &peer, address, size);
    return result;
}

static long connect_own(const rtk_io *call, rtk_description *it, const rtk_address *address) {
    uint64_t deadline_ns = rtk_description_deadline_ns(it, true);
    for (;;) {
        long result = it->kind->socket->connect(call, it, address);
        bool is_pending = result == -EINPROGRESS || result == -EALREADY || result == -EAGAIN;
        if (!is_pending || !rtk_description_blocks(it)) return result;
        // The attempt that has just begun is mostly over already.
        if (result == -EINPROGRESS) continue;
        long error = rtk_description_wait(call, it, deadline_ns);
        if (error) return error == -EAGAIN && result == -EALREADY ? -EINPROGRESS : error;
    }
}

long rtk_socket_connect(const rtk_io *call, const void *address, socklen_t size) {
    access_address(call, address, size);
    rtk_cancellation_point(call->self, call->pc);
    rtk_description *it = rtk_description_enter(call, 0);
    if (it) {
        rtk_address copy;
        long result = copy_in(it, address, size, &copy);
        if (result == 0) result = connect_own(call, it, &copy);
        rtk_description_end_call(call->self);
        if (result != RTK_GOES_OUTSIDE) return result;
    }
    rtk_outside_check_address(call, address, size);
    rtk_effects.changes++;
    return RTK_OUTSIDE_CALL(SYS_connect, call->descriptor, address, size);
}

long rtk_socket_shutdown(const rtk_io *call, int how) {
    rtk_description *it = rtk_description_enter(call, 0);
    if (!it) return RTK_OUTSIDE_CALL(SYS_shutdown, call->descriptor, how);
    if (!it->kind->socket) return -ENOTSOCK;
    if (how < SHUT_RD || how > SHUT_RDWR) return -EINVAL;
    long result = it->kind->socket->shutdown(it, how);
    // It ends the calls that other threads have made on this socket.
    rtk_description_deliver(it, 0);
    return result;
}

long rtk_socket_name(const rtk_io *call, bool of_peer, void *address, socklen_t *size) {
    rtk_description *it = rtk_description_enter(call, 0);
    if (!it)
        return RTK_OUTSIDE_CALL(of_peer ? SYS_getpeername : SYS_getsockname, call->descriptor,
                                address, size);
    if (!it->kind->socket) return -ENOTSOCK;
    rtk_address name;
    long error = it->kind->socket->name(it, of_peer, &name);
    return error ? error : copy_out(call, &name, address, size);
}

// The kernel has checked the value.
static uint64_t patience_of(const void *value) {
    enum { LONGEST_S = 1 << 30 };
    struct timeval time;
    memcpy(&time, value, sizeof time);
    if (time.tv_sec < 0) return 1;
    if (time.tv_sec > LONGEST_S) return 0;
    return (uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_usec * 1000;
}

long rtk_socket_set_option(const rtk_io *call, int level, int name, const void *value,
                           socklen_t size) {
    if (value && (int)size > 0) rtk_on_call_range(value, 1, RTK_READ, call->pc);
    rtk_description *it = rtk_description_enter(call, 0);
    if (it && it->kind->socket) {
        const rtk_socket_operations *socket = it->kind->socket;
        long result = socket->set_option
                          ? socket->set_option(call, it, level, name, value, size)
                          : RTK_SYSCALL(SYS_setsockopt, it->carrier, level, name, value, size);
        if (result == 0 && value && level == SOL_SOCKET &&
            (name == SO_RCVTIMEO || name == SO_SNDTIMEO))
            it->patience_ns[name == SO_SNDTIMEO] = patience_of(value);
        if (result != RTK_GOES_OUTSIDE) return result;
    }
    return RTK_OUTSIDE_CALL(SYS_setsockopt, call->descriptor, level, name, value, size);
}

long rtk_socket_get_option(const rtk_io *call, int level, int name, void *value, socklen_t *size) {
    rtk_description *it = rtk_description_enter(call, 0);
    if (!it || !it->kind->socket || !size || !value || (int)*size < 0)
        return RTK_OUTSIDE_CALL(SYS_getsockopt, call->descriptor, level, name, value, size);
    int own;
    if (it->kind->socket->get_option && it->kind->socket->get_option(it, level, name, &own)) {
        if (*size > sizeof own) *size = sizeof own;
        rtk_on_call_answer(call->self, value, *size, call->pc);
        memcpy(value, &own, *size);
        return 0;
    }
    rtk_kernel_will_write(value, *size);
    rtk_kernel_will_write(size, sizeof *size);
    long error = RTK_SYSCALL(SYS_getsockopt, it->carrier, level, name, value, size);
    if (!error) rtk_on_call_answer(call->self, value, *size, call->pc);
    return error;
}
