// polling.c: the calls that wait for several descriptors.
#include "subject/model/descriptors/polling.h"

#include <sys/time.h>

#include "subject/abi/libc/descriptors.h"

int __poll_chk(struct pollfd *list, nfds_t count, int timeout_ms, size_t room);
int __ppoll_chk(struct pollfd *list, nfds_t count, const struct timespec *span,
                const sigset_t *mask, size_t room);

// Each makes a copy, to which the model may write the time that remains.
#define FOR_MS(ms, mask)                                                                       \
    ((rtk_patience){(ms) < 0 ? NULL : &(struct timespec){(ms) / 1000, (ms) % 1000 * 1000000L}, \
                    mask})
#define FOR_SPAN(span, mask) \
    ((rtk_patience){(span) ? &(struct timespec){(span)->tv_sec, (span)->tv_nsec} : NULL, mask})

int poll(struct pollfd *list, nfds_t count, int timeout_ms) {
    RTK_CONTROLLED_IO(poll, -1, list, count, timeout_ms);
    return (int)rtk_returned(rtk_poll(call, list, count, FOR_MS(timeout_ms, NULL)));
}

int __poll_chk(struct pollfd *list, nfds_t count, int timeout_ms, size_t room) {
    if (count > room / sizeof *list) __chk_fail();
    RTK_CONTROLLED_IO(poll, -1, list, count, timeout_ms);
    return (int)rtk_returned(rtk_poll(call, list, count, FOR_MS(timeout_ms, NULL)));
}

int ppoll(struct pollfd *list, nfds_t count, const struct timespec *span, const sigset_t *mask) {
    RTK_CONTROLLED_IO(ppoll, -1, list, count, span, mask);
    return (int)rtk_returned(rtk_poll(call, list, count, FOR_SPAN(span, mask)));
}

int __ppoll_chk(struct pollfd *list, nfds_t count, const struct timespec *span,
                const sigset_t *mask, size_t room) {
    if (count > room / sizeof *list) __chk_fail();
    RTK_CONTROLLED_IO(ppoll, -1, list, count, span, mask);
    return (int)rtk_returned(rtk_poll(call, list, count, FOR_SPAN(span, mask)));
}

int select(int count, fd_set *in, fd_set *out, fd_set *faults, struct timeval *timeout) {
    enum { SECOND_US = 1000000 };
    RTK_CONTROLLED_IO(select, -1, count, in, out, faults, timeout);
    struct timespec span = {0};
    if (timeout) {
        rtk_on_call_range(timeout, sizeof *timeout, RTK_READ, pc);
        if (timeout->tv_sec < 0 || timeout->tv_usec < 0) return rtk_fail_with(EINVAL);
        // Linux takes any number of microseconds.
        if (__builtin_add_overflow(timeout->tv_sec, timeout->tv_usec / SECOND_US, &span.tv_sec))
            span.tv_sec = INT64_MAX;
        span.tv_nsec = timeout->tv_usec % SECOND_US * 1000;
    }
    long result = rtk_select(call, count, (fd_set *[]){in, out, faults},
                             (rtk_patience){timeout ? &span : NULL, NULL});
    // Threads may share a timeout of zero, which never changes.
    if (timeout && timerisset(timeout)) {
        rtk_on_call_answer(self, timeout, sizeof *timeout, pc);
        *timeout = (struct timeval){span.tv_sec, span.tv_nsec / 1000};
    }
    return (int)rtk_returned(result);
}

int pselect(int count, fd_set *in, fd_set *out, fd_set *faults, const struct timespec *span,
            const sigset_t *mask) {
    RTK_CONTROLLED_IO(pselect, -1, count, in, out, faults, span, mask);
    return (int)rtk_returned(
        rtk_select(call, count, (fd_set *[]){in, out, faults}, FOR_SPAN(span, mask)));
}

int epoll_create(int size) {
    RTK_CONTROLLED_IO(epoll_create, -1, size);
    return (int)rtk_returned(size > 0 ? rtk_epoll_create(call, 0) : -EINVAL);
}

int epoll_create1(int flags) {
    RTK_CONTROLLED_IO(epoll_create1, -1, flags);
    return (int)rtk_returned(rtk_epoll_create(call, flags));
}

int epoll_ctl(int set, int operation, int descriptor, struct epoll_event *event) {
    RTK_CONTROLLED_IO(epoll_ctl, set, set, operation, descriptor, event);
    return (int)rtk_returned(rtk_epoll_control(call, operation, descriptor, event));
}

int epoll_wait(int set, struct epoll_event *events, int capacity, int timeout_ms) {
    RTK_CONTROLLED_IO(epoll_wait, set, set, events, capacity, timeout_ms);
    return (int)rtk_returned(rtk_epoll_wait(call, events, capacity, FOR_MS(timeout_ms, NULL)));
}

int epoll_pwait(int set, struct epoll_event *events, int capacity, int timeout_ms,
                const sigset_t *mask) {
    RTK_CONTROLLED_IO(epoll_pwait, set, set, events, capacity, timeout_ms, mask);
    return (int)rtk_returned(rtk_epoll_wait(call, events, capacity, FOR_MS(timeout_ms, mask)));
}

int epoll_pwait2(int set, struct epoll_event *events, int capacity, const struct timespec *span,
                 const sigset_t *mask) {
    RTK_CONTROLLED_IO(epoll_pwait2, set, set, events, capacity, span, mask);
    return (int)rtk_returned(rtk_epoll_wait(call, events, capacity, FOR_SPAN(span, mask)));
}
