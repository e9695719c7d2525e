// eventfd.c: an eventfd. The kernel keeps the count, also that of a semaphore.
#include "subject/model/descriptors/create.h"
#include "subject/model/descriptors/table.h"

static long take(const rtk_io *call, rtk_description *it, struct msghdr *message, int flags) {
    (void)call, (void)flags;
    uint64_t count = 0;
    if (rtk_message_size(message) < sizeof count) return -EINVAL;
    if (!(rtk_kernel_ready(it) & POLLIN)) return -EAGAIN;
    rtk_kernel_will_fill(message);
    return RTK_SYSCALL(SYS_readv, it->carrier, message->msg_iov, message->msg_iovlen);
}

static long add(const rtk_io *call, rtk_description *it, const struct msghdr *message, int flags) {
    (void)call, (void)flags;
    uint64_t count = 0;
    size_t size = rtk_message_size(message);
    if (message->msg_iovlen == 1 && size == sizeof count && message->msg_iov->iov_base)
        rtk_message_gather(message, &count, sizeof count);
    // An eventfd that is writable has room for 1, which is what most programs add.
    long result =
        count == 1 && rtk_kernel_ready(it) & POLLOUT
            ? RTK_SYSCALL(SYS_write, it->carrier, &count, sizeof count)
        : message->msg_iovlen == 1
            ? rtk_kernel_call_at_once(it, SYS_write, message->msg_iov->iov_base, size)
            : rtk_kernel_call_at_once(it, SYS_writev, message->msg_iov, message->msg_iovlen);
    if (result > 0) rtk_description_deliver(it, 0);
    return result;
}

static const rtk_description_kind kind = {"an eventfd", true, rtk_kernel_ready, .receive = take,
                                          .send = add};

long rtk_eventfd_create(const rtk_io *call, unsigned count, int flags) {
    rtk_description_step(call);
    long number = RTK_SYSCALL(SYS_eventfd2, count, flags);
    if (number < 0) return number;
    return rtk_description_add_number(rtk_description_new(&kind, sizeof(rtk_description)),
                                      (int)number);
}
