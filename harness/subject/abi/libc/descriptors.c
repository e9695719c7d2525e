// descriptors.c: the calls that make, copy, set up and close descriptors other than sockets.
#include "subject/abi/libc/descriptors.h"

#include <fcntl.h>
#include <stdarg.h>
#include <sys/eventfd.h>
#include <sys/inotify.h>
#include <sys/ioctl.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include "subject/abi/libc/ids.h"
#include "subject/model/descriptors/create.h"

int pipe(int ends[2]) {
    RTK_CONTROLLED_IO(pipe, -1, ends);
    return (int)rtk_returned(rtk_pipe_create(call, ends, 0));
}

int pipe2(int ends[2], int flags) {
    RTK_CONTROLLED_IO(pipe2, -1, ends, flags);
    return (int)rtk_returned(rtk_pipe_create(call, ends, flags));
}

int eventfd(unsigned count, int flags) {
    RTK_CONTROLLED_IO(eventfd, -1, count, flags);
    return (int)rtk_returned(rtk_eventfd_create(call, count, flags));
}

int signalfd(int descriptor, const sigset_t *mask, int flags) {
    RTK_CONTROLLED_IO(signalfd, descriptor, descriptor, mask, flags);
    return (int)rtk_returned(rtk_signalfd_set(call, mask, flags));
}

int inotify_init(void) {
    RTK_CONTROLLED_IO(inotify_init1, -1, 0);
    return (int)rtk_returned(rtk_inotify_create(call, 0));
}

int inotify_init1(int flags) {
    RTK_CONTROLLED_IO(inotify_init1, -1, flags);
    return (int)rtk_returned(rtk_inotify_create(call, flags));
}

int inotify_rm_watch(int queue, int watch) {
    RTK_CONTROLLED_IO(inotify_rm_watch, queue, queue, watch);
    return (int)rtk_returned(rtk_inotify_remove_watch(call, watch));
}

int timerfd_create(clockid_t clock, int flags) {
    RTK_CONTROLLED_IO(timerfd_create, -1, clock, flags);
    return (int)rtk_returned(rtk_timerfd_create(call, clock, flags));
}

int timerfd_settime(int timer, int flags, const struct itimerspec *setting,
                    struct itimerspec *before) {
    RTK_CONTROLLED_IO(timerfd_settime, timer, timer, flags, setting, before);
    return (int)rtk_returned(setting ? rtk_timerfd_set(call, flags, setting, before) : -EFAULT);
}

int timerfd_gettime(int timer, struct itimerspec *out) {
    RTK_CONTROLLED_IO(timerfd_gettime, timer, timer, out);
    return (int)rtk_returned(rtk_timerfd_set(call, 0, NULL, out));
}

int dup(int descriptor) {
    RTK_CONTROLLED_IO(dup, descriptor, descriptor);
    return (int)rtk_returned(rtk_descriptors_copy(call));
}

int dup2(int descriptor, int copy) {
    RTK_CONTROLLED_IO(dup2, descriptor, descriptor, copy);
    return (int)rtk_returned(rtk_descriptors_copy_to(call, copy, 0));
}

int dup3(int descriptor, int copy, int flags) {
    RTK_CONTROLLED_IO(dup3, descriptor, descriptor, copy, flags);
    if (descriptor == copy || flags & ~O_CLOEXEC) return rtk_fail_with(EINVAL);
    return (int)rtk_returned(rtk_descriptors_copy_to(call, copy, flags));
}

// As libc does, these read a third argument whether or not the command has one.
#define THIRD_ARGUMENT(type, second)    \
    va_list rest;                       \
    va_start(rest, second);             \
    type argument = va_arg(rest, type); \
    va_end(rest)

static bool is_about_owner(int command) {
    return command == F_SETOWN || command == F_GETOWN || command == F_SETOWN_EX ||
           command == F_GETOWN_EX;
}

#define FCNTL(name)                                                               \
    int name(int descriptor, int command, ...) {                                  \
        THIRD_ARGUMENT(long, command);                                            \
        if (is_about_owner(command))                                              \
            return rtk_identity_fcntl(descriptor, command, (void *)argument);     \
        RTK_CONTROLLED_IO(name, descriptor, descriptor, command, argument);       \
        return (int)rtk_returned(rtk_descriptors_fcntl(call, command, argument)); \
    }

FCNTL(fcntl)
FCNTL(fcntl64)

int ioctl(int descriptor, unsigned long request, ...) {
    THIRD_ARGUMENT(void *, request);
    RTK_CONTROLLED_IO(ioctl, descriptor, descriptor, request, argument);
    return (int)rtk_returned(rtk_descriptors_ioctl(call, request, argument));
}

int close(int descriptor) {
    RTK_CONTROLLED_IO(close, descriptor, descriptor);
    return (int)rtk_returned(rtk_descriptors_close(call));
}

int close_range(unsigned first, unsigned last, int flags) {
    RTK_CONTROLLED_IO(close_range, -1, first, last, flags);
    return (int)rtk_returned(rtk_descriptors_close_range(call, first, last, flags));
}

void closefrom(int first) {
    rtk_io call = {rtk_self, "closefrom", -1, RTK_CALLER};
    if (!call.self || rtk_descriptors_close_range(&call, first < 0 ? 0 : first, ~0u, 0) < 0)
        RTK_REAL(closefrom)(first);
}
