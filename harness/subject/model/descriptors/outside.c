// outside.c: decides what may leave the program, and makes the calls that do.
#include "subject/model/descriptors/outside.h"

#include <arpa/inet.h>
#include <fcntl.h>
#include <string.h>
#include <sys/un.h>
#include <unistd.h>

#include "common/strategies.h"
#include "subject/base/format.h"
#include "subject/base/map.h"
#include "subject/base/memory.h"
#include "subject/model/descriptors/inet.h"
#include "subject/model/private_files.h"
#include "subject/model/shared_files.h"
#include "subject/run/elapsed.h"
#include "subject/sched/queues.h"
#include "subject/sched/scheduler.h"

enum {
    LONGEST_PLACE = 160,
    MOST_TURNS_HELD_BACK = 1000,
    MOST_CALLS_IN_DOUBT = 10000, // A program that still tries after these is waiting for a server.
};

typedef struct doubt {
    struct doubt *next;
    uint64_t key;
    uint32_t calls;
    char reason[RTK_MAX_MESSAGE];
} doubt;

static struct {
    rtk_map bound; // The keys that the program has bound at any time.
    doubt *doubts;
} border;

bool rtk_outside_is_allowed(void) {
    const rtk_request *request = rtk_run.request;
    return request->mode == RTK_MODE_ONCE && !request->private_files &&
           strcmp(request->strategy, RTK_STRATEGY_FOLLOW) != 0;
}

static void describe(const void *address, socklen_t size, char out[LONGEST_PLACE]) {
    union {
        struct sockaddr_in four;
        struct sockaddr_in6 six;
        struct sockaddr_un local;
        char text[sizeof(struct sockaddr_un) + 1];
    } it = {.text = ""};
    memcpy(&it, address, size < sizeof it.local ? size : sizeof it.local);
    char host[INET6_ADDRSTRLEN];
    int family = it.four.sin_family;
    if (family == AF_INET || family == AF_INET6) {
        inet_ntop(family, family == AF_INET ? (void *)&it.four.sin_addr : &it.six.sin6_addr, host,
                  sizeof host);
        rtk_format(out, LONGEST_PLACE, "port %u of %s", ntohs(it.four.sin_port), host);
    } else if (family == AF_UNIX) {
        bool is_abstract = !it.local.sun_path[0];
        rtk_format(out, LONGEST_PLACE, "the socket '%s%s'", is_abstract ? "@" : "",
                   it.local.sun_path + is_abstract);
    } else {
        rtk_format(out, LONGEST_PLACE, "an address of family %d", family);
    }
}

static void note_withheld(const rtk_io *call, const char *place, char out[RTK_MAX_MESSAGE]) {
    if (!rtk_run.is_live) rtk_private_files_note_held_back();
    if (rtk_run.is_play) {
        rtk_format(
            out, RTK_MAX_MESSAGE,
            "the game uses the network: '%s' called %s to reach %s, " RTK_NO_NETWORK_IN_A_PLAY,
            rtk_name_text(call->self->name), call->name, place);
        return;
    }
    rtk_format(out, RTK_MAX_MESSAGE,
               "'%s' called %s to reach %s, which is outside the program; nothing was sent",
               rtk_name_text(call->self->name), call->name, place);
}

// `key` is 0 for a doubt that nothing can lift.
static doubt *add_doubt(const rtk_io *call, uint64_t key, const char *place) {
    doubt *it = rtk_take(sizeof *it);
    *it = (doubt){border.doubts, key, 0, ""};
    note_withheld(call, place, it->reason);
    border.doubts = it;
    rtk_run.doubt = it->reason;
    return it;
}

void rtk_outside_require_allowed(const rtk_io *call, const char *place) {
    // The player may go on, but must learn that no replay will.
    if (rtk_run.is_live && !border.doubts) add_doubt(call, 0, place);
    if (rtk_outside_is_allowed()) return;
    char reason[RTK_MAX_MESSAGE];
    note_withheld(call, place, reason);
    rtk_run_give_up("%s", reason);
}

void rtk_outside_require_allowed_at(const rtk_io *call, const void *address, socklen_t size) {
    char place[LONGEST_PLACE];
    describe(address, size, place);
    rtk_outside_require_allowed(call, place);
}

void rtk_outside_note_bound(uint64_t key) {
    *rtk_map_at(&border.bound, key) = true;
    for (doubt **link = &border.doubts; *link;)
        if ((*link)->key == key)
            *link = (*link)->next;
        else
            link = &(*link)->next;
    rtk_run.doubt = border.doubts ? border.doubts->reason : NULL;
}

