// sequences.c: makes random calls on descriptors, sockets and files, and logs each one's result.
//
//   sequences FIRST END HOSTS [EARLIER_LOG]
//
// makes one sequence for each seed from FIRST up to END. HOSTS is 2 if the machine has ::1, else 1.
// It writes calls.log, or, given an earlier log, fails at the first line that differs.
//
// The log leaves out what Linux picks freely: descriptors' numbers, ports and sizes of buffers. No
// call is made that would block. Every address that is called is one that this process holds.
#define _GNU_SOURCE 1
#include <arpa/inet.h>
#include <assert.h>
#include <errno.h>
#include <fcntl.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <signal.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/file.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/timerfd.h>
#include <sys/uio.h>
#include <sys/un.h>
#include <unistd.h>

enum { SLOTS = 7, CALLS = 120, LARGEST = 6000, NEVER_OPEN = 700 };

static int slots[SLOTS]; // Each is a descriptor, or NEVER_OPEN.
static int pins[CALLS], pin_count;
static int seed, hosts, in_no_set;
static uint64_t state;
static FILE *log_file;
static bool compares;
static char sent[LARGEST], received[LARGEST];

static int below(int bound) {
    state = state * 6364136223846793005u + 1442695040888963407u;
    return (int)((state >> 33) % (unsigned)bound);
}

#define COUNT(array) ((int)(sizeof(array) / sizeof *(array)))
#define ONE_OF(...) ((const int[]){__VA_ARGS__}[below(COUNT(((const int[]){__VA_ARGS__})))])

__attribute__((format(printf, 2, 3))) static long note(long result, const char *format, ...) {
    const char *error = result < 0 ? strerrorname_np(errno) : "";
    char call[200], line[300], expected[300] = "";
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(call, sizeof call, format, arguments);
    va_end(arguments);
    snprintf(line, sizeof line, "%d: %s = %ld %s\n", seed, call, result, error);
    if (!compares) {
        fputs(line, log_file);
    } else if (!fgets(expected, sizeof expected, log_file) || strcmp(line, expected) != 0) {
        fprintf(stderr, "expected %s but got %s", expected, line);
        abort();
    }
    return result;
}

static void note_bytes(long size) {
    unsigned hash = 0;
    for (long i = 0; i < size; i++) hash = hash * 31 + (unsigned char)received[i];
    if (size > 0) note(hash, "  bytes");
}

// Puts a new descriptor in a free slot, or else in place of another.
static void keep(int descriptor, const char *how) {
    int slot = 0;
    while (slot < SLOTS && slots[slot] != NEVER_OPEN) slot++;
    if (slot == SLOTS) slot = below(SLOTS);
    if (note(descriptor < 0 ? -1 : slot, "%s", how) < 0) return;
    close(slots[slot]);
    slots[slot] = descriptor;
}

static int option(int descriptor, int name) {
    int value = -1;
    getsockopt(descriptor, SOL_SOCKET, name, &value, &(socklen_t){sizeof value});
    return value;
}

static bool is_inet(int descriptor) {
    return option(descriptor, SO_DOMAIN) == AF_INET || option(descriptor, SO_DOMAIN) == AF_INET6;
}

static bool might_block(int descriptor, short event) {
    return !(fcntl(descriptor, F_GETFL) & O_NONBLOCK) &&
           !poll(&(struct pollfd){descriptor, event, 0}, 1, 0);
}

static bool is_socket(int descriptor) {
    return option(descriptor, SO_TYPE) >= 0;
}

static bool is_listener(int descriptor) {
    return option(descriptor, SO_ACCEPTCONN) == 1;
}

static bool is_set(int descriptor) {
    return epoll_ctl(descriptor, EPOLL_CTL_DEL, in_no_set, NULL) < 0 && errno == ENOENT;
}

// Mostly moves on to a slot that suits the call.
static int prefer(int slot, bool (*suits)(int descriptor)) {
    for (int left = below(6) ? SLOTS : 0; left && !suits(slots[slot]); left--)
        slot = (slot + 1) % SLOTS;
    return slot;
}

static int some_flags(void) {
    int blocking = ONE_OF(0, O_NONBLOCK, O_NONBLOCK);
    return blocking | ONE_OF(0, O_CLOEXEC);
}

static size_t some_size(void) {
    return (size_t)ONE_OF(0, 1, 3, 8, 8, 8, 100, 1000);
}

// Making and closing

