// tcp.c: TCP on loopback, where a segment arrives before the call that sent it returns.
//
// So there are no segments here. A send appends to the peer's queue, and a FIN or a reset changes
// the peer's state at once. A connect makes the server's end there and then, and queues it for
// accept. What a program can see follows Linux: a first send to a closed peer succeeds and draws a
// reset, to close with bytes unread resets the peer, and the end that closes first keeps its port
// for TIME_WAIT.
#include <string.h>

#include "subject/base/memory.h"
#include "subject/detect/happens_before.h"
#include "subject/model/descriptors/inet.h"
#include "subject/model/descriptors/outside.h"
#include "subject/model/refusal.h"
#include "subject/run/elapsed.h"

#define TIME_WAIT_NS UINT64_C(60000000000)
#define CONNECT_TIMEOUT_NS UINT64_C(127000000000)

enum {
    // About what Linux's buffers come to on loopback.
    USUAL_SEND_BUFFER = 2560 << 10,
    USUAL_RECEIVE_BUFFER = 128 << 10,
    LONGEST_BACKLOG = 4096,
    ANY_EVENT = RTK_READABLE | RTK_WRITABLE | POLLRDHUP | POLLHUP | POLLERR,
};

typedef enum phase {
    CLOSED,     // New, listening, refused, reset, or finished in both directions.
    CONNECTING, // It waits for room in a listener's backlog.
    OPEN,
} phase;

// What the program has been told, which decides what another connect returns.
typedef enum progress { NOT_BEGUN, BEGUN, COMPLETED } progress;

typedef struct tcp tcp;

typedef struct tcp_queue {
    tcp *first, *last;
    uint32_t count;
} tcp_queue;

struct tcp {
    rtk_inet inet;
    phase phase;
    progress progress;
    bool got_fin, closed_first;
    char *bytes; // Those from `start` to `end` are unread.
    size_t start, end, capacity;
    tcp *next;     // In a listener's queue.
    tcp *listener; // While it is CONNECTING, until `gives_up_ns`.
    uint64_t gives_up_ns;
    // A listener's.
    uint32_t backlog;
    tcp_queue unaccepted, callers;
};

static const rtk_description_kind kind;

static tcp *peer_of(const tcp *it) {
    return (tcp *)it->inet.description.peer;
}

static void push(tcp_queue *queue, tcp *it) {
    it->next = NULL;
    *(queue->count++ ? &queue->last->next : &queue->first) = it;
    queue->last = it;
}

static tcp *pop(tcp_queue *queue) {
    tcp *it = queue->first;
    queue->first = it->next;
    queue->count--;
    return it;
}

static void stop_calling(tcp *it) {
    tcp_queue *callers = &it->listener->callers;
    for (uint32_t left = callers->count; left; left--) {
        tcp *caller = pop(callers);
        if (caller != it) push(callers, caller);
    }
    it->listener = NULL;
}

// Ends the connection, or the attempt at one. The socket still shows its address.
static void finish(tcp *it, int error) {
    if (it->listener) stop_calling(it);
    it->phase = CLOSED;
    it->inet.shut_reads = it->inet.shut_writes = true;
    if (error) it->inet.error = error;
    if (!error && it->closed_first) it->inet.free_at_ns = rtk_elapsed.now_ns + TIME_WAIT_NS;
    if (error) it->inet.free_at_ns = 0;
    if (!it->inet.chose_port && !it->inet.free_at_ns) rtk_inet_free_port(&it->inet);
    rtk_description_deliver(&it->inet.description, ANY_EVENT);
}

static void reset(tcp *it) {
    if (it && it->phase == OPEN) finish(it, it->got_fin ? EPIPE : ECONNRESET);
}

static void send_fin(tcp *it) {
    tcp *peer = peer_of(it);
    it->inet.shut_writes = true;
    it->closed_first = !it->got_fin;
    if (peer->phase != OPEN) return;
    peer->got_fin = peer->inet.shut_reads = true;
    rtk_description_deliver(&peer->inet.description, ANY_EVENT);
    if (!it->got_fin) return;
    finish(peer, 0);
    finish(it, 0);
}

static size_t unread_bytes(const tcp *it) {
    return it->end - it->start;
}

// How many bytes may lie unread at the peer, if `thirds` of the send buffer are used for them.
static size_t limit_of(const tcp *it, size_t thirds) {
    return rtk_inet_buffer_size(&peer_of(it)->inet, SO_RCVBUF, USUAL_RECEIVE_BUFFER) +
           rtk_inet_buffer_size(&it->inet, SO_SNDBUF, USUAL_SEND_BUFFER) / 3 * thirds;
}