// Lets the other threads run, for as long as a search may delay any thread, until one binds the
// key.
static void hold_back(const rtk_io *call, uint64_t key) {
    uint64_t end_ns = rtk_elapsed.now_ns + RTK_DEFAULT_SLACK_NS;
    for (int turn = 0; turn < MOST_TURNS_HELD_BACK && !rtk_map_get(&border.bound, key); turn++) {
        const rtk_thread *sleeper = rtk_first_sleeper();
        if (rtk_queue_first(RTK_THREAD_READY))
            rtk_yield(call->self, call->pc);
        else if (sleeper && sleeper->sched.wait.deadline_ns <= end_ns)
            rtk_block_on(call->self, (rtk_wait){NULL, sleeper->sched.wait.deadline_ns, "a refusal",
                                                .pc = call->pc});
        else
            return;
    }
}

bool rtk_outside_is_refused(const rtk_io *call, uint64_t key, const void *address, socklen_t size) {
    if (rtk_map_get(&border.bound, key)) return true;
    doubt *it = border.doubts;
    while (it && it->key != key) it = it->next;
    if (!it) {
        rtk_depend(0, RTK_EFFECT_UNKNOWN);
        hold_back(call, key);
        rtk_depend(0, RTK_EFFECT_UNKNOWN);
        if (rtk_map_get(&border.bound, key)) return true;
        if (rtk_outside_is_allowed()) return false;
        char place[LONGEST_PLACE];
        describe(address, size, place);
        it = add_doubt(call, key, place);
    }
    if (++it->calls > MOST_CALLS_IN_DOUBT) rtk_run_meet_limit(call->pc, "%s", it->reason);
    return true;
}

// 0 for a descriptor that is no socket.
static int family_of(int descriptor) {
    int family = 0;
    RTK_SYSCALL(SYS_getsockopt, descriptor, SOL_SOCKET, SO_DOMAIN, &family,
                &(socklen_t){sizeof family});
    return family;
}

bool rtk_outside_is_socket(int descriptor) {
    return family_of(descriptor) != 0;
}

bool rtk_outside_is_network_socket(int descriptor) {
    int family = family_of(descriptor);
    return family && family != AF_UNIX && family != AF_NETLINK;
}

void rtk_outside_check_address(const rtk_io *call, const void *address, socklen_t size) {
    // Netlink leads only to the kernel.
    int family = family_of(call->descriptor);
    if (!family || family == AF_NETLINK || !address || size < sizeof(sa_family_t)) return;
    rtk_outside_require_allowed_at(call, address, size);
    if (rtk_inet_is_own_address(address, size))
        rtk_run_give_up("'%s' called %s to reach one of the program's own ports, but on a socket "
                        "that leads outside the program",
                        rtk_name_text(call->self->name), call->name);
}

void rtk_outside_require_ready(const rtk_io *call) {
    uint32_t wanted = POLLIN | POLLHUP | POLLERR | POLLNVAL;
    if (rtk_kernel_events(call->descriptor) & wanted) return;
    long flags = RTK_SYSCALL(SYS_fcntl, call->descriptor, F_GETFL);
    if (!(flags & O_NONBLOCK) && (flags & O_ACCMODE) != O_WRONLY)
        rtk_description_require_inside(call, NULL, call->descriptor);
}

static long transfer(const rtk_io *call, rtk_transfer_form form, const struct msghdr *message,
                     int flags, const long numbers[3]) {
    if (form == RTK_AS_RECVMSG)
        return RTK_OUTSIDE_CALL(numbers[form], call->descriptor, message, flags);
    if (form == RTK_AS_READV)
        return RTK_OUTSIDE_CALL(numbers[form], call->descriptor, message->msg_iov,
                                message->msg_iovlen);
    return RTK_OUTSIDE_CALL(numbers[form], call->descriptor, message->msg_iov->iov_base,
                            message->msg_iov->iov_len);
}

long rtk_outside_receive(const rtk_io *call, rtk_transfer_form form, struct msghdr *message,
                         int flags) {
    if (!(flags & MSG_DONTWAIT) && (form != RTK_AS_RECVMSG || family_of(call->descriptor)))
        rtk_outside_require_ready(call);
    long result = transfer(call, form, message, flags, (long[]){SYS_read, SYS_readv, SYS_recvmsg});
    rtk_effects.changes += result > 0;
    if (result == 0) rtk_shared_files_found_nothing(call->self, call->descriptor);
    return result;
}

void rtk_outside_check_send(const rtk_io *call) {
    // The standard streams, and a Unix socket that was there before the run, are the user's
    // plumbing.
    if (call->descriptor > STDERR_FILENO && rtk_outside_is_network_socket(call->descriptor))
        rtk_outside_require_allowed(call, "the peer of a socket that was made outside control");
}

long rtk_outside_send(const rtk_io *call, rtk_transfer_form form, const struct msghdr *message,
                      int flags) {
    if (message->msg_name) rtk_outside_check_address(call, message->msg_name, message->msg_namelen);
    rtk_outside_check_send(call);
    rtk_effects.changes++;
    return transfer(call, form, message, flags, (long[]){SYS_write, SYS_writev, SYS_sendmsg});
}
