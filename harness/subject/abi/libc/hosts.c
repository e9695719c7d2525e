// hosts.c: the calls that look up a host's name or address.
#include "subject/model/descriptors/hosts.h"

#include <netdb.h>
#include <resolv.h>
#include <strings.h>

#include "subject/abi/libc/static_results.h"
#include "subject/abi/shim.h"

int getaddrinfo(const char *name, const char *service, const struct addrinfo *hints,
                struct addrinfo **out) {
    bool is_confined = name && !(hints && hints->ai_flags & AI_NUMERICHOST) && rtk_hosts_confine();
    int error = RTK_REAL(getaddrinfo)(name, service, hints, out);
    if (!is_confined || (error != EAI_NONAME && error != EAI_NODATA && error != EAI_AGAIN))
        return error;
    // Many containers list this name for one family only, or not at all.
    if (strcasecmp(name, "localhost") == 0)
        return RTK_REAL(getaddrinfo)(hints && hints->ai_family == AF_INET6 ? "::1" : "127.0.0.1",
                                     service, hints, out);
    rtk_hosts_note_unknown("getaddrinfo", name);
    return error;
}

int getnameinfo(const struct sockaddr *address, socklen_t size, char *host, socklen_t host_room,
                char *service, socklen_t service_room, int flags) {
    bool is_confined = host && host_room && !(flags & NI_NUMERICHOST) && rtk_hosts_confine();
    int error = RTK_REAL(getnameinfo)(address, size, host, host_room, service, service_room,
                                      is_confined ? flags | NI_NAMEREQD : flags);
    if (is_confined && (error == EAI_NONAME || error == EAI_AGAIN))
        rtk_hosts_note_unknown("getnameinfo", NULL);
    return error;
}

#define LOOKS_UP(function, name, parameters, ...)                           \
    struct hostent *function parameters {                                   \
        bool is_confined = rtk_hosts_confine();                             \
        struct hostent *found = RTK_REAL(function)(__VA_ARGS__);            \
        if (is_confined && !found) rtk_hosts_note_unknown(#function, name); \
        return rtk_host_filled(found, RTK_RESULT_OF(function), RTK_CALLER); \
    }

LOOKS_UP(gethostbyname, name, (const char *name), name)
LOOKS_UP(gethostbyname2, name, (const char *name, int family), name, family)
LOOKS_UP(gethostbyaddr, NULL, (const void *address, socklen_t size, int family), address, size,
         family)

#define RESULTS struct hostent *entry, char *buffer, size_t room, struct hostent **found, int *cause
#define LOOKS_UP_INTO(function, name, parameters, ...)                                          \
    int function parameters {                                                                   \
        bool is_confined = rtk_hosts_confine();                                                 \
        int error = RTK_REAL(function)(__VA_ARGS__, entry, buffer, room, found, cause);         \
        if (is_confined && !*found && error != ERANGE) rtk_hosts_note_unknown(#function, name); \
        return error;                                                                           \
    }

LOOKS_UP_INTO(gethostbyname_r, name, (const char *name, RESULTS), name)
LOOKS_UP_INTO(gethostbyname2_r, name, (const char *name, int family, RESULTS), name, family)
LOOKS_UP_INTO(gethostbyaddr_r, NULL, (const void *address, socklen_t size, int family, RESULTS),
              address, size, family)

#define ASKS_A_SERVER(function, parameters, ...)                          \
    int function parameters {                                             \
        if (rtk_hosts_confine()) rtk_hosts_note_unknown(#function, NULL); \
        return RTK_REAL(function)(__VA_ARGS__);                           \
    }
#define QUESTION const char *name, int class, int type, unsigned char *answer, int room

ASKS_A_SERVER(res_query, (QUESTION), name, class, type, answer, room)
ASKS_A_SERVER(res_search, (QUESTION), name, class, type, answer, room)
ASKS_A_SERVER(res_nquery, (res_state state, QUESTION), state, name, class, type, answer, room)
ASKS_A_SERVER(res_nsearch, (res_state state, QUESTION), state, name, class, type, answer, room)
ASKS_A_SERVER(res_send, (const unsigned char *query, int size, unsigned char *answer, int room),
              query, size, answer, room)
ASKS_A_SERVER(res_nsend,
              (res_state state, const unsigned char *query, int size, unsigned char *answer,
               int room),
              state, query, size, answer, room)
ASKS_A_SERVER(getaddrinfo_a, (int mode, struct gaicb *list[], int count, struct sigevent *event),
              mode, list, count, event)
