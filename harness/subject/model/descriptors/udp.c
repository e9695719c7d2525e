// udp.c: UDP on loopback. Datagrams arrive at once and in order, and are lost only when the
// receiver's buffer is full.
#include <string.h>

#include "subject/base/memory.h"
#include "subject/model/descriptors/inet.h"
#include "subject/model/descriptors/outside.h"
#include "subject/model/refusal.h"
#include "subject/run/effects.h"

enum { USUAL_RECEIVE_BUFFER = 212992, LARGEST_OVER_FOUR = 65507, LARGEST_OVER_SIX = 65527 };
enum { LOOPBACK_INTERFACE = 1, USUAL_HOPS = 64 };

typedef struct datagram {
    struct datagram *next;
    rtk_endpoint from;
    struct in6_addr to;
    size_t size;
    char bytes[];
} datagram;

typedef struct udp {
    rtk_inet inet;
    datagram *first, *last;
    size_t charged; // Against its receive buffer.
    bool is_bound;  // By the program, so that others may know its port.
} udp;

// About what Linux charges for a datagram, with its headers and the rounding of its memory.
static size_t charge_for(size_t size) {
    enum { HEADERS = 379, LEAST = 576, BOOKKEEPING = 256, LARGEST_ROUNDED = 16384 };
    size_t memory = size + HEADERS;
    if (memory <= LEAST) return LEAST + BOOKKEEPING;
    if (memory > LARGEST_ROUNDED) return size + LEAST + BOOKKEEPING;
    return ((size_t)1 << (64 - __builtin_clzl(memory - 1))) + BOOKKEEPING;
}

static void drop_first(udp *it) {
    datagram *first = it->first;
    it->first = first->next;
    it->charged -= charge_for(first->size);
    rtk_give(first, sizeof *first + first->size);
}

static uint32_t ready(rtk_description *description) {
    const udp *it = (udp *)description;
    uint32_t events = RTK_WRITABLE | POLLWRBAND | (it->first ? RTK_READABLE : 0);
    if (it->inet.error) events |= POLLERR;
    if (it->inet.shut_reads) events |= RTK_READABLE | POLLRDHUP;
    return it->inet.shut_reads && it->inet.shut_writes ? events | POLLHUP : events;
}

static long unread(rtk_description *description) {
    const udp *it = (udp *)description;
    return it->first ? (long)it->first->size : 0;
}

// `msg_controllen` counts what has been added so far.
static void add_control(struct msghdr *message, size_t room, int level, int type, const void *data,
                        size_t size) {
    size_t used = message->msg_controllen;
    if (!message->msg_control || used + CMSG_LEN(size) > room) {
        message->msg_flags |= MSG_CTRUNC;
        return;
    }
    char *at = (char *)message->msg_control + used;
    memcpy(at, &(struct cmsghdr){CMSG_LEN(size), level, type}, sizeof(struct cmsghdr));
    memcpy(at + CMSG_LEN(0), data, size);
    message->msg_controllen = used + CMSG_SPACE(size) < room ? used + CMSG_SPACE(size) : room;
}

static void describe_arrival(const udp *it, const datagram *what, struct msghdr *message) {
    size_t room = message->msg_controllen;
    message->msg_controllen = 0;
    bool is_four = rtk_host_is_four(&what->to);
    struct in_addr to = {what->to.s6_addr32[3]};
    struct in_pktinfo four = {LOOPBACK_INTERFACE, to, to};
    struct in6_pktinfo six = {what->to, LOOPBACK_INTERFACE};
    int hops = USUAL_HOPS;
    if (rtk_inet_option(&it->inet, IPPROTO_IPV6, IPV6_RECVPKTINFO))
        add_control(message, room, IPPROTO_IPV6, IPV6_PKTINFO, &six, sizeof six);
    if (!is_four && rtk_inet_option(&it->inet, IPPROTO_IPV6, IPV6_RECVHOPLIMIT))
        add_control(message, room, IPPROTO_IPV6, IPV6_HOPLIMIT, &hops, sizeof hops);
    if (is_four && rtk_inet_option(&it->inet, IPPROTO_IP, IP_PKTINFO))
        add_control(message, room, IPPROTO_IP, IP_PKTINFO, &four, sizeof four);
    if (is_four && rtk_inet_option(&it->inet, IPPROTO_IP, IP_RECVTTL))
        add_control(message, room, IPPROTO_IP, IP_TTL, &hops, sizeof hops);
}

static long receive(const rtk_io *call, rtk_description *description, struct msghdr *message,
                    int flags) {
    (void)call;
    udp *it = (udp *)description;
    if (flags & MSG_ERRQUEUE) return -EAGAIN;
    if (it->inet.error) return rtk_inet_take_error(&it->inet);
    const datagram *first = it->first;
    if (!first) {
        // A shutdown ends only a receive that would wait.
        if (!it->inet.shut_reads || flags & MSG_DONTWAIT || !rtk_description_blocks(description))
            return -EAGAIN;
        message->msg_namelen = 0;
        message->msg_controllen = 0;
        message->msg_flags = 0;
        return 0;
    }
    size_t copied = rtk_message_scatter(message, first->bytes, first->size);
    message->msg_flags = copied < first->size ? MSG_TRUNC : 0;
    rtk_address from = rtk_endpoint_format(it->inet.family, &first->from);
    if (message->msg_name)
        rtk_message_put_address(message->msg_name, &message->msg_namelen, &from.storage, from.size);
    describe_arrival(it, first, message);
    long result = (long)(flags & MSG_TRUNC ? first->size : copied);
    if (!(flags & MSG_PEEK)) drop_first(it);
    return result;
}

