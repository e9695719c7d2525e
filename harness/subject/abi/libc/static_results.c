// static_results.c: the calls that keep a result or a position in one place for all threads.
//
// These are the ones that attributes(7) marks `MT-Unsafe race:`, less those that glibc has made
// safe. strerror, strsignal, inet_ntoa and dlerror have a buffer for each thread.
#include "subject/abi/libc/static_results.h"

#include <grp.h>
#include <mntent.h>
#include <netinet/ether.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "subject/abi/shim.h"

static struct tm *broken_down(struct tm *parts, uintptr_t pc) {
    rtk_libc_state_fill(parts, sizeof *parts, RTK_WRITE, RTK_RESULT_OF(localtime and gmtime), pc);
    return parts;
}

static char *spelled_out(char *text, uintptr_t pc) {
    rtk_libc_state_fill_text(text, RTK_WRITE, RTK_RESULT_OF(asctime and ctime), pc);
    return text;
}

// Unlike localtime_r, these look up TZ at every call.
static void read_time_zone(uintptr_t pc) {
    rtk_libc_state_use(RTK_STATE_ENVIRONMENT, RTK_READ, pc);
}

struct tm *localtime(const time_t *time) {
    read_time_zone(RTK_CALLER);
    return broken_down(RTK_REAL(localtime)(time), RTK_CALLER);
}

struct tm *gmtime(const time_t *time) {
    return broken_down(RTK_REAL(gmtime)(time), RTK_CALLER);
}

char *asctime(const struct tm *parts) {
    if (parts) rtk_on_call_range(parts, offsetof(struct tm, tm_yday), RTK_READ, RTK_CALLER);
    return spelled_out(RTK_REAL(asctime)(parts), RTK_CALLER);
}

// C defines it as this pair of calls, so it overwrites the result of localtime too.
char *ctime(const time_t *time) {
    read_time_zone(RTK_CALLER);
    struct tm *parts = broken_down(RTK_REAL(localtime)(time), RTK_CALLER);
    return spelled_out(RTK_REAL(asctime)(parts), RTK_CALLER);
}

time_t mktime(struct tm *parts) {
    read_time_zone(RTK_CALLER);
    rtk_on_call_range(parts, offsetof(struct tm, tm_gmtoff), RTK_WRITE, RTK_CALLER);
    return RTK_REAL(mktime)(parts);
}

void tzset(void) {
    read_time_zone(RTK_CALLER);
    RTK_REAL(tzset)();
}

char *strtok(char *text, const char *separators) {
    rtk_libc_state_use(RTK_STATE_STRTOK, RTK_WRITE, RTK_CALLER);
    char *token = RTK_REAL(strtok)(text, separators);
    if (token && rtk_self) rtk_on_call_range(token, strlen(token), RTK_READ, RTK_CALLER);
    return token;
}

int hcreate(size_t capacity) {
    rtk_libc_state_use(RTK_STATE_HSEARCH, RTK_WRITE, RTK_CALLER);
    return RTK_REAL(hcreate)(capacity);
}

ENTRY *hsearch(ENTRY item, ACTION action) {
    rtk_libc_state_use(RTK_STATE_HSEARCH, action == FIND ? RTK_READ : RTK_WRITE, RTK_CALLER);
    return RTK_REAL(hsearch)(item, action);
}

void hdestroy(void) {
    rtk_libc_state_use(RTK_STATE_HSEARCH, RTK_WRITE, RTK_CALLER);
    RTK_REAL(hdestroy)();
}

// glibc makes each lookup in a database under a lock, so only the use of a result can race. A
// program may copy a pointer out under a lock of its own, and follow that later.
static void text_looked_up(const char *text, const char *caption, uintptr_t pc) {
    rtk_libc_state_fill_text(text, RTK_ATOMIC_WRITE, caption, pc);
}

