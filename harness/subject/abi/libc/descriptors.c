// descriptors.c: the calls that make, read, write and close descriptors.
#include <fcntl.h>
#include <sys/eventfd.h>
#include <sys/socket.h>
#include <sys/uio.h>
#include <unistd.h>

#include "subject/abi/libc/credentials.h"
#include "subject/abi/shim.h"
#include "subject/model/access.h"
#include "subject/model/descriptors.h"

#define READS(name, flags, ...)                                      \
    RTK_CONTROLLED(name, descriptor, __VA_ARGS__);                   \
    rtk_descriptors_before_read(self, #name, descriptor, flags, pc); \
    ssize_t result =                                                 \
        rtk_descriptors_after_read(self, descriptor, RTK_REAL(name)(descriptor, __VA_ARGS__))

#define WRITES(name, flags, ...)                               \
    RTK_CONTROLLED(name, descriptor, __VA_ARGS__);             \
    rtk_descriptors_before_write(self, descriptor, flags, pc); \
    return RTK_REAL(name)(descriptor, __VA_ARGS__)

ssize_t read(int descriptor, void *out, size_t size) {
    READS(read, 0, out, size);
    if (result > 0) rtk_on_call_range(out, (size_t)result, RTK_WRITE, pc);
    return result;
}

ssize_t readv(int descriptor, const struct iovec *parts, int count) {
    READS(readv, 0, parts, count);
    return result;
}

ssize_t recv(int descriptor, void *out, size_t size, int flags) {
    READS(recv, flags, out, size, flags);
    return result;
}

ssize_t recvfrom(int descriptor, void *out, size_t size, int flags, __SOCKADDR_ARG from,
                 socklen_t *from_size) {
    READS(recvfrom, flags, out, size, flags, from, from_size);
    return result;
}

ssize_t recvmsg(int descriptor, struct msghdr *message, int flags) {
    READS(recvmsg, flags, message, flags);
    if (result >= 0) rtk_credentials_translate(message);
    return result;
}

int accept(int descriptor, __SOCKADDR_ARG from, socklen_t *from_size) {
    READS(accept, 0, from, from_size);
    return (int)result;
}

int eventfd_read(int descriptor, eventfd_t *value) {
    return read(descriptor, value, sizeof *value) == sizeof *value ? 0 : -1;
}

ssize_t write(int descriptor, const void *bytes, size_t size) {
    RTK_CONTROLLED(write, descriptor, bytes, size);
    rtk_on_call_range(bytes, size, RTK_READ, pc);
    size_t done = 0, most = rtk_descriptors_largest_write(descriptor, size);
    for (;;) {
        rtk_descriptors_before_write(self, descriptor, 0, pc);
        size_t part = size - done < most ? size - done : most;
        ssize_t written = RTK_REAL(write)(descriptor, (const char *)bytes + done, part);
        if (written < 0) return done ? (ssize_t)done : written;
        done += (size_t)written;
        if (done == size || (size_t)written < part) return (ssize_t)done;
    }
}

ssize_t writev(int descriptor, const struct iovec *parts, int count) {
    WRITES(writev, 0, parts, count);
}

ssize_t send(int descriptor, const void *bytes, size_t size, int flags) {
    WRITES(send, flags, bytes, size, flags);
}

ssize_t sendmsg(int descriptor, const struct msghdr *message, int flags) {
    if (rtk_self) rtk_descriptors_before_write(rtk_self, descriptor, flags, RTK_CALLER);
    return rtk_credentials_send(descriptor, message, flags);
}

int eventfd_write(int descriptor, eventfd_t value) {
    return write(descriptor, &value, sizeof value) == sizeof value ? 0 : -1;
}

static int add_pair(int result, const int descriptors[2]) {
    if (rtk_self && result == 0) rtk_descriptors_add_channel(descriptors[0], descriptors[1]);
    return result;
}

int pipe(int descriptors[2]) {
    return add_pair(RTK_REAL(pipe)(descriptors), descriptors);
}

int pipe2(int descriptors[2], int flags) {
    return add_pair(RTK_REAL(pipe2)(descriptors, flags), descriptors);
}

int socketpair(int domain, int type, int protocol, int descriptors[2]) {
    return add_pair(RTK_REAL(socketpair)(domain, type, protocol, descriptors), descriptors);
}

int eventfd(unsigned count, int flags) {
    int descriptor = RTK_REAL(eventfd)(count, flags);
    if (rtk_self) rtk_descriptors_add_channel(descriptor, -1);
    return descriptor;
}

static int add_copy(int descriptor, int copy) {
    if (rtk_self) rtk_descriptors_add_copy(descriptor, copy);
    return copy;
}

int dup(int descriptor) {
    return add_copy(descriptor, RTK_REAL(dup)(descriptor));
}

int dup2(int descriptor, int copy) {
    return add_copy(descriptor, RTK_REAL(dup2)(descriptor, copy));
}

int close(int descriptor) {
    if (rtk_self) rtk_descriptors_before_close(rtk_self, descriptor, RTK_CALLER);
    return RTK_REAL(close)(descriptor);
}
