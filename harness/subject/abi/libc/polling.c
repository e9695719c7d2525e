// polling.c: the calls that wait for several descriptors.
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/select.h>

#include "subject/abi/shim.h"
#include "subject/base/format.h"
#include "subject/model/descriptors.h"

static int wait_ms(rtk_thread *self, const rtk_poll *it, int timeout_ms, uintptr_t pc) {
    struct timespec span = {timeout_ms / 1000, timeout_ms % 1000 * 1000000L};
    return rtk_descriptors_poll(self, it, timeout_ms < 0 ? NULL : &span, pc);
}

static void vet(const rtk_poll *it, int descriptor) {
    if (descriptor >= 0) rtk_descriptors_require_channel(it->call, descriptor);
}

static int ask_epoll(const rtk_poll *it) {
    return RTK_REAL(epoll_wait)(it->set, it->events, it->count, 0);
}

// Only the kernel knows for sure what a set holds.
static void vet_epoll(const rtk_poll *it) {
    char text[8192];
    rtk_format(text, sizeof text, "/proc/self/fdinfo/%d", it->set);
    long file = RTK_SYSCALL(SYS_openat, AT_FDCWD, text, O_RDONLY | O_CLOEXEC);
    long size = RTK_SYSCALL(SYS_read, file, text, sizeof text - 1);
    RTK_SYSCALL(SYS_close, file);
    text[size > 0 ? size : 0] = '\0';
    for (char *at = text; (at = strstr(at, "\ntfd:"));) {
        long descriptor = strtol(at + strlen("\ntfd:"), &at, 10);
        if (*at == ' ' && strchr(at, '\n')) vet(it, (int)descriptor);
    }
}

int epoll_wait(int set, struct epoll_event *events, int capacity, int timeout_ms) {
    RTK_CONTROLLED(epoll_wait, set, events, capacity, timeout_ms);
    rtk_poll it = {"epoll_wait", ask_epoll, vet_epoll, capacity, .set = set, .events = events};
    return wait_ms(self, &it, timeout_ms, pc);
}

int epoll_pwait(int set, struct epoll_event *events, int capacity, int timeout_ms,
                const sigset_t *mask) {
    RTK_CONTROLLED(epoll_pwait, set, events, capacity, timeout_ms, mask);
    rtk_poll it = {"epoll_pwait", ask_epoll, vet_epoll, capacity, .set = set, .events = events};
    return wait_ms(self, &it, timeout_ms, pc);
}

static int ask_poll(const rtk_poll *it) {
    return RTK_REAL(poll)(it->list, (nfds_t)it->count, 0);
}

static void vet_poll(const rtk_poll *it) {
    for (int i = 0; i < it->count; i++) vet(it, it->list[i].fd);
}

int poll(struct pollfd *list, nfds_t count, int timeout_ms) {
    RTK_CONTROLLED(poll, list, count, timeout_ms);
    return wait_ms(self, &(rtk_poll){"poll", ask_poll, vet_poll, (int)count, .list = list},
                   timeout_ms, pc);
}

int ppoll(struct pollfd *list, nfds_t count, const struct timespec *span, const sigset_t *mask) {
    RTK_CONTROLLED(ppoll, list, count, span, mask);
    return rtk_descriptors_poll(
        self, &(rtk_poll){"ppoll", ask_poll, vet_poll, (int)count, .list = list}, span, pc);
}

// select overwrites its sets, so it gets copies until some descriptor is ready.
static int ask_select(const rtk_poll *it) {
    fd_set copies[3], *asked[3];
    for (int i = 0; i < 3; i++) {
        asked[i] = it->sets[i] ? &copies[i] : NULL;
        if (asked[i]) copies[i] = *it->sets[i];
    }
    int ready = RTK_REAL(select)(it->count, asked[0], asked[1], asked[2], &(struct timeval){0});
    for (int i = 0; i < 3 && ready > 0; i++)
        if (asked[i]) *it->sets[i] = copies[i];
    return ready;
}

static void vet_select(const rtk_poll *it) {
    for (int i = 0; i < 3; i++)
        for (int descriptor = 0; it->sets[i] && descriptor < it->count; descriptor++)
            if (FD_ISSET(descriptor, it->sets[i])) vet(it, descriptor);
}

static int wait_in_select(rtk_thread *self, int count, fd_set *in, fd_set *out, fd_set *faults,
                          const struct timespec *span, uintptr_t pc) {
    rtk_poll it = {"select", ask_select, vet_select, count < FD_SETSIZE ? count : FD_SETSIZE,
                   .sets = {in, out, faults}};
    int ready = rtk_descriptors_poll(self, &it, span, pc);
    for (int i = 0; i < 3 && ready == 0; i++)
        if (it.sets[i]) FD_ZERO(it.sets[i]);
    return ready;
}

int select(int count, fd_set *in, fd_set *out, fd_set *faults, struct timeval *timeout) {
    RTK_CONTROLLED(select, count, in, out, faults, timeout);
    struct timespec span = {0};
    if (timeout) span = (struct timespec){timeout->tv_sec, timeout->tv_usec * 1000};
    int ready = wait_in_select(self, count, in, out, faults, timeout ? &span : NULL, pc);
    if (timeout && ready == 0) *timeout = (struct timeval){0};
    return ready;
}

int pselect(int count, fd_set *in, fd_set *out, fd_set *faults, const struct timespec *span,
            const sigset_t *mask) {
    RTK_CONTROLLED(pselect, count, in, out, faults, span, mask);
    return wait_in_select(self, count, in, out, faults, span, pc);
}
