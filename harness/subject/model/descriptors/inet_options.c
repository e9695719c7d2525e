// inet_options.c: the options of TCP and UDP sockets. The real socket checks and keeps each one,
// and the model keeps a copy, to act on and for the sockets that a listener accepts.
#include <netinet/udp.h>
#include <string.h>

#include "subject/base/format.h"
#include "subject/base/memory.h"
#include "subject/detect/happens_before.h"
#include "subject/model/descriptors/inet.h"
#include "subject/model/descriptors/outside.h"
#include "subject/model/refusal.h"
#include "subject/run/effects.h"
#include "subject/run/run.h"

typedef struct rtk_option {
    const struct rtk_option *earlier;
    int level, name;
    socklen_t size;
    int value[8]; // Its start, which is all of it for any option that the model acts on.
} option;

typedef struct option_name {
    int level, name;
} option_name;

// To join a group sends a packet.
static const option_name joining[] = {
    {IPPROTO_IP, IP_ADD_MEMBERSHIP},         {IPPROTO_IP, IP_ADD_SOURCE_MEMBERSHIP},
    {IPPROTO_IP, MCAST_JOIN_GROUP},          {IPPROTO_IP, MCAST_JOIN_SOURCE_GROUP},
    {IPPROTO_IPV6, IPV6_JOIN_GROUP},         {IPPROTO_IPV6, MCAST_JOIN_GROUP},
    {IPPROTO_IPV6, MCAST_JOIN_SOURCE_GROUP}, {IPPROTO_IPV6, IPV6_JOIN_ANYCAST},
};

// These change what a program receives, in ways that the model doesn't follow.
static const option_name unmodelled[] = {
    {SOL_SOCKET, SO_TIMESTAMP}, {SOL_SOCKET, SO_TIMESTAMPNS},   {SOL_SOCKET, SO_TIMESTAMPING},
    {SOL_SOCKET, SO_ZEROCOPY},  {SOL_SOCKET, SO_ATTACH_FILTER}, {SOL_SOCKET, SO_PEEK_OFF},
    {IPPROTO_IP, IP_RECVERR},   {IPPROTO_IPV6, IPV6_RECVERR},   {IPPROTO_UDP, UDP_SEGMENT},
    {IPPROTO_UDP, UDP_CORK},
};

static bool is_among(const option_name *names, size_t count, int level, int name) {
    for (size_t i = 0; i < count; i++)
        if (names[i].level == level && names[i].name == name) return true;
    return false;
}

static const option *find(const rtk_inet *it, int level, int name) {
    const option *at = it->options;
    while (at && (at->level != level || at->name != name)) at = at->earlier;
    return at;
}

long rtk_inet_set_option(const rtk_io *call, rtk_description *description, int level, int name,
                         const void *value, socklen_t size) {
    rtk_inet *it = (rtk_inet *)description;
    if (!it->is_tcp && is_among(joining, sizeof joining / sizeof *joining, level, name)) {
        rtk_outside_require_allowed(call, "a multicast group");
        return rtk_inet_go_outside(call, it);
    }
    if (level == IPPROTO_IPV6 && name == IPV6_V6ONLY && it->family == AF_INET6 && it->has_port)
        return -EINVAL;
    long error = RTK_SYSCALL(SYS_setsockopt, description->carrier, level, name, value, size);
    if (error) return error;
    option set = {it->options, level, name, size < sizeof set.value ? size : sizeof set.value, {0}};
    if (value) memcpy(set.value, value, set.size);
    if (set.value[0] && is_among(unmodelled, sizeof unmodelled / sizeof *unmodelled, level, name)) {
        char why[RTK_MAX_NAME * 2];
        rtk_format(why, sizeof why, "retake doesn't model option %d of level %d", name, level);
        rtk_refuse_call(call->name, why);
    }
    // A program may set an option before each call, and the list must not grow with that.
    if (it->options && it->options == find(it, level, name)) set.earlier = it->options->earlier;
    it->options = memcpy(rtk_take(sizeof set), &set, sizeof set);
    return 0;
}

long rtk_inet_take_error(rtk_inet *it) {
    long error = -it->error;
    rtk_effects.changes += error != 0;
    it->error = 0;
    return error;
}

bool rtk_inet_get_option(rtk_description *description, int level, int name, int *value) {
    rtk_inet *it = (rtk_inet *)description;
    if (level != SOL_SOCKET || (name != SO_ERROR && name != SO_ACCEPTCONN)) return false;
    if (name == SO_ERROR) description->kind->ready(description); // An attempt may have timed out.
    *value = name == SO_ERROR ? (int)-rtk_inet_take_error(it) : it->is_listening;
    if (name == SO_ERROR && *value) rtk_order_acquire(rtk_self, description);
    return true;
}

int rtk_inet_option(const rtk_inet *it, int level, int name) {
    const option *found = find(it, level, name);
    return found ? found->value[0] : 0;
}

size_t rtk_inet_buffer_size(const rtk_inet *it, int name, size_t usual) {
    // Linux doubles what a program asks for, up to the machine's limit. The model takes the limit
    // to be a generous one, so that a run is the same on every machine.
    enum { MOST = 4 << 20, LEAST_TO_RECEIVE = 2304, LEAST_TO_SEND = 4608 };
    const option *found = find(it, SOL_SOCKET, name);
    if (!found) return usual;
    size_t size = 2 * (size_t)((unsigned)found->value[0] < MOST ? found->value[0] : MOST);
    size_t least = name == SO_RCVBUF ? LEAST_TO_RECEIVE : LEAST_TO_SEND;
    return size < least ? least : size;
}

bool rtk_inet_closes_abruptly(const rtk_inet *it) {
    const option *linger = find(it, SOL_SOCKET, SO_LINGER);
    return linger && linger->value[0] && !linger->value[1];
}

void rtk_inet_apply_options(const rtk_inet *it) {
    for (const option *at = it->options; at; at = at->earlier)
        if (at == find(it, at->level, at->name))
            RTK_SYSCALL(SYS_setsockopt, it->description.carrier, at->level, at->name, at->value,
                        at->size);
}
