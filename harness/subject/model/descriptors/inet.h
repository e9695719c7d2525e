// inet.h: what TCP and UDP share: addresses on loopback, the run's own ports, and options.
//
// The real socket behind such a description is never bound or connected. So a run opens no port,
// and doesn't depend on which ones the machine has in use.
#ifndef RTK_MODEL_DESCRIPTORS_INET_H
#define RTK_MODEL_DESCRIPTORS_INET_H

#include <netinet/in.h>

#include "subject/model/descriptors/sockets.h"

// An IPv4 host is kept in its IPv6 form, ::ffff:a.b.c.d.
typedef struct rtk_endpoint {
    struct in6_addr host;
    uint16_t port;
} rtk_endpoint;

// A kind's own struct starts with this.
typedef struct rtk_inet {
    rtk_description description;
    int family;
    bool is_tcp, is_listening;
    bool has_port;               // It is in the list of bound sockets.
    bool chose_host, chose_port; // By bind. What it didn't choose, it loses as it disconnects.
    bool shut_reads, shut_writes;
    int error;                        // What SO_ERROR will return.
    rtk_endpoint local, remote;       // A port of 0 is none.
    uint64_t free_at_ns;              // Once it is closed: the end of TIME_WAIT.
    const struct rtk_option *options; // Those that the program has set, the latest first.
    struct rtk_inet *next_bound;
} rtk_inet;

// inet_addresses.c

bool rtk_endpoint_equal(const rtk_endpoint *a, const rtk_endpoint *b);
bool rtk_host_is_four(const struct in6_addr *host);
bool rtk_host_is_any(const struct in6_addr *host);
bool rtk_host_is_loopback(const struct in6_addr *host);
struct in6_addr rtk_host_any(int family);
// The address from which loopback sends to the host: 127.0.0.1 or ::1.
struct in6_addr rtk_host_source_for(const struct in6_addr *host);
// Reads an address for a socket of the family. Returns 0 or a negative errno.
long rtk_endpoint_parse(int family, const rtk_address *address, rtk_endpoint *out);
rtk_address rtk_endpoint_format(int family, const rtk_endpoint *endpoint);

// inet_ports.c

void *rtk_inet_new(const rtk_description_kind *kind, size_t size, int family, bool is_tcp);
// The operations of the same names.
long rtk_inet_bind(const rtk_io *call, rtk_description *it, const rtk_address *address);
long rtk_inet_name(rtk_description *it, bool of_peer, rtk_address *out);
// Gives the socket a free port, unless it has one.
long rtk_inet_autobind(rtk_inet *it);
// Lists a socket whose `local` is filled in.
void rtk_inet_take_port(rtk_inet *it);
void rtk_inet_free_port(rtk_inet *it);
// Whether the socket can't have its `local`, because of another.
bool rtk_inet_is_in_conflict(const rtk_inet *it);
// Reads where a connect or a send is going. It may return RTK_GOES_OUTSIDE.
long rtk_inet_route(const rtk_io *call, rtk_inet *it, const rtk_address *address,
                    rtk_endpoint *out);
// The listener or the UDP socket that gets what is sent, or NULL.
rtk_inet *rtk_inet_receiver(bool is_tcp, const rtk_endpoint *from, const rtk_endpoint *to);
// For when there is none. Returns 0 if the call is refused, and else RTK_GOES_OUTSIDE or -EBADF.
long rtk_inet_find_nobody(const rtk_io *call, rtk_inet *it, const rtk_endpoint *to);
// Hands the socket to the kernel, and returns RTK_GOES_OUTSIDE.
long rtk_inet_go_outside(const rtk_io *call, rtk_inet *it);
// Whether an open socket of the run's own is bound to the address.
bool rtk_inet_is_own_address(const void *address, socklen_t size);

// inet_options.c

long rtk_inet_set_option(const rtk_io *call, rtk_description *it, int level, int name,
                         const void *value, socklen_t size);
bool rtk_inet_get_option(rtk_description *it, int level, int name, int *value);
// The first int of the option as the program has set it, or 0.
int rtk_inet_option(const rtk_inet *it, int level, int name);
// SO_SNDBUF or SO_RCVBUF as Linux would size it, or `usual` if the program hasn't set it.
size_t rtk_inet_buffer_size(const rtk_inet *it, int name, size_t usual);
// Whether SO_LINGER asks for a reset in place of an orderly close.
bool rtk_inet_closes_abruptly(const rtk_inet *it);
// Sets the socket's options on the real descriptor that it has just been given.
void rtk_inet_apply_options(const rtk_inet *it);
// Returns the socket's error as a negative errno, and clears it.
long rtk_inet_take_error(rtk_inet *it);

#endif
