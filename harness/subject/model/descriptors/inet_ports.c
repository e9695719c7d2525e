// inet_ports.c: which socket has which port, by Linux's rules for SO_REUSEADDR and the wildcard.
#include <string.h>

#include "subject/model/descriptors/inet.h"
#include "subject/model/descriptors/outside.h"
#include "subject/run/effects.h"
#include "subject/run/elapsed.h"
#include "subject/run/run.h"

// Within Linux's usual range, and clear of the round numbers that programs pick for themselves.
enum { FIRST_FREE_PORT = 41001, FREE_PORTS = 19999 };

static struct {
    rtk_inet *bound; // The latest first.
    uint32_t handed_out;
} ports;

void *rtk_inet_new(const rtk_description_kind *kind, size_t size, int family, bool is_tcp) {
    rtk_inet *it = rtk_description_new(kind, size);
    it->description.is_byte_stream = it->is_tcp = is_tcp;
    it->family = family;
    it->local.host = rtk_host_any(family);
    return it;
}

static uint64_t key_of(bool is_tcp, uint16_t port) {
    return (uint64_t)(1 + is_tcp) << 16 | port;
}

static bool is_six_only(const rtk_inet *it) {
    return rtk_inet_option(it, IPPROTO_IPV6, IPV6_V6ONLY);
}

static bool covers(const rtk_inet *it, const struct in6_addr *host) {
    const struct in6_addr *own = &it->local.host;
    if (!rtk_host_is_any(own)) return IN6_ARE_ADDR_EQUAL(own, host);
    return rtk_host_is_four(own) ? rtk_host_is_four(host)
                                 : !rtk_host_is_four(host) || !is_six_only(it);
}

static bool both_have(const rtk_inet *a, const rtk_inet *b, int name) {
    return rtk_inet_option(a, SOL_SOCKET, name) && rtk_inet_option(b, SOL_SOCKET, name);
}

static bool is_rival(const rtk_inet *other, const rtk_inet *it) {
    return other != it && other->is_tcp == it->is_tcp && other->local.port == it->local.port &&
           (!other->description.is_closed || other->free_at_ns > rtk_elapsed.now_ns);
}

bool rtk_inet_is_in_conflict(const rtk_inet *it) {
    for (const rtk_inet *other = ports.bound; other; other = other->next_bound) {
        if (!is_rival(other, it)) continue;
        if (!covers(other, &it->local.host) && !covers(it, &other->local.host)) continue;
        if (both_have(it, other, SO_REUSEPORT)) continue;
        if (!both_have(it, other, SO_REUSEADDR) || other->is_listening) return true;
    }
    return false;
}

void rtk_inet_take_port(rtk_inet *it) {
    // This is also when the sockets whose TIME_WAIT is over leave the list.
    for (rtk_inet **link = &ports.bound; *link;)
        if ((*link)->description.is_closed && (*link)->free_at_ns <= rtk_elapsed.now_ns)
            *link = (*link)->next_bound;
        else
            link = &(*link)->next_bound;
    it->has_port = true;
    it->next_bound = ports.bound;
    ports.bound = it;
    rtk_depend(0, RTK_EFFECT_UNKNOWN);
    rtk_outside_note_bound(key_of(it->is_tcp, it->local.port));
}

void rtk_inet_free_port(rtk_inet *it) {
    it->has_port = false;
    for (rtk_inet **link = &ports.bound; *link; link = &(*link)->next_bound) {
        if (*link != it) continue;
        *link = it->next_bound;
        return;
    }
}

long rtk_inet_autobind(rtk_inet *it) {
    if (it->has_port) return 0;
    for (int tries = 0; tries < FREE_PORTS; tries++) {
        it->local.port = (uint16_t)(FIRST_FREE_PORT + ports.handed_out++ % FREE_PORTS);
        const rtk_inet *other = ports.bound;
        while (other && !(is_rival(other, it) && !other->description.is_closed))
            other = other->next_bound;
        if (other) continue;
        rtk_inet_take_port(it);
        return 0;
    }
    it->local.port = 0;
    return -EADDRINUSE;
}

long rtk_inet_bind(const rtk_io *call, rtk_description *description, const rtk_address *address) {
    rtk_inet *it = (rtk_inet *)description;
    rtk_address given = *address;
    // Linux lets old programs leave the family out of IPv4's wildcard.
    bool lacks_family = it->family == AF_INET && given.storage.ss_family == AF_UNSPEC;
    if (lacks_family) given.storage.ss_family = AF_INET;
    rtk_endpoint wanted;
    uint16_t old_port = it->local.port;
    long error = rtk_endpoint_parse(it->family, &given, &wanted);
    if (error) return error;
    if (lacks_family && !rtk_host_is_any(&wanted.host)) return -EAFNOSUPPORT;
    if (it->has_port || (rtk_host_is_four(&wanted.host) && is_six_only(it))) return -EINVAL;
    if (!rtk_host_is_any(&wanted.host) && !rtk_host_is_loopback(&wanted.host)) {
        rtk_outside_require_allowed_at(call, &address->storage, address->size);
        return rtk_inet_go_outside(call, it);
    }
    it->local = wanted;
    error = !wanted.port ? rtk_inet_autobind(it) : rtk_inet_is_in_conflict(it) ? -EADDRINUSE : 0;
    if (error) {
        it->local = (rtk_endpoint){rtk_host_any(it->family), old_port};
        return error;
    }
    if (wanted.port) rtk_inet_take_port(it);
    it->remote.port = 0;
    it->chose_host = !rtk_host_is_any(&wanted.host);
    it->chose_port = wanted.port != 0;
    return 0;
}