static void keep_pair(const int ends[2], const char *how) {
    keep(ends[0], how);
    keep(ends[1], "  other end");
}

static void make_pipe(int slot) {
    int ends[2];
    assert(pipe2(ends, some_flags() | (slot ? 0 : O_DIRECT)) == 0);
    keep_pair(ends, "pipe");
}

static void make_counter(int slot) {
    keep(eventfd((unsigned)slot % 3, some_flags() | (slot % 2 ? EFD_SEMAPHORE : 0)), "eventfd");
}

static void make_timer(int slot) {
    keep(timerfd_create(slot % 2 ? CLOCK_MONOTONIC : CLOCK_REALTIME, some_flags()), "timerfd");
}

static void make_set(int slot) {
    keep(epoll_create1(slot % 2 ? EPOLL_CLOEXEC : 0), "epoll");
}

static int unix_type(int slot) {
    return (const int[]){SOCK_STREAM, SOCK_DGRAM, SOCK_SEQPACKET}[slot % 3];
}

static void make_socket_pair(int slot) {
    int ends[2];
    assert(socketpair(AF_UNIX, unix_type(slot) | some_flags(), 0, ends) == 0);
    note(unix_type(slot), "  type");
    keep_pair(ends, "socketpair");
}

static void make_unix(int slot) {
    note(unix_type(slot), "  type");
    keep(socket(AF_UNIX, unix_type(slot) | some_flags(), 0), "unix");
}

static int inet_family(void) {
    return seed % 3 == 0 && hosts == 2 ? AF_INET6 : AF_INET;
}

