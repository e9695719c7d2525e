// descriptors.c: reads and writes. The kernel still carries the bytes, but never makes a thread
// wait.
#include "subject/abi/libc/descriptors.h"

#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

#include "subject/abi/libc/credentials.h"

typedef struct end {
    const void *key; // The same for both ends. NULL: no channel.
    ino_t inode;
} end;

static struct {
    end *ends; // By descriptor.
    uint32_t capacity;
} table;

static const void *key_of(int descriptor) {
    return descriptor >= 0 && (uint32_t)descriptor < table.capacity ? table.ends[descriptor].key
                                                                    : NULL;
}

static ino_t inode_of(int descriptor) {
    struct stat status = {0};
    RTK_SYSCALL(SYS_fstat, descriptor, &status);
    return status.st_ino;
}

// Returns the descriptor, which may be -1.
static int remember(int descriptor, const void *key) {
    if (!rtk_self || descriptor < 0 || (!key && !key_of(descriptor))) return descriptor;
    RTK_RESERVE(table.ends, table.capacity, (uint32_t)descriptor);
    table.ends[descriptor] = (end){key, key ? inode_of(descriptor) : 0};
    return descriptor;
}

static int remember_pair(int result, const int descriptors[2]) {
    if (!rtk_self || result != 0) return result;
    const void *key = rtk_take(1);
    remember(descriptors[0], key);
    remember(descriptors[1], key);
    return 0;
}

// fclose closes a descriptor unseen, and its number may since have gone to something else.
bool rtk_descriptor_is_channel(int descriptor) {
    return key_of(descriptor) && table.ends[descriptor].inode == inode_of(descriptor);
}

void rtk_descriptors_share(void) {
    for (uint32_t i = 0; i < table.capacity; i++) table.ends[i].inode = 0;
}

bool rtk_descriptors_await(rtk_thread *self, uint64_t deadline_ns, uintptr_t pc) {
    return rtk_block_on(
        self, (rtk_wait){&table, deadline_ns, "a pipe or an eventfd", .pc = pc, .polls = true});
}

void rtk_descriptors_refuse(const char *call, int descriptor) {
    rtk_run_give_up(
        "'%s' would block in %s on descriptor %d, which leads outside the program, where "
        "retake has no control",
        rtk_name_text(rtk_self->name), call, descriptor);
}

static bool would_block(int descriptor, short event) {
    struct pollfd asked = {descriptor, event, 0};
    return RTK_SYSCALL(SYS_ppoll, &asked, 1, &(struct timespec){0}) == 0 &&
           !(RTK_SYSCALL(SYS_fcntl, descriptor, F_GETFL) & O_NONBLOCK);
}

static void changed(void) {
    rtk_run.changes++;
    rtk_wake_all(&table);
}

static void before_read(rtk_thread *self, const char *call, int descriptor, int flags,
                        uintptr_t pc) {
    if (key_of(descriptor)) rtk_step_sync(self, pc);
    while (!(flags & MSG_DONTWAIT) && would_block(descriptor, POLLIN)) {
        if (!rtk_descriptor_is_channel(descriptor)) rtk_descriptors_refuse(call, descriptor);
        rtk_descriptors_await(self, RTK_NEVER, pc);
    }
}

static ssize_t after_read(int descriptor, ssize_t size) {
    const void *key = key_of(descriptor);
    if (key && size >= 0) rtk_order_acquire(rtk_self, key); // The end of the file follows a close.
    if (key && size > 0) changed();
    rtk_run.changes += size > 0;
    return size;
}

static void before_write(rtk_thread *self, int descriptor, int flags, uintptr_t pc) {
    rtk_run.changes++;
    if (!key_of(descriptor)) return;
    rtk_step_call(self, pc);
    while (!(flags & MSG_DONTWAIT) && would_block(descriptor, POLLOUT) &&
           rtk_descriptor_is_channel(descriptor))
        rtk_descriptors_await(self, RTK_NEVER, pc);
    if (key_of(descriptor)) rtk_order_release(self, key_of(descriptor));
    changed();
}

#define READS(name, flags, ...)                      \
    RTK_CONTROLLED(name, descriptor, __VA_ARGS__);   \
    before_read(self, #name, descriptor, flags, pc); \
    ssize_t result = after_read(descriptor, RTK_REAL(name)(descriptor, __VA_ARGS__))

#define WRITES(name, flags, ...)                   \
    RTK_CONTROLLED(name, descriptor, __VA_ARGS__); \
    before_write(self, descriptor, flags, pc);     \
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
    // A channel that has room has it for this much, and the kernel would wait to take more.
    size_t done = 0, most = key_of(descriptor) ? PIPE_BUF : size;
    for (;;) {
        before_write(self, descriptor, 0, pc);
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
    if (rtk_self) before_write(rtk_self, descriptor, flags, RTK_CALLER);
    return rtk_credentials_send(descriptor, message, flags);
}

int eventfd_write(int descriptor, eventfd_t value) {
    return write(descriptor, &value, sizeof value) == sizeof value ? 0 : -1;
}

int pipe(int descriptors[2]) {
    return remember_pair(RTK_REAL(pipe)(descriptors), descriptors);
}

int pipe2(int descriptors[2], int flags) {
    return remember_pair(RTK_REAL(pipe2)(descriptors, flags), descriptors);
}

int socketpair(int domain, int type, int protocol, int descriptors[2]) {
    return remember_pair(RTK_REAL(socketpair)(domain, type, protocol, descriptors), descriptors);
}

int eventfd(unsigned count, int flags) {
    return remember(RTK_REAL(eventfd)(count, flags), rtk_self ? rtk_take(1) : NULL);
}

int dup(int descriptor) {
    return remember(RTK_REAL(dup)(descriptor), key_of(descriptor));
}

int dup2(int descriptor, int copy) {
    return remember(RTK_REAL(dup2)(descriptor, copy), key_of(descriptor));
}

int close(int descriptor) {
    if (rtk_self && key_of(descriptor)) {
        rtk_step_call(rtk_self, RTK_CALLER);
        if (key_of(descriptor)) rtk_order_release(rtk_self, key_of(descriptor));
        changed();
        remember(descriptor, NULL);
    }
    return RTK_REAL(close)(descriptor);
}
