// transfers.c: read, write, and their kin for vectors and sockets.
#include <fcntl.h>
#include <limits.h>
#include <sys/eventfd.h>
#include <sys/sendfile.h>
#include <sys/uio.h>
#include <unistd.h>

#include "subject/abi/libc/credentials.h"
#include "subject/abi/libc/descriptors.h"
#include "subject/model/descriptors/splices.h"

#define PARTS(parts, count) \
    (&(struct msghdr){.msg_iov = (struct iovec *)(parts), .msg_iovlen = (size_t)(count)})
#define ONE_PART(bytes, size) PARTS((&(struct iovec){(void *)(bytes), size}), 1)

ssize_t __read_chk(int descriptor, void *out, size_t size, size_t room);
ssize_t __recv_chk(int socket, void *out, size_t size, size_t room, int flags);
ssize_t __recvfrom_chk(int socket, void *out, size_t size, size_t room, int flags,
                       __SOCKADDR_ARG from, socklen_t *from_size);

static ssize_t read_bytes(const rtk_io *call, void *out, size_t size) {
    return rtk_returned(rtk_descriptors_receive(call, RTK_AS_READ, ONE_PART(out, size), 0));
}

static ssize_t write_bytes(const rtk_io *call, const void *bytes, size_t size) {
    return rtk_returned(rtk_descriptors_send(call, RTK_AS_READ, ONE_PART(bytes, size), 0));
}

ssize_t read(int descriptor, void *out, size_t size) {
    RTK_CONTROLLED_IO(read, descriptor, descriptor, out, size);
    return read_bytes(call, out, size);
}

ssize_t __read_chk(int descriptor, void *out, size_t size, size_t room) {
    if (size > room) __chk_fail();
    RTK_CONTROLLED_IO(read, descriptor, descriptor, out, size);
    return read_bytes(call, out, size);
}

ssize_t write(int descriptor, const void *bytes, size_t size) {
    RTK_CONTROLLED_IO(write, descriptor, descriptor, bytes, size);
    return write_bytes(call, bytes, size);
}

int eventfd_read(int descriptor, eventfd_t *value) {
    RTK_CONTROLLED_IO(eventfd_read, descriptor, descriptor, value);
    return read_bytes(call, value, sizeof *value) == sizeof *value ? 0 : -1;
}

int eventfd_write(int descriptor, eventfd_t value) {
    RTK_CONTROLLED_IO(eventfd_write, descriptor, descriptor, value);
    return write_bytes(call, &value, sizeof value) == sizeof value ? 0 : -1;
}

ssize_t readv(int descriptor, const struct iovec *parts, int count) {
    RTK_CONTROLLED_IO(readv, descriptor, descriptor, parts, count);
    return rtk_returned(rtk_descriptors_receive(call, RTK_AS_READV, PARTS(parts, count), 0));
}

ssize_t writev(int descriptor, const struct iovec *parts, int count) {
    RTK_CONTROLLED_IO(writev, descriptor, descriptor, parts, count);
    return rtk_returned(rtk_descriptors_send(call, RTK_AS_READV, PARTS(parts, count), 0));
}

static long receive_message(const rtk_io *call, struct msghdr *message, int flags) {
    if (!message) return -EFAULT;
    socklen_t room = message->msg_name ? message->msg_namelen : 0;
    long result = rtk_descriptors_receive(call, RTK_AS_RECVMSG, message, flags);
    if (result < 0) return result;
    rtk_credentials_translate(message);
    rtk_on_call_range(message->msg_name, message->msg_namelen < room ? message->msg_namelen : room,
                      RTK_WRITE, call->pc);
    rtk_on_call_range(message->msg_control, message->msg_controllen, RTK_WRITE, call->pc);
    return result;
}

static ssize_t receive_from(const rtk_io *call, void *out, size_t size, int flags, void *from,
                            socklen_t *from_size) {
    struct msghdr message = {from_size ? from : NULL, from && from_size ? *from_size : 0,
                             &(struct iovec){out, size < INT_MAX ? size : INT_MAX},
                             .msg_iovlen = 1};
    long result = receive_message(call, &message, flags);
    if (result >= 0 && from && from_size) {
        rtk_on_call_answer(call->self, from_size, sizeof *from_size, call->pc);
        *from_size = message.msg_namelen;
    }
    return rtk_returned(result);
}

ssize_t recv(int socket, void *out, size_t size, int flags) {
    RTK_CONTROLLED_IO(recv, socket, socket, out, size, flags);
    return receive_from(call, out, size, flags, NULL, NULL);
}

ssize_t __recv_chk(int socket, void *out, size_t size, size_t room, int flags) {
    if (size > room) __chk_fail();
    RTK_CONTROLLED_IO(recv, socket, socket, out, size, flags);
    return receive_from(call, out, size, flags, NULL, NULL);
}

ssize_t recvfrom(int socket, void *out, size_t size, int flags, __SOCKADDR_ARG from,
                 socklen_t *from_size) {
    RTK_CONTROLLED_IO(recvfrom, socket, socket, out, size, flags, from, from_size);
    return receive_from(call, out, size, flags, from.__sockaddr__, from_size);
}