static bool is_writable(const tcp *it) {
    return it->phase != OPEN || it->inet.shut_writes ||
           unread_bytes(peer_of(it)) <= limit_of(it, 2);
}

static uint32_t ready(rtk_description *description) {
    tcp *it = (tcp *)description;
    if (it->inet.is_listening) return it->unaccepted.count ? RTK_READABLE : 0;
    if (it->phase == CONNECTING && rtk_elapsed.now_ns >= it->gives_up_ns) finish(it, ETIMEDOUT);
    if (it->phase == CONNECTING) return 0;
    uint32_t events = (is_writable(it) ? RTK_WRITABLE : 0) | (it->inet.error ? POLLERR : 0);
    if (it->phase == CLOSED || (it->inet.shut_reads && it->inet.shut_writes)) events |= POLLHUP;
    if (it->inet.shut_reads) events |= RTK_READABLE | POLLRDHUP;
    size_t low_water = (size_t)rtk_inet_option(&it->inet, SOL_SOCKET, SO_RCVLOWAT);
    if (unread_bytes(it) && unread_bytes(it) >= low_water) events |= RTK_READABLE;
    return events;
}

static uint64_t due_ns(rtk_description *description) {
    const tcp *it = (tcp *)description;
    return it->phase == CONNECTING ? it->gives_up_ns : RTK_NEVER;
}

static long unread(rtk_description *description) {
    const tcp *it = (tcp *)description;
    return it->inet.is_listening ? -EINVAL : (long)unread_bytes(it);
}

static long receive(const rtk_io *call, rtk_description *description, struct msghdr *message,
                    int flags) {
    (void)call;
    tcp *it = (tcp *)description;
    if (flags & MSG_ERRQUEUE) return -EAGAIN;
    if (it->inet.is_listening) return -ENOTCONN;
    if (flags & MSG_OOB) return -EINVAL;
    uint32_t events = ready(description);
    size_t size = rtk_message_size(message);
    if (unread_bytes(it) < size && !(events & (POLLIN | POLLHUP)) &&
        (!unread_bytes(it) || (!(flags & MSG_DONTWAIT) && rtk_description_blocks(description))))
        return -EAGAIN;
    long result = 0;
    if (unread_bytes(it)) {
        result = (long)(size < unread_bytes(it) ? size : unread_bytes(it));
        if (!(flags & MSG_TRUNC))
            rtk_message_scatter(message, it->bytes + it->start, (size_t)result);
        tcp *peer = peer_of(it);
        bool was_full = peer && !is_writable(peer);
        if (!(flags & MSG_PEEK)) it->start += (size_t)result;
        if (was_full && is_writable(peer))
            rtk_description_notify(&peer->inet.description, RTK_WRITABLE);
    } else if (!it->got_fin) {
        if (it->inet.error) return rtk_inet_take_error(&it->inet);
        if (!it->inet.shut_reads) return it->phase == CLOSED ? -ENOTCONN : -EAGAIN;
    }
    message->msg_namelen = 0;
    message->msg_controllen = 0;
    message->msg_flags = 0;
    return result;
}

static void append(tcp *it, const struct msghdr *message, size_t size) {
    if (it->end + size > it->capacity) {
        // The room to spare keeps this from moving the bytes at each send.
        size_t kept = unread_bytes(it), capacity = 2 * kept + size;
        char *bytes = capacity > it->capacity ? rtk_take(capacity) : it->bytes;
        if (kept) memmove(bytes, it->bytes + it->start, kept);
        if (bytes != it->bytes) {
            rtk_give(it->bytes, it->capacity);
            it->bytes = bytes;
            it->capacity = capacity;
        }
        it->start = 0;
        it->end = kept;
    }
    it->end += rtk_message_gather(message, it->bytes + it->end, size);
}

static long send_bytes(const rtk_io *call, rtk_description *description,
                       const struct msghdr *message, int flags) {
    tcp *it = (tcp *)description;
    if (flags & (MSG_OOB | MSG_FASTOPEN))
        rtk_refuse_call(call->name, "retake models neither MSG_OOB nor MSG_FASTOPEN");
    ready(description);
    if (it->phase == CONNECTING) return -EAGAIN;
    if (it->inet.error) return rtk_inet_take_error(&it->inet);
    if (it->phase == CLOSED || it->inet.shut_writes) return -EPIPE;
    tcp *peer = peer_of(it);
    size_t size = rtk_message_size(message), limit = limit_of(it, 3);
    if (!size) return 0;
    if (unread_bytes(peer) >= limit) return -EAGAIN;
    if (size > limit - unread_bytes(peer)) size = limit - unread_bytes(peer);
    if (peer->phase != OPEN || (peer->inet.shut_reads && peer->inet.shut_writes)) {
        reset(peer);
        reset(it);
    } else {
        append(peer, message, size);
        rtk_description_deliver(&peer->inet.description, RTK_READABLE);
    }
    return (long)size;
}