static void make_tcp(int slot) {
    (void)slot;
    int descriptor = socket(inet_family(), SOCK_STREAM | some_flags(), 0);
    // Nagle's algorithm would hold bytes back for a while of real time.
    setsockopt(descriptor, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    keep(descriptor, "tcp");
}

static void make_udp(int slot) {
    (void)slot;
    keep(socket(inet_family(), SOCK_DGRAM | some_flags(), 0), "udp");
}

static void close_one(int slot) {
    note(close(slots[slot]), "close(%d)", slot);
    slots[slot] = NEVER_OPEN;
}

static void copy(int slot) {
    int other = below(SLOTS);
    note(slot, "  copying");
    if (slots[other] == NEVER_OPEN)
        keep(below(2) ? dup(slots[slot]) : fcntl(slots[slot], F_DUPFD_CLOEXEC, 20), "dup");
    else if (below(2))
        note(dup2(slots[slot], slots[other]) < 0 ? -1 : other, "dup2");
    else
        note(dup3(slots[slot], slots[other], O_CLOEXEC) < 0 ? -1 : other, "dup3");
}

// Any descriptor

static void control(int slot) {
    int descriptor = slots[slot], value = below(2);
    note(fcntl(descriptor, F_GETFD), "F_GETFD(%d)", slot);
    if (note(fcntl(descriptor, F_GETFL), "F_GETFL(%d)", slot) >= 0 && below(2))
        note(ioctl(descriptor, FIONBIO, &value), "FIONBIO(%d, %d)", slot, value);
    note(ioctl(descriptor, FIONREAD, &value) < 0 ? -1 : abs(value), "FIONREAD(%d)", slot);
}

static void read_some(int slot) {
    size_t size = some_size();
    struct iovec parts[] = {{received, size / 2}, {received + size / 2, size - size / 2}};
    if (might_block(slots[slot], POLLIN)) return;
    note_bytes(below(3) ? note(read(slots[slot], received, size), "read(%d, %zu)", slot, size)
                        : note(readv(slots[slot], parts, 2), "readv(%d, %zu)", slot, size));
}

static void write_some(int slot) {
    size_t size = some_size();
    // An eventfd takes 8 bytes as a number, which must be small.
    char *bytes = size < 100 ? (char *)&(uint64_t){(uint64_t)below(4)} : sent + below(100);
    struct iovec parts[] = {{bytes, size / 2}, {bytes + size / 2, size - size / 2}};
    if (might_block(slots[slot], POLLOUT) || (size > 8 && !is_inet(slots[slot]) && below(2)))
        return;
    if (below(3))
        note(write(slots[slot], bytes, size), "write(%d, %zu)", slot, size);
    else
        note(writev(slots[slot], parts, 2), "writev(%d, %zu)", slot, size);
}

static void poll_all(int slot) {
    struct pollfd list[SLOTS];
    short events = (short)(slot % 2 ? POLLIN | POLLOUT | POLLPRI | POLLRDHUP : POLLIN);
    for (int i = 0; i < SLOTS; i++) list[i] = (struct pollfd){slots[i], events, 0};
    note(poll(list, SLOTS, 0), "poll(%x)", events);
    for (int i = 0; i < SLOTS; i++)
        if (list[i].revents & ~POLLNVAL) note(list[i].revents, "  revents(%d)", i);
}

static void select_one(int slot) {
    fd_set sets[3] = {0};
    if (slots[slot] == NEVER_OPEN) return; // Linux looks only as far as its table has grown.
    for (int i = 0; i < 3; i++) FD_SET(slots[slot], &sets[i]);
    int count = select(slots[slot] + 1, &sets[0], &sets[1], &sets[2], &(struct timeval){0});
    note(count, "select(%d), readable %d", slot, FD_ISSET(slots[slot], &sets[0]));
}

static void watch(int slot) {
    slot = prefer(slot, is_set);
    int other = below(SLOTS);
    int operation = ONE_OF(EPOLL_CTL_ADD, EPOLL_CTL_ADD, EPOLL_CTL_MOD, EPOLL_CTL_DEL);
    struct epoll_event event = {
        (uint32_t)ONE_OF(EPOLLIN, EPOLLOUT, EPOLLIN | EPOLLOUT | EPOLLRDHUP),
        {.u32 = (uint32_t)other}};
    event.events |= (uint32_t)ONE_OF(0, 0, (int)EPOLLET, EPOLLONESHOT);
    // Linux reports an edge for writing whenever it frees a buffer, and versions differ on when.
    if (event.events & EPOLLET) event.events &= ~EPOLLOUT;
    note(epoll_ctl(slots[slot], operation, slots[other], &event), "epoll_ctl(%d, %d, %d, %x)", slot,
         operation, other, event.events);
}

static void collect(int slot) {
    slot = prefer(slot, is_set);
    struct epoll_event events[CALLS];
    long count = note(epoll_wait(slots[slot], events, CALLS, 0), "epoll_wait(%d)", slot);
    uint32_t by_slot[SLOTS] = {0};
    for (long i = 0; i < count; i++) by_slot[events[i].data.u32] |= events[i].events;
    for (int i = 0; i < SLOTS; i++)
        if (by_slot[i]) note(by_slot[i], "  events(%d)", i);
}

static void set_timer(int slot) {
    struct itimerspec setting = {{ONE_OF(0, 500), 0}, {0, 0}}, before = {0};
    setting.it_value.tv_nsec = ONE_OF(0, 1, 1, -1);
    setting.it_value.tv_sec = ONE_OF(0, 0, 900);
    long result = note(timerfd_settime(slots[slot], 0, &setting, &before), "settime(%d, %ld, %ld)",
                       slot, setting.it_value.tv_sec, setting.it_value.tv_nsec);
    if (result < 0) return;
    note(before.it_interval.tv_sec + (before.it_value.tv_sec > 0), "  before");
    if (!setting.it_value.tv_sec && setting.it_value.tv_nsec)
        note(poll(&(struct pollfd){slots[slot], POLLIN, 0}, 1, -1), "  expired");
}

// Sockets

typedef struct address {
    union {
        struct sockaddr any;
        struct sockaddr_in four;
        struct sockaddr_in6 six;
        struct sockaddr_un local;
    };
    socklen_t size;
} address;

static address no_address(void) {
    return (address){.local = {0}, .size = sizeof(struct sockaddr_un)};
}

static address loopback(void) {
    if (inet_family() == AF_INET6)
        return (address){.six = {AF_INET6, .sin6_addr = IN6ADDR_LOOPBACK_INIT},
                         .size = sizeof(struct sockaddr_in6)};
    return (address){.four = {AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}},
                     .size = sizeof(struct sockaddr_in)};
}

static address some_path(void) {
    address it = no_address();
    it.local.sun_family = AF_UNIX;
    it.local.sun_path[0] = (char)('u' + below(2));
    return it;
}

static void note_address(const address *it) {
    char host[INET6_ADDRSTRLEN] = "";
    int family = it->size ? it->any.sa_family : AF_UNSPEC;
    if (family == AF_INET) inet_ntop(family, &it->four.sin_addr, host, sizeof host);
    if (family == AF_INET6) inet_ntop(family, &it->six.sin6_addr, host, sizeof host);
    note(it->size, "  address '%s'%s", family == AF_UNIX ? it->local.sun_path : host,
         *host && it->four.sin_port ? " with a port" : "");
}

