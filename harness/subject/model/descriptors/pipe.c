// pipe.c: the two ends of a pipe. The kernel carries the bytes.
#include <limits.h>

#include "subject/model/access.h"
#include "subject/model/descriptors/create.h"
#include "subject/model/descriptors/table.h"

static long read_end(const rtk_io *call, rtk_description *it, struct msghdr *message, int flags) {
    (void)call, (void)flags;
    if (!rtk_kernel_ready(it) && rtk_message_size(message)) return -EAGAIN;
    rtk_kernel_will_fill(message);
    return RTK_SYSCALL(SYS_readv, it->carrier, message->msg_iov, message->msg_iovlen);
}

static long write_end(const rtk_io *call, rtk_description *it, const struct msghdr *message,
                      int flags) {
    (void)call, (void)flags;
    size_t size = rtk_message_size(message);
    uint32_t events = rtk_kernel_ready(it);
    // The kernel would send a real SIGPIPE.
    if (events & POLLERR && size) return -EPIPE;
    // A pipe that is writable has room for PIPE_BUF bytes.
    long result =
        events & POLLOUT && size <= PIPE_BUF
            ? RTK_SYSCALL(SYS_writev, it->carrier, message->msg_iov, message->msg_iovlen)
            : rtk_kernel_call_at_once(it, SYS_writev, message->msg_iov, message->msg_iovlen);
    if (result > 0) rtk_description_deliver(it->peer, 0);
    return result;
}

static long cant_read(const rtk_io *call, rtk_description *it, struct msghdr *message, int flags) {
    (void)call, (void)it, (void)message, (void)flags;
    return -EBADF;
}

static long cant_write(const rtk_io *call, rtk_description *it, const struct msghdr *message,
                       int flags) {
    (void)call, (void)it, (void)message, (void)flags;
    return -EBADF;
}

static const rtk_description_kind kinds[2] = {
    {"a pipe", true, rtk_kernel_ready, .receive = read_end, .send = cant_write},
    {"room in a pipe", true, rtk_kernel_ready, .receive = cant_read, .send = write_end},
};

long rtk_pipe_create(const rtk_io *call, int ends[2], int flags) {
    if (!ends) return -EFAULT;
    rtk_description_step(call);
    int numbers[2] = {-1, -1};
    long error = RTK_SYSCALL(SYS_pipe2, numbers, flags);
    if (error) return error;
    rtk_description *made[2];
    for (int i = 0; i < 2; i++) made[i] = rtk_description_new(&kinds[i], sizeof *made[i]);
    for (int i = 0; i < 2; i++) {
        made[i]->peer = made[!i];
        made[i]->is_byte_stream = true;
        ends[i] = rtk_description_add_number(made[i], numbers[i]);
    }
    rtk_on_call_range(ends, sizeof numbers, RTK_WRITE, call->pc);
    return 0;
}