static void enqueue(udp *it, const rtk_endpoint *from, const rtk_endpoint *to,
                    const struct msghdr *message, size_t size) {
    rtk_depend((uintptr_t)it, RTK_EFFECT_WRITE);
    size_t room = rtk_inet_buffer_size(&it->inet, SO_RCVBUF, USUAL_RECEIVE_BUFFER);
    if (it->first && it->charged + charge_for(size) > room) return;
    datagram *fresh = rtk_take(sizeof *fresh + size);
    *fresh = (datagram){NULL, *from, to->host, size};
    rtk_message_gather(message, fresh->bytes, size);
    *(it->first ? &it->last->next : &it->first) = fresh;
    it->last = fresh;
    it->charged += charge_for(size);
    rtk_description_deliver(&it->inet.description, RTK_READABLE);
}

static long find_destination(const rtk_io *call, udp *it, const struct msghdr *message,
                             rtk_endpoint *to) {
    *to = it->inet.remote;
    if (!message->msg_name || !message->msg_namelen) return to->port ? 0 : -EDESTADDRREQ;
    rtk_address address = {.size = message->msg_namelen};
    if (address.size > sizeof address.storage) return -EINVAL;
    memcpy(&address.storage, message->msg_name, address.size);
    if (address.storage.ss_family == AF_UNSPEC) {
        if (it->inet.family == AF_INET6) return to->port ? 0 : -EDESTADDRREQ;
        address.storage.ss_family = AF_INET;
    }
    long error = rtk_inet_route(call, &it->inet, &address, to);
    return error ? error : to->port ? 0 : -EINVAL;
}

static long send_datagram(const rtk_io *call, rtk_description *description,
                          const struct msghdr *message, int flags) {
    udp *it = (udp *)description;
    if (flags & MSG_MORE) rtk_refuse_call(call->name, "retake doesn't model MSG_MORE for UDP");
    size_t size = rtk_message_size(message);
    rtk_endpoint to;
    long error = rtk_inet_autobind(&it->inet);
    if (!error && size > UINT16_MAX) error = -EMSGSIZE;
    if (!error && flags & MSG_OOB) error = -EOPNOTSUPP;
    if (!error) error = find_destination(call, it, message, &to);
    if (error) return error;
    if (size > (rtk_host_is_four(&to.host) ? LARGEST_OVER_FOUR : LARGEST_OVER_SIX))
        return -EMSGSIZE;
    if (it->inet.error) return rtk_inet_take_error(&it->inet);
    if (it->inet.shut_writes) return -EPIPE;
    rtk_endpoint from = it->inet.local;
    if (rtk_host_is_any(&from.host)) from.host = rtk_host_source_for(&to.host);
    udp *receiver = (udp *)rtk_inet_receiver(false, &from, &to);
    // Linux wakes the writers each time that a datagram leaves, which an epoll set takes for an
    // edge.
    rtk_description_notify(description, RTK_WRITABLE);
    if (receiver) {
        enqueue(receiver, &from, &to, message, size);
        return (long)size;
    }
    error = rtk_inet_find_nobody(call, &it->inet, &to);
    if (error) return error;
    // Only a connected socket hears of the ICMP message that comes back.
    if (rtk_endpoint_equal(&to, &it->inet.remote)) {
        it->inet.error = ECONNREFUSED;
        rtk_description_notify(description, POLLERR);
    }
    return (long)size;
}

static long connect_to(const rtk_io *call, rtk_description *description,
                       const rtk_address *address) {
    rtk_inet *it = (rtk_inet *)description;
    if (address->size < sizeof(sa_family_t)) return -EINVAL;
    if (address->storage.ss_family == AF_UNSPEC) {
        it->remote.port = 0;
        if (!it->chose_host) it->local.host = rtk_host_any(it->family);
        if (it->chose_port) return 0;
        rtk_inet_free_port(it);
        it->local.port = 0;
        return 0;
    }
    rtk_endpoint to;
    long error = rtk_inet_autobind(it);
    if (!error) error = rtk_inet_route(call, it, address, &to);
    if (error) return error;
    if (rtk_host_is_any(&it->local.host)) it->local.host = rtk_host_source_for(&to.host);
    it->remote = to;
    return 0;
}

// Even where it fails, it ends the calls that wait on the socket. Programs rely on that.
static long shut_down(rtk_description *description, int how) {
    rtk_inet *it = (rtk_inet *)description;
    it->shut_reads |= how != SHUT_WR;
    it->shut_writes |= how != SHUT_RD;
    rtk_description_notify(description, RTK_READABLE | RTK_WRITABLE | POLLRDHUP | POLLHUP);
    return it->remote.port ? 0 : -ENOTCONN;
}

static void close_socket(rtk_description *description) {
    udp *it = (udp *)description;
    while (it->first) drop_first(it);
    rtk_inet_free_port(&it->inet);
}

static long bind_to(const rtk_io *call, rtk_description *description, const rtk_address *address) {
    long result = rtk_inet_bind(call, description, address);
    ((udp *)description)->is_bound |= result == 0;
    return result;
}

static bool is_reachable(const rtk_description *description) {
    return ((const udp *)description)->is_bound;
}

static const rtk_socket_operations operations = {
    .bind = bind_to,
    .connect = connect_to,
    .shutdown = shut_down,
    .name = rtk_inet_name,
    .set_option = rtk_inet_set_option,
    .get_option = rtk_inet_get_option,
    .is_reachable = is_reachable,
};

static const rtk_description_kind kind = {
    "a UDP socket",   .ready = ready,        .receive = receive,    .send = send_datagram,
    .unread = unread, .close = close_socket, .socket = &operations,
};

void rtk_udp_adopt(int number, int family) {
    rtk_description_add_number(rtk_inet_new(&kind, sizeof(udp), family, false), number);
}