static in_port_t port_of(int descriptor) {
    address it = no_address();
    getsockname(descriptor, &it.any, &it.size);
    return it.four.sin_port;
}

// Finds an address to call. A UDP socket that has been called stays open until the sequence ends.
static bool find_target(int descriptor, address *out) {
    *out = is_inet(descriptor) ? loopback() : some_path();
    if (!is_inet(descriptor)) return true;
    int type = option(descriptor, SO_TYPE), first = below(SLOTS);
    for (int i = 0; i < SLOTS; i++) {
        int slot = (first + i) % SLOTS, other = slots[slot];
        if (!is_inet(other) || option(other, SO_TYPE) != type || !port_of(other)) continue;
        if (type == SOCK_STREAM && option(other, SO_ACCEPTCONN) != 1) continue;
        if (type == SOCK_DGRAM) pins[pin_count++] = dup(other);
        out->four.sin_port = port_of(other);
        note(slot, "  target");
        return true;
    }
    if (type == SOCK_DGRAM) return false;
    // This port refuses the call, since it is bound and doesn't listen.
    int deaf = pins[pin_count++] = socket(inet_family(), SOCK_STREAM, 0);
    assert(bind(deaf, &out->any, out->size) == 0);
    out->four.sin_port = port_of(deaf);
    return true;
}

// Versions of Linux differ on whether a TCP socket may change its role, or take one after a
// shutdown. So a socket is marked with the role that it may no longer take, by an idle option.
enum { MAY_NOT_LISTEN = SO_BROADCAST, MAY_NOT_CONNECT = SO_KEEPALIVE };

static void mark(int descriptor, int name) {
    if (option(descriptor, SO_PROTOCOL) == IPPROTO_TCP)
        assert(setsockopt(descriptor, SOL_SOCKET, name, &(int){1}, sizeof(int)) == 0);
}

static void bind_one(int slot) {
    slot = prefer(slot, is_socket);
    address it = is_inet(slots[slot]) ? loopback() : some_path();
    if (below(8) == 0 && !find_target(slots[slot], &it)) return;
    note(bind(slots[slot], &it.any, it.size), "bind(%d)", slot);
}

static void listen_on(int slot) {
    if (option(slots[slot], MAY_NOT_LISTEN) == 1) return;
    mark(slots[slot], MAY_NOT_CONNECT);
    address it = is_inet(slots[slot]) ? loopback() : some_path();
    note(bind(slots[slot], &it.any, it.size), "bind(%d)", slot);
    note(listen(slots[slot], CALLS), "listen(%d)", slot);
}

static void connect_one(int slot) {
    slot = prefer(slot, is_socket);
    if (option(slots[slot], MAY_NOT_CONNECT) == 1) return;
    mark(slots[slot], MAY_NOT_LISTEN);
    address it;
    if (find_target(slots[slot], &it))
        note(connect(slots[slot], &it.any, it.size), "connect(%d)", slot);
}

static void accept_one(int slot) {
    slot = prefer(slot, is_listener);
    address peer = no_address();
    if (might_block(slots[slot], POLLIN)) return;
    note(slot, "  accepting");
    int descriptor = accept4(slots[slot], &peer.any, &peer.size, some_flags());
    keep(descriptor, "accept");
    if (descriptor >= 0) note_address(&peer);
}

static void shut_down(int slot) {
    int how = ONE_OF(SHUT_RD, SHUT_WR, SHUT_WR, SHUT_RDWR, 7);
    if (note(shutdown(slots[slot], how), "shutdown(%d, %d)", slot, how) == 0) return;
    mark(slots[slot], MAY_NOT_LISTEN);
    mark(slots[slot], MAY_NOT_CONNECT);
}

static void ask(int slot) {
    slot = prefer(slot, is_socket);
    address own = no_address(), peer = no_address();
    if (note(getsockname(slots[slot], &own.any, &own.size), "getsockname(%d)", slot) == 0)
        note_address(&own);
    if (note(getpeername(slots[slot], &peer.any, &peer.size), "getpeername(%d)", slot) == 0)
        note_address(&peer);
    int name = ONE_OF(SO_ERROR, SO_ACCEPTCONN, SO_TYPE);
    note(option(slots[slot], name), "getsockopt(%d, %d)", slot, name);
}