static void establish(tcp *client, tcp *listener) {
    tcp *server = rtk_inet_new(&kind, sizeof *server, listener->inet.family, true);
    rtk_description *ends[2] = {&client->inet.description, &server->inet.description};
    memcpy(ends[1]->patience_ns, listener->inet.description.patience_ns,
           sizeof ends[1]->patience_ns);
    server->inet.options = listener->inet.options;
    server->inet.local = client->inet.remote;
    server->inet.remote = client->inet.local;
    server->inet.chose_host = listener->inet.chose_host;
    server->inet.chose_port = listener->inet.chose_port;
    server->progress = COMPLETED;
    rtk_inet_take_port(&server->inet);
    for (int i = 0; i < 2; i++) ends[i]->peer = ends[!i];
    client->phase = server->phase = OPEN;
    client->listener = NULL;
    push(&listener->unaccepted, server);
    rtk_description_notify(ends[0], RTK_WRITABLE);
    rtk_description_notify(&listener->inet.description, RTK_READABLE);
}

// Linux queues one connection more than the backlog.
static void admit_callers(tcp *listener) {
    while (listener->callers.count && listener->unaccepted.count <= listener->backlog)
        establish(pop(&listener->callers), listener);
}

static void discard_bytes(tcp *it) {
    rtk_give(it->bytes, it->capacity);
    it->bytes = NULL;
    it->start = it->end = it->capacity = 0;
}

static void abort_connection(tcp *it) {
    if (it->phase == OPEN) reset(peer_of(it));
    if (it->phase != CLOSED) finish(it, ECONNRESET);
    discard_bytes(it);
}

static void stop_listening(tcp *it) {
    it->inet.is_listening = false;
    while (it->callers.count) finish(it->callers.first, ECONNREFUSED);
    while (it->unaccepted.count) {
        tcp *server = pop(&it->unaccepted);
        abort_connection(server);
        rtk_description_close_if_unused(&server->inet.description);
    }
    if (!it->inet.chose_port) rtk_inet_free_port(&it->inet);
    rtk_description_notify(&it->inet.description, ANY_EVENT);
}

// Makes the socket as good as new, but for what it has bound.
static void disconnect(tcp *it) {
    if (it->inet.is_listening) stop_listening(it);
    abort_connection(it);
    it->progress = NOT_BEGUN;
    it->inet.shut_reads = it->inet.shut_writes = it->got_fin = it->closed_first = false;
    it->inet.remote.port = 0;
    it->inet.description.peer = NULL;
    if (!it->inet.chose_host) it->inet.local.host = rtk_host_any(it->inet.family);
    rtk_description_notify(&it->inet.description, POLLERR);
}

static void close_socket(rtk_description *description) {
    tcp *it = (tcp *)description;
    if (it->inet.is_listening) stop_listening(it);
    if (it->phase == CONNECTING || unread_bytes(it) || rtk_inet_closes_abruptly(&it->inet))
        abort_connection(it);
    if (it->phase == OPEN && !it->inet.shut_writes) send_fin(it);
    if (it->phase == OPEN) it->inet.free_at_ns = rtk_elapsed.now_ns + TIME_WAIT_NS;
    it->inet.shut_reads = true;
    discard_bytes(it);
    if (!it->inet.free_at_ns) rtk_inet_free_port(&it->inet);
}

// A socket whose connection is over has lost a port that it didn't choose, even during TIME_WAIT.
static long bind_to(const rtk_io *call, rtk_description *description, const rtk_address *address) {
    tcp *it = (tcp *)description;
    if (it->phase == CLOSED && it->inet.free_at_ns && !it->inet.chose_port) {
        it->inet.free_at_ns = 0;
        rtk_inet_free_port(&it->inet);
    }
    return rtk_inet_bind(call, description, address);
}

static long listen_for(rtk_description *description, int backlog) {
    tcp *it = (tcp *)description;
    if (it->progress != NOT_BEGUN) return -EINVAL;
    if (!it->inet.is_listening) {
        if (it->inet.has_port && rtk_inet_is_in_conflict(&it->inet)) return -EADDRINUSE;
        long error = rtk_inet_autobind(&it->inet);
        if (error) return error;
    }
    it->inet.is_listening = true;
    it->backlog = (unsigned)backlog < LONGEST_BACKLOG ? (uint32_t)backlog : LONGEST_BACKLOG;
    admit_callers(it);
    return 0;
}