struct passwd *rtk_user_filled(struct passwd *user, const char *caption, uintptr_t pc) {
    if (!user) return NULL;
    const char *texts[] = {user->pw_name, user->pw_gecos, user->pw_dir, user->pw_shell};
    for (size_t i = 0; i < sizeof texts / sizeof *texts; i++) text_looked_up(texts[i], caption, pc);
    rtk_libc_state_fill(user, sizeof *user, RTK_ATOMIC_WRITE, caption, pc);
    return user;
}

struct hostent *rtk_host_filled(struct hostent *host, const char *caption, uintptr_t pc) {
    if (!host) return NULL;
    const char *name = host->h_name, *address = host->h_addr_list[0];
    rtk_libc_state_fill(address, (size_t)host->h_length, RTK_ATOMIC_WRITE, caption, pc);
    text_looked_up(name, caption, pc);
    rtk_libc_state_fill(host, sizeof *host, RTK_ATOMIC_WRITE, caption, pc);
    return host;
}

struct passwd *getpwent(void) {
    return rtk_user_filled(RTK_REAL(getpwent)(), RTK_RESULT_OF(getpwent), RTK_CALLER);
}

// NOLINTBEGIN(bugprone-macro-parentheses): `parameters` and `arguments` bring their own.
#define FILLS(type, name, access, parameters, arguments)                                      \
    struct type *name parameters {                                                            \
        struct type *result = RTK_REAL(name) arguments;                                       \
        rtk_libc_state_fill(result, sizeof *result, access, RTK_RESULT_OF(name), RTK_CALLER); \
        return result;                                                                        \
    }
#define LOOKS_UP(type, name, parameters, arguments) \
    FILLS(type, name, RTK_ATOMIC_WRITE, parameters, arguments)
// `own` is the caller's buffer, if the function can take one.
#define FILLS_TEXT(name, own, parameters, arguments)                                    \
    char *name parameters {                                                             \
        char *text = RTK_REAL(name) arguments;                                          \
        if (text != (own))                                                              \
            rtk_libc_state_fill_text(text, RTK_WRITE, RTK_RESULT_OF(name), RTK_CALLER); \
        return text;                                                                    \
    }
#define FILLS_DIGITS(name, type)                                            \
    FILLS_TEXT(name, NULL, (type value, int digits, int *point, int *sign), \
               (value, digits, point, sign))
// NOLINTEND(bugprone-macro-parentheses)

LOOKS_UP(group, getgrnam, (const char *name), (name))
LOOKS_UP(group, getgrgid, (gid_t group), (group))
LOOKS_UP(group, getgrent, (void), ())
LOOKS_UP(servent, getservbyname, (const char *name, const char *protocol), (name, protocol))
LOOKS_UP(servent, getservbyport, (int port, const char *protocol), (port, protocol))
LOOKS_UP(servent, getservent, (void), ())
LOOKS_UP(protoent, getprotobyname, (const char *name), (name))
LOOKS_UP(protoent, getprotobynumber, (int number), (number))
LOOKS_UP(protoent, getprotoent, (void), ())
FILLS(tm, getdate, RTK_WRITE, (const char *text), (text))
FILLS(mntent, getmntent, RTK_WRITE, (FILE * stream), (stream))
FILLS(ether_addr, ether_aton, RTK_WRITE, (const char *text), (text))

FILLS_TEXT(ether_ntoa, NULL, (const struct ether_addr *address), (address))
FILLS_TEXT(ttyname, NULL, (int descriptor), (descriptor))
FILLS_TEXT(ptsname, NULL, (int descriptor), (descriptor))
FILLS_TEXT(cuserid, out, (char *out), (out))
FILLS_TEXT(tmpnam, out, (char out[L_tmpnam]), (out))
FILLS_DIGITS(ecvt, double)
FILLS_DIGITS(fcvt, double)
FILLS_DIGITS(qecvt, long double)
FILLS_DIGITS(qfcvt, long double)

char *l64a(long value) {
    char *text = RTK_REAL(l64a)(value);
    // For 0 it returns a constant.
    if (*text) rtk_libc_state_fill_text(text, RTK_WRITE, RTK_RESULT_OF(l64a), RTK_CALLER);
    return text;
}