static void close_abruptly(int slot) {
    struct linger linger = {1, 0};
    note(setsockopt(slots[slot], SOL_SOCKET, SO_LINGER, &linger, sizeof linger), "linger(%d)",
         slot);
}

typedef union rights {
    struct cmsghdr header;
    char room[CMSG_SPACE(sizeof(int))];
} rights;

static void send_message(int slot) {
    slot = prefer(slot, is_socket);
    size_t size = below(10) ? some_size() : 5000;
    struct msghdr message = {.msg_iov = &(struct iovec){sent + below(100), size}, .msg_iovlen = 1};
    address to;
    if (option(slots[slot], SO_TYPE) == SOCK_DGRAM && below(3) && find_target(slots[slot], &to)) {
        message.msg_name = &to.any;
        message.msg_namelen = to.size;
    }
    rights control = {{CMSG_LEN(sizeof(int)), SOL_SOCKET, SCM_RIGHTS}};
    int passed = below(SLOTS * 4);
    // Linux frees a circle of Unix sockets in flight at a time of its own.
    if (passed < SLOTS && slots[passed] != NEVER_OPEN &&
        option(slots[slot], SO_DOMAIN) == AF_UNIX && option(slots[passed], SO_DOMAIN) != AF_UNIX) {
        memcpy(CMSG_DATA(&control.header), &slots[passed], sizeof(int));
        message.msg_control = &control;
        message.msg_controllen = sizeof control;
        note(passed, "  passing");
    }
    note(sendmsg(slots[slot], &message, MSG_DONTWAIT), "sendmsg(%d, %zu)", slot, size);
}

static void receive_message(int slot) {
    slot = prefer(slot, is_socket);
    size_t size = below(4) ? some_size() : LARGEST;
    int flags = ONE_OF(0, 0, 0, MSG_PEEK, MSG_WAITALL, MSG_TRUNC);
    address from = no_address();
    rights control = {0};
    struct msghdr message = {
        &from.any, from.size, &(struct iovec){received, size}, 1, &control, sizeof control, 0};
    long result = note(recvmsg(slots[slot], &message, flags | MSG_DONTWAIT), "recvmsg(%d, %zu, %x)",
                       slot, size, flags);
    if (result < 0) return;
    if (flags != MSG_TRUNC) note_bytes(result);
    note(message.msg_flags, "  flags");
    from.size = message.msg_namelen;
    note_address(&from);
    if (!message.msg_controllen) return;
    int passed;
    memcpy(&passed, CMSG_DATA(&control.header), sizeof passed);
    keep(passed, "  passed");
}

// Files

static const char *some_name(void) {
    static const char *const names[] = {"a", "a", "b", "b", "d", "d/a", "d/../b", "a/", "u"};
    return names[below(COUNT(names))];
}

static void open_file(int slot) {
    int flags = (const int[]){O_RDONLY, O_WRONLY, O_RDWR}[slot % 3];
    flags |= ONE_OF(0, O_CREAT, O_CREAT, O_CREAT | O_EXCL, O_CREAT | O_APPEND);
    if (slot % 3 && below(4) == 0) flags |= O_TRUNC;
    const char *name = some_name();
    note(flags, "  '%s'", name);
    int descriptor = open(name, flags, 0600);
    struct stat status;
    // File systems differ in what they do with a folder's descriptor.
    if (descriptor >= 0 && fstat(descriptor, &status) == 0 && S_ISDIR(status.st_mode))
        note(close(descriptor), "open of a folder");
    else
        keep(descriptor, "open");
}

static void change_name(int slot) {
    const char *name = some_name(), *other = some_name();
    switch (slot) {
    case 0: note(mkdir(name, 0700), "mkdir(%s)", name); break;
    case 1: note(rmdir(name), "rmdir(%s)", name); break;
    case 2: note(link(name, other), "link(%s, %s)", name, other); break;
    case 3: note(rename(name, other), "rename(%s, %s)", name, other); break;
    case 4: note(unlink(name), "unlink(%s)", name); break;
    default: note(truncate(name, slot), "truncate(%s, %d)", name, slot);
    }
    struct stat status;
    long result = stat(other, &status);
    note(result < 0 ? -1 : S_ISREG(status.st_mode) ? status.st_size : 0, "stat(%s)", other);
}

