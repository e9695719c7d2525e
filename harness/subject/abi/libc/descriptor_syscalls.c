// descriptor_syscalls.c: passes what syscall() asks about descriptors to the shims of the same
// calls. Libraries that are older than a libc function reach its system call this way.
#include <fcntl.h>
#include <poll.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/inotify.h>
#include <sys/ioctl.h>
#include <sys/sendfile.h>
#include <sys/signalfd.h>
#include <sys/timerfd.h>
#include <sys/uio.h>
#include <unistd.h>

#include "subject/abi/libc/descriptors.h"

#define INT(i) ((int)argument[i])
#define SIZE(i) ((size_t)argument[i])
#define AT(i) ((void *)argument[i])
#define ADDRESS(i) ((struct sockaddr *)argument[i])
#define AS(name, call) \
    case SYS_##name: *result = (call); return true

bool rtk_descriptor_syscall(long number, const long *argument, long *result) {
    switch (number) {
        AS(read, read(INT(0), AT(1), SIZE(2)));
        AS(write, write(INT(0), AT(1), SIZE(2)));
        AS(readv, readv(INT(0), AT(1), INT(2)));
        AS(writev, writev(INT(0), AT(1), INT(2)));
        AS(close, close(INT(0)));
        AS(close_range, close_range(INT(0), INT(1), INT(2)));
        AS(dup, dup(INT(0)));
        AS(dup3, dup3(INT(0), INT(1), INT(2)));
        AS(fcntl, fcntl(INT(0), INT(1), argument[2]));
        AS(ioctl, ioctl(INT(0), SIZE(1), AT(2)));
        AS(pipe2, pipe2(AT(0), INT(1)));
        AS(eventfd2, eventfd(INT(0), INT(1)));
        AS(signalfd4, signalfd(INT(0), AT(1), INT(3)));
        AS(inotify_init1, inotify_init1(INT(0)));
        AS(inotify_rm_watch, inotify_rm_watch(INT(0), INT(1)));
        AS(timerfd_create, timerfd_create(INT(0), INT(1)));
        AS(timerfd_settime, timerfd_settime(INT(0), INT(1), AT(2), AT(3)));
        AS(timerfd_gettime, timerfd_gettime(INT(0), AT(1)));
        AS(ppoll, ppoll(AT(0), SIZE(1), AT(2), AT(3)));
        AS(pselect6, pselect(INT(0), AT(1), AT(2), AT(3), AT(4), AT(5) ? *(void **)AT(5) : NULL));
        AS(epoll_create1, epoll_create1(INT(0)));
        AS(epoll_ctl, epoll_ctl(INT(0), INT(1), INT(2), AT(3)));
        AS(epoll_pwait, epoll_pwait(INT(0), AT(1), INT(2), INT(3), AT(4)));
        AS(epoll_pwait2, epoll_pwait2(INT(0), AT(1), INT(2), AT(3), AT(4)));
        AS(socket, socket(INT(0), INT(1), INT(2)));
        AS(socketpair, socketpair(INT(0), INT(1), INT(2), AT(3)));
        AS(bind, bind(INT(0), ADDRESS(1), INT(2)));
        AS(listen, listen(INT(0), INT(1)));
        AS(accept, accept(INT(0), ADDRESS(1), AT(2)));
        AS(accept4, accept4(INT(0), ADDRESS(1), AT(2), INT(3)));
        AS(connect, connect(INT(0), ADDRESS(1), INT(2)));
        AS(shutdown, shutdown(INT(0), INT(1)));
        AS(getsockname, getsockname(INT(0), ADDRESS(1), AT(2)));
        AS(getpeername, getpeername(INT(0), ADDRESS(1), AT(2)));
        AS(setsockopt, setsockopt(INT(0), INT(1), INT(2), AT(3), INT(4)));
        AS(getsockopt, getsockopt(INT(0), INT(1), INT(2), AT(3), AT(4)));
        AS(sendto, sendto(INT(0), AT(1), SIZE(2), INT(3), ADDRESS(4), INT(5)));
        AS(recvfrom, recvfrom(INT(0), AT(1), SIZE(2), INT(3), ADDRESS(4), AT(5)));
        AS(sendmsg, sendmsg(INT(0), AT(1), INT(2)));
        AS(recvmsg, recvmsg(INT(0), AT(1), INT(2)));
        AS(sendmmsg, sendmmsg(INT(0), AT(1), INT(2), INT(3)));
        AS(recvmmsg, recvmmsg(INT(0), AT(1), INT(2), INT(3), AT(4)));
        AS(sendfile, sendfile(INT(0), INT(1), AT(2), SIZE(3)));
        AS(splice, splice(INT(0), AT(1), INT(2), AT(3), SIZE(4), INT(5)));
#ifdef SYS_poll // AArch64 has only the newer forms.
        AS(dup2, dup2(INT(0), INT(1)));
        AS(pipe, pipe(AT(0)));
        AS(eventfd, eventfd(INT(0), 0));
        AS(poll, poll(AT(0), SIZE(1), INT(2)));
        AS(select, select(INT(0), AT(1), AT(2), AT(3), AT(4)));
        AS(inotify_init, inotify_init());
        AS(epoll_create, epoll_create(INT(0)));
        AS(epoll_wait, epoll_wait(INT(0), AT(1), INT(2), INT(3)));
#endif
    default: return false;
    }
}