ssize_t __recvfrom_chk(int socket, void *out, size_t size, size_t room, int flags,
                       __SOCKADDR_ARG from, socklen_t *from_size) {
    if (size > room) __chk_fail();
    RTK_CONTROLLED_IO(recvfrom, socket, socket, out, size, flags, from, from_size);
    return receive_from(call, out, size, flags, from.__sockaddr__, from_size);
}

ssize_t recvmsg(int socket, struct msghdr *message, int flags) {
    RTK_CONTROLLED_IO(recvmsg, socket, socket, message, flags);
    return rtk_returned(receive_message(call, message, flags));
}

// As in Linux, the timeout is looked at only after each message.
int recvmmsg(int socket, struct mmsghdr *messages, unsigned count, int flags,
             struct timespec *timeout) {
    RTK_CONTROLLED_IO(recvmmsg, socket, socket, messages, count, flags, timeout);
    if (timeout && (timeout->tv_sec < 0 || !rtk_time_is_valid(timeout)))
        return rtk_fail_with(EINVAL);
    uint64_t deadline_ns = rtk_deadline_after(timeout);
    unsigned done = 0;
    while (done < count) {
        int waits = done && flags & MSG_WAITFORONE ? MSG_DONTWAIT : 0;
        if (done && rtk_descriptors_has_error(socket)) break;
        long size =
            receive_message(call, &messages[done].msg_hdr, (flags & ~MSG_WAITFORONE) | waits);
        if (size < 0 && !done) return (int)rtk_returned(size);
        if (size < 0) break;
        messages[done++].msg_len = (unsigned)size;
        if (timeout && !rtk_descriptors_time_left(deadline_ns, timeout)) break;
    }
    return (int)done;
}

static long send_message(const rtk_io *call, const struct msghdr *message, int flags) {
    if (!message) return -EFAULT;
    if (message->msg_name && message->msg_namelen <= sizeof(struct sockaddr_storage))
        rtk_on_call_range(message->msg_name, message->msg_namelen, RTK_READ, call->pc);
    rtk_credentials_copy copy;
    return rtk_descriptors_send(call, RTK_AS_RECVMSG, rtk_credentials_for_kernel(message, &copy),
                                flags);
}

ssize_t send(int socket, const void *bytes, size_t size, int flags) {
    RTK_CONTROLLED_IO(send, socket, socket, bytes, size, flags);
    return rtk_returned(send_message(call, ONE_PART(bytes, size), flags));
}

ssize_t sendto(int socket, const void *bytes, size_t size, int flags, __CONST_SOCKADDR_ARG to,
               socklen_t to_size) {
    RTK_CONTROLLED_IO(sendto, socket, socket, bytes, size, flags, to, to_size);
    struct msghdr message = {(void *)to.__sockaddr__, to_size, &(struct iovec){(void *)bytes, size},
                             .msg_iovlen = 1};
    return rtk_returned(send_message(call, &message, flags));
}

ssize_t sendmsg(int socket, const struct msghdr *message, int flags) {
    // A device's library may have asked for the process id under control.
    rtk_credentials_copy copy;
    RTK_CONTROLLED_IO(sendmsg, socket, socket, rtk_credentials_for_kernel(message, &copy), flags);
    return rtk_returned(send_message(call, message, flags));
}

int sendmmsg(int socket, struct mmsghdr *messages, unsigned count, int flags) {
    RTK_CONTROLLED_IO(sendmmsg, socket, socket, messages, count, flags);
    unsigned done = 0;
    while (done < count && done < IOV_MAX) {
        long size = send_message(call, &messages[done].msg_hdr, flags);
        if (size < 0 && !done) return (int)rtk_returned(size);
        if (size < 0) break;
        messages[done++].msg_len = (unsigned)size;
    }
    return (int)done;
}

ssize_t sendfile(int to, int from, off_t *offset, size_t size) {
    RTK_CONTROLLED_IO(sendfile, to, to, from, offset, size);
    return rtk_returned(rtk_splice_file(call, from, offset, size));
}

ssize_t sendfile64(int to, int from, off64_t *offset, size_t size) {
    RTK_CONTROLLED_IO(sendfile64, to, to, from, offset, size);
    return rtk_returned(rtk_splice_file(call, from, offset, size));
}

ssize_t splice(int from, off64_t *from_offset, int to, off64_t *to_offset, size_t size,
               unsigned flags) {
    RTK_CONTROLLED_IO(splice, to, from, from_offset, to, to_offset, size, flags);
    return rtk_returned(rtk_splice(call, from, from_offset, to_offset, size, flags));
}

ssize_t vmsplice(int pipe, const struct iovec *parts, size_t count, unsigned flags) {
    RTK_CONTROLLED_IO(vmsplice, pipe, pipe, parts, count, flags);
    return rtk_returned(rtk_splice_memory(call, PARTS(parts, count), flags));
}

ssize_t tee(int from, int to, size_t size, unsigned flags) {
    RTK_CONTROLLED_IO(tee, to, from, to, size, flags);
    return rtk_returned(rtk_splice_copy(call, from, size, flags));
}