static void use_as_file(int slot) {
    int descriptor = slots[slot], at = ONE_OF(-1, 0, 2, 50), origin = below(3);
    struct stat status = {0};
    note(fstat(descriptor, &status) < 0 ? -1 : status.st_size, "fstat(%d)", slot);
    note(status.st_mode & S_IFMT, "  type");
    switch (below(5)) {
    case 0: note(lseek(descriptor, at, origin), "lseek(%d, %d, %d)", slot, at, origin); break;
    case 1: note_bytes(note(pread(descriptor, received, 9, at), "pread(%d, %d)", slot, at)); break;
    case 2: note(pwrite(descriptor, sent, 9, at), "pwrite(%d, %d)", slot, at); break;
    case 3: note(ftruncate(descriptor, at), "ftruncate(%d, %d)", slot, at); break;
    default:
        if (!S_ISREG(status.st_mode)) break;
        int how = ONE_OF(LOCK_SH, LOCK_EX, LOCK_UN);
        note(flock(descriptor, how | LOCK_NB), "flock(%d, %d)", slot, how);
    }
}

// Sequences

typedef void call(int slot);

// A sequence keeps to one theme, or its calls would seldom meet the descriptors that they suit. It
// starts by making some.
static call *const themes[][16] = {
    {make_pipe, make_counter, make_timer, make_set, set_timer, set_timer, watch, watch, watch,
     collect, collect, read_some, write_some, write_some, receive_message, use_as_file},
    {make_socket_pair, make_unix, make_unix, make_pipe, listen_on, bind_one, connect_one,
     connect_one, accept_one, send_message, send_message, receive_message, receive_message,
     shut_down, ask, change_name},
    {make_tcp, make_tcp, make_tcp, listen_on, connect_one, connect_one, connect_one, accept_one,
     accept_one, accept_one, send_message, receive_message, shut_down, ask, bind_one,
     close_abruptly},
    {make_tcp, make_tcp, make_set, listen_on, connect_one, connect_one, accept_one, accept_one,
     watch, watch, watch, collect, collect, send_message, receive_message, shut_down},
    {make_udp, make_udp, make_set, bind_one, bind_one, connect_one, send_message, send_message,
     send_message, receive_message, receive_message, ask, shut_down, watch, collect, listen_on},
    {make_socket_pair, make_socket_pair, make_set, make_udp, make_counter, open_file, send_message,
     send_message, receive_message, receive_message, watch, watch, collect, collect, shut_down,
     use_as_file},
    {open_file, open_file, open_file, open_file, change_name, change_name, change_name, use_as_file,
     use_as_file, use_as_file, use_as_file, read_some, write_some, write_some, make_pipe, ask},
};

static call *const in_every_theme[] = {read_some, read_some,  write_some, write_some, poll_all,
                                       poll_all,  select_one, control,    copy,       close_one};

static void make_sequence(void) {
    char folder[16];
    snprintf(folder, sizeof folder, "%d", seed);
    assert(mkdir(folder, 0700) == 0 && chdir(folder) == 0);
    state = (uint64_t)seed * 0x9e3779b97f4a7c15u;
    for (int i = 0; i < SLOTS; i++) slots[i] = NEVER_OPEN;
    call *const *theme = themes[seed % COUNT(themes)];
    for (int i = 0; i < CALLS; i++) {
        call *next = i < 4      ? theme[i]
                     : below(3) ? theme[below(3) ? 3 + below(13) : below(16)]
                                : in_every_theme[below(COUNT(in_every_theme))];
        next(i == 3 ? 0 : below(SLOTS));
    }
    for (int i = 0; i < SLOTS; i++) close(slots[i]);
    while (pin_count) close(pins[--pin_count]);
    assert(chdir("..") == 0);
}

int main(int argc, char **argv) {
    assert(argc >= 4);
    signal(SIGPIPE, SIG_IGN);
    for (int i = 0; i < LARGEST; i++) sent[i] = (char)(i % 251);
    hosts = (int)strtol(argv[3], NULL, 10);
    in_no_set = eventfd(0, 0);
    compares = argc > 4;
    log_file = compares ? fopen(argv[4], "r") : fopen("calls.log", "w");
    assert(log_file);
    for (seed = (int)strtol(argv[1], NULL, 10); seed < strtol(argv[2], NULL, 10); seed++)
        make_sequence();
    assert(!compares || fgetc(log_file) == EOF);
    return fclose(log_file);
}
