// kernel.c: asks the kernel about real descriptors, and never waits for the answer.
#include <fcntl.h>
#include <unistd.h>

#include "subject/model/descriptors/table.h"

rtk_reset_hooks rtk_descriptors_reset_hooks;

uint32_t rtk_kernel_events(int number) {
    struct pollfd asked = {
        number, RTK_READABLE | RTK_WRITABLE | POLLPRI | POLLRDBAND | POLLWRBAND | POLLRDHUP, 0};
    while (RTK_SYSCALL(SYS_ppoll, &asked, 1, &(struct timespec){0}) == -EINTR) {
    }
    return (uint16_t)asked.revents;
}

uint32_t rtk_kernel_ready(rtk_description *it) {
    return rtk_kernel_events(it->carrier);
}

void rtk_kernel_will_write(const void *memory, size_t size) {
    if (memory && rtk_descriptors_reset_hooks.expect_write)
        rtk_descriptors_reset_hooks.expect_write((uintptr_t)memory, size);
}

void rtk_kernel_will_fill(const struct msghdr *message) {
    for (size_t i = 0; i < message->msg_iovlen; i++)
        rtk_kernel_will_write(message->msg_iov[i].iov_base, message->msg_iov[i].iov_len);
    rtk_kernel_will_write(message->msg_name, message->msg_namelen);
    rtk_kernel_will_write(message->msg_control, message->msg_controllen);
}

void rtk_kernel_note_lasting_change(void) {
    if (rtk_descriptors_reset_hooks.distrust) rtk_descriptors_reset_hooks.distrust();
}

long rtk_kernel_call_at_once(const rtk_description *it, long number, const void *data,
                             size_t size) {
    long flags = RTK_SYSCALL(SYS_fcntl, it->carrier, F_GETFL);
    if (!(flags & O_NONBLOCK)) RTK_SYSCALL(SYS_fcntl, it->carrier, F_SETFL, flags | O_NONBLOCK);
    long result = RTK_SYSCALL(number, it->carrier, data, size);
    if (!(flags & O_NONBLOCK)) RTK_SYSCALL(SYS_fcntl, it->carrier, F_SETFL, flags);
    return result;
}

long rtk_kernel_call_outside(long number, long a, long b, long c, long d, long e, long f) {
    int saved = errno;
    long result = RTK_REAL(syscall)(number, a, b, c, d, e, f);
    if (result == -1) result = -errno;
    errno = saved;
    return result;
}