static long accept_one(rtk_description *description, int flags, rtk_address *peer) {
    tcp *it = (tcp *)description;
    if (!it->inet.is_listening) return -EINVAL;
    if (!it->unaccepted.count) return -EAGAIN;
    long number = RTK_SYSCALL(SYS_socket, it->inet.family, SOCK_STREAM | flags, 0);
    if (number < 0) return number;
    tcp *server = pop(&it->unaccepted);
    rtk_description_add_number(&server->inet.description, (int)number);
    rtk_inet_apply_options(&server->inet);
    *peer = rtk_endpoint_format(it->inet.family, &server->inet.remote);
    admit_callers(it);
    return number;
}

static long begin_connecting(const rtk_io *call, tcp *it, const rtk_address *address) {
    rtk_endpoint to;
    long error = rtk_inet_route(call, &it->inet, address, &to);
    if (!error) error = rtk_inet_autobind(&it->inet);
    if (error) return error;
    if (rtk_host_is_any(&it->inet.local.host)) it->inet.local.host = rtk_host_source_for(&to.host);
    tcp *listener = (tcp *)rtk_inet_receiver(true, &it->inet.local, &to);
    if (!listener && (error = rtk_inet_find_nobody(call, &it->inet, &to))) return error;
    it->inet.remote = to;
    it->inet.error = 0;
    it->inet.shut_reads = it->inet.shut_writes = false;
    it->progress = BEGUN;
    if (!listener) {
        finish(it, ECONNREFUSED);
        return -EINPROGRESS;
    }
    rtk_order_acquire(call->self, rtk_listening_key(&listener->inet.description));
    rtk_order_release(call->self, listener);
    it->phase = CONNECTING;
    it->listener = listener;
    it->gives_up_ns = rtk_elapsed.now_ns + CONNECT_TIMEOUT_NS;
    push(&listener->callers, it);
    admit_callers(listener);
    return -EINPROGRESS;
}

static long connect_to(const rtk_io *call, rtk_description *description,
                       const rtk_address *address) {
    tcp *it = (tcp *)description;
    if (address->size < sizeof(sa_family_t)) return -EINVAL;
    if (address->storage.ss_family == AF_UNSPEC) {
        disconnect(it);
        return 0;
    }
    if (it->progress == COMPLETED || it->inet.is_listening) return -EISCONN;
    if (it->progress == NOT_BEGUN) return begin_connecting(call, it, address);
    ready(description);
    if (it->phase == CONNECTING) return -EALREADY;
    if (it->phase == OPEN) {
        it->progress = COMPLETED;
        return 0;
    }
    long error = rtk_inet_take_error(&it->inet);
    disconnect(it);
    return error ? error : -ECONNABORTED;
}

static long shut_down(rtk_description *description, int how) {
    tcp *it = (tcp *)description;
    if (it->inet.is_listening || it->phase == CONNECTING) {
        if (it->phase == CONNECTING || how != SHUT_WR) disconnect(it);
        rtk_description_notify(description, ANY_EVENT);
        return 0;
    }
    bool is_open = it->phase == OPEN;
    if (is_open) it->progress = COMPLETED;
    if (is_open && how != SHUT_RD && !it->inet.shut_writes) send_fin(it);
    it->inet.shut_reads |= how != SHUT_WR;
    it->inet.shut_writes |= how != SHUT_RD;
    rtk_description_notify(description, ANY_EVENT);
    return is_open ? 0 : -ENOTCONN;
}

static long name(rtk_description *description, bool of_peer, rtk_address *out) {
    if (of_peer && ((tcp *)description)->phase != OPEN) return -ENOTCONN;
    return rtk_inet_name(description, of_peer, out);
}

static bool is_reachable(const rtk_description *description) {
    return ((const rtk_inet *)description)->is_listening;
}

static const rtk_socket_operations operations = {
    .bind = bind_to,
    .listen = listen_for,
    .accept = accept_one,
    .connect = connect_to,
    .shutdown = shut_down,
    .name = name,
    .set_option = rtk_inet_set_option,
    .get_option = rtk_inet_get_option,
    .is_reachable = is_reachable,
};

static const rtk_description_kind kind = {
    "a TCP socket",   .ready = ready,   .receive = receive,    .send = send_bytes,
    .due_ns = due_ns, .unread = unread, .close = close_socket, .socket = &operations,
};

void rtk_tcp_adopt(int number, int family) {
    rtk_description_add_number(rtk_inet_new(&kind, sizeof(tcp), family, true), number);
}
