// inet_addresses.c: converts between a program's IPv4 and IPv6 addresses and the model's one form.
#include <stddef.h>
#include <string.h>

#include "subject/model/descriptors/inet.h"

static struct in6_addr mapped(in_addr_t four) {
    struct in6_addr host = {.s6_addr = {[10] = 0xff, [11] = 0xff}};
    host.s6_addr32[3] = four;
    return host;
}

bool rtk_endpoint_equal(const rtk_endpoint *a, const rtk_endpoint *b) {
    return a->port == b->port && IN6_ARE_ADDR_EQUAL(&a->host, &b->host);
}

bool rtk_host_is_four(const struct in6_addr *host) {
    return IN6_IS_ADDR_V4MAPPED(host);
}

bool rtk_host_is_any(const struct in6_addr *host) {
    return rtk_host_is_four(host) ? !host->s6_addr32[3] : IN6_IS_ADDR_UNSPECIFIED(host);
}

bool rtk_host_is_loopback(const struct in6_addr *host) {
    enum { LOOPBACK_BROADCAST = 0x7fffffff };
    if (!rtk_host_is_four(host)) return IN6_IS_ADDR_LOOPBACK(host);
    uint32_t four = ntohl(host->s6_addr32[3]);
    return four >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET && four != LOOPBACK_BROADCAST;
}

struct in6_addr rtk_host_any(int family) {
    return family == AF_INET ? mapped(0) : (struct in6_addr)IN6ADDR_ANY_INIT;
}

struct in6_addr rtk_host_source_for(const struct in6_addr *host) {
    return rtk_host_is_four(host) ? mapped(htonl(INADDR_LOOPBACK))
                                  : (struct in6_addr)IN6ADDR_LOOPBACK_INIT;
}

long rtk_endpoint_parse(int family, const rtk_address *address, rtk_endpoint *out) {
    struct sockaddr_in four;
    struct sockaddr_in6 six;
    memcpy(&four, &address->storage, sizeof four);
    memcpy(&six, &address->storage, sizeof six);
    // An IPv6 address may lack its last field, which came with a later standard.
    size_t least = family == AF_INET ? sizeof four : offsetof(struct sockaddr_in6, sin6_scope_id);
    if (address->size < least) return -EINVAL;
    if (four.sin_family != family) return -EAFNOSUPPORT;
    *out = (rtk_endpoint){family == AF_INET ? mapped(four.sin_addr.s_addr) : six.sin6_addr,
                          ntohs(four.sin_port)};
    return 0;
}

rtk_address rtk_endpoint_format(int family, const rtk_endpoint *endpoint) {
    struct sockaddr_in four = {AF_INET, htons(endpoint->port),
                               .sin_addr = {endpoint->host.s6_addr32[3]}};
    struct sockaddr_in6 six = {AF_INET6, htons(endpoint->port), .sin6_addr = endpoint->host};
    rtk_address out = {.size = family == AF_INET ? sizeof four : sizeof six};
    memcpy(&out.storage, family == AF_INET ? (void *)&four : &six, out.size);
    return out;
}