long rtk_inet_name(rtk_description *description, bool of_peer, rtk_address *out) {
    const rtk_inet *it = (rtk_inet *)description;
    if (of_peer && !it->remote.port) return -ENOTCONN;
    *out = rtk_endpoint_format(it->family, of_peer ? &it->remote : &it->local);
    return 0;
}

long rtk_inet_route(const rtk_io *call, rtk_inet *it, const rtk_address *address,
                    rtk_endpoint *out) {
    bool is_four_on_six =
        !it->is_tcp && it->family == AF_INET6 && address->storage.ss_family == AF_INET;
    long error = rtk_endpoint_parse(is_four_on_six ? AF_INET : it->family, address, out);
    if (error) return error;
    bool is_four = rtk_host_is_four(&out->host);
    if (rtk_host_is_any(&out->host))
        out->host = is_four && it->chose_host && rtk_host_is_four(&it->local.host)
                        ? it->local.host
                        : rtk_host_source_for(&out->host);
    if (is_four && it->family == AF_INET6 && is_six_only(it)) return -ENETUNREACH;
    if (it->chose_host && is_four != rtk_host_is_four(&it->local.host))
        return is_four ? -ENETUNREACH : -EAFNOSUPPORT;
    if (rtk_host_is_loopback(&out->host)) return 0;
    rtk_outside_require_allowed_at(call, &address->storage, address->size);
    return rtk_inet_go_outside(call, it);
}

// How well the socket suits a packet. 0: not at all.
static int score(const rtk_inet *it, bool is_tcp, const rtk_endpoint *from,
                 const rtk_endpoint *to) {
    if (it->is_tcp != is_tcp || it->local.port != to->port || !covers(it, &to->host)) return 0;
    if (is_tcp ? !it->is_listening : it->remote.port && !rtk_endpoint_equal(&it->remote, from))
        return 0;
    return 1 + (it->family == AF_INET) + 2 * !rtk_host_is_any(&it->local.host) +
           4 * (it->remote.port != 0);
}

rtk_inet *rtk_inet_receiver(bool is_tcp, const rtk_endpoint *from, const rtk_endpoint *to) {
    rtk_inet *best = NULL;
    int best_score = 0, equals = 0;
    for (rtk_inet *it = ports.bound; it; it = it->next_bound) {
        int its = score(it, is_tcp, from, to);
        if (its > best_score) best = it, best_score = its, equals = 0;
        equals += its && its == best_score;
    }
    if (equals < 2 || !rtk_inet_option(best, SOL_SOCKET, SO_REUSEPORT)) return best;
    // Sockets that share a port share out the senders.
    int chosen = from->port % equals;
    while (best && (score(best, is_tcp, from, to) != best_score || chosen-- > 0))
        best = best->next_bound;
    return best;
}

long rtk_inet_find_nobody(const rtk_io *call, rtk_inet *it, const rtk_endpoint *to) {
    if (!to->port) return 0;
    rtk_address address = rtk_endpoint_format(rtk_host_is_four(&to->host) ? AF_INET : AF_INET6, to);
    bool is_refused =
        rtk_outside_is_refused(call, key_of(it->is_tcp, to->port), &address.storage, address.size);
    if (it->description.is_closed) return -EBADF;
    return is_refused ? 0 : rtk_inet_go_outside(call, it);
}

long rtk_inet_go_outside(const rtk_io *call, rtk_inet *it) {
    rtk_endpoint local = {it->chose_host ? it->local.host : rtk_host_any(it->family),
                          it->chose_port ? it->local.port : 0};
    rtk_address address = rtk_endpoint_format(it->family, &local);
    int number = it->description.carrier;
    if ((it->chose_host || it->chose_port) &&
        RTK_SYSCALL(SYS_bind, number, &address.storage, address.size) < 0)
        rtk_run_give_up("'%s' called %s to reach outside the program, but the machine doesn't have "
                        "the socket's port %u free",
                        rtk_name_text(call->self->name), call->name, it->local.port);
    if (it->remote.port && !it->is_tcp) {
        address = rtk_endpoint_format(it->family, &it->remote);
        RTK_SYSCALL(SYS_connect, number, &address.storage, address.size);
    }
    rtk_inet_free_port(it);
    rtk_description_disown(&it->description);
    return RTK_GOES_OUTSIDE;
}

bool rtk_inet_is_own_address(const void *address, socklen_t size) {
    rtk_address copy = {.size = size < sizeof copy.storage ? size : sizeof copy.storage};
    memcpy(&copy.storage, address, copy.size);
    int family = copy.storage.ss_family;
    rtk_endpoint to;
    if ((family != AF_INET && family != AF_INET6) || rtk_endpoint_parse(family, &copy, &to) ||
        !rtk_host_is_loopback(&to.host))
        return false;
    const rtk_endpoint nobody = {0};
    return rtk_inet_receiver(true, &nobody, &to) || rtk_inet_receiver(false, &nobody, &to);
}
