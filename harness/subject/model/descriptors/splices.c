// splices.c: where one of the two descriptors is the run's own, the bytes go through a buffer, by
// a read and a write.
#include "subject/model/descriptors/splices.h"

#include <fcntl.h>
#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

#include "subject/detect/happens_before.h"
#include "subject/model/descriptors/outside.h"
#include "subject/model/descriptors/table.h"
#include "subject/model/shared_files.h"
#include "subject/run/effects.h"

static rtk_io call_on(const rtk_io *call, int descriptor) {
    return (rtk_io){call->self, call->name, descriptor, call->pc};
}

static mode_t type_of(int descriptor) {
    struct stat status = {0};
    RTK_SYSCALL(SYS_fstat, descriptor, &status);
    return status.st_mode & S_IFMT;
}

static long write_once(const rtk_io *call, char *bytes, size_t size, int flags) {
    struct msghdr message = {.msg_iov = &(struct iovec){bytes, size}, .msg_iovlen = 1};
    return rtk_descriptors_send(call, RTK_AS_READ, &message, flags);
}

// Takes the steps of a call in which the kernel does all the work.
static void use_as_files(const rtk_io *call, int from) {
    rtk_shared_files_use(call->self, from, RTK_USE_READ, call->pc);
    rtk_shared_files_use(call->self, call->descriptor, RTK_USE_WRITE, call->pc);
    rtk_io reading = call_on(call, from);
    rtk_outside_require_ready(&reading);
    rtk_outside_check_send(call);
    rtk_effects.changes++;
}

// A file can be read again, so its offset moves only past what the other descriptor took.
static long move_from_file(const rtk_io *call, int from, off_t *offset, size_t size, int flags) {
    char bytes[PIPE_BUF];
    size_t done = 0;
    long result;
    do {
        rtk_shared_files_use(call->self, from, offset ? RTK_READS_CONTENTS : RTK_USE_READ,
                             call->pc);
        off_t at = offset ? *offset : RTK_OUTSIDE_CALL(SYS_lseek, from, 0, SEEK_CUR);
        size_t part = size - done < sizeof bytes ? size - done : sizeof bytes;
        long got = result = RTK_OUTSIDE_CALL(SYS_pread64, from, bytes, part, at);
        // As in Linux, a pipe takes only what it has room for, once it has taken anything.
        bool is_pipe = type_of(call->descriptor) == S_IFIFO;
        if (got > 0)
            result = write_once(call, bytes, (size_t)got, done && is_pipe ? MSG_DONTWAIT : flags);
        if (result <= 0) break;
        done += (size_t)result;
        if (offset) *offset += result;
        if (!offset) RTK_OUTSIDE_CALL(SYS_lseek, from, at + result, SEEK_SET);
    } while (done < size);
    return done ? (long)done : result;
}

static long await_events(const rtk_io *call, uint32_t events, int flags) {
    rtk_description *it = rtk_description_of(call->descriptor);
    long error = 0;
    while (it && !error && !(it->kind->ready(it) & (events | POLLHUP | POLLERR)))
        error = flags & MSG_DONTWAIT || !rtk_description_blocks(it)
                    ? -EAGAIN
                    : rtk_description_wait(call, it, RTK_NEVER);
    rtk_description_end_call(call->self);
    return error;
}

// What is read from a stream can't be put back, so this reads only once there is room for it.
static long move_from_stream(const rtk_io *call, int from, off_t *to_offset, size_t size,
                             int flags) {
    char bytes[PIPE_BUF];
    struct msghdr message = {.msg_iov =
                                 &(struct iovec){bytes, size < sizeof bytes ? size : sizeof bytes},
                             .msg_iovlen = 1};
    rtk_io reading = call_on(call, from);
    long got = await_events(call, POLLOUT, flags);
    if (got == 0) got = rtk_descriptors_receive(&reading, RTK_AS_READ, &message, flags);
    if (got > 0 && to_offset) {
        rtk_shared_files_use(call->self, call->descriptor, RTK_WRITES_CONTENTS, call->pc);
        got = RTK_OUTSIDE_CALL(SYS_pwrite64, call->descriptor, bytes, got, *to_offset);
        if (got > 0) *to_offset += got;
        return got;
    }
    for (long done = 0; done < got;) {
        long more = write_once(call, bytes + done, (size_t)(got - done), 0);
        if (more == -EAGAIN)
            more = rtk_description_wait(call, rtk_description_of(call->descriptor), RTK_NEVER);
        if (more < 0) return done ? done : more;
        done += more;
    }
    return got;
}

long rtk_splice_file(const rtk_io *call, int from, off_t *offset, size_t size) {
    if (rtk_description_of(from))
        return offset ? -ESPIPE
               : type_of(from) == S_IFSOCK && type_of(call->descriptor) == S_IFIFO
                   ? move_from_stream(call, from, NULL, size, 0)
                   : -EINVAL;
    if (rtk_description_of(call->descriptor)) return move_from_file(call, from, offset, size, 0);
    use_as_files(call, from);
    return RTK_OUTSIDE_CALL(SYS_sendfile, call->descriptor, from, offset, size);
}

long rtk_splice(const rtk_io *call, int from, off_t *from_offset, off_t *to_offset, size_t size,
                unsigned flags) {
    if (!size || (!rtk_description_of(from) && !rtk_description_of(call->descriptor))) {
        if (size) use_as_files(call, from);
        return RTK_OUTSIDE_CALL(SYS_splice, from, from_offset, call->descriptor, to_offset, size,
                                flags);
    }
    mode_t source = type_of(from), sink = type_of(call->descriptor);
    if ((source == S_IFIFO && from_offset) || (sink == S_IFIFO && to_offset)) return -ESPIPE;
    if (source != S_IFIFO && sink != S_IFIFO) return -EINVAL;
    int waits = flags & SPLICE_F_NONBLOCK ? MSG_DONTWAIT : 0;
    return source == S_IFREG ? move_from_file(call, from, from_offset, size, waits)
                             : move_from_stream(call, from, to_offset, size, waits);
}

long rtk_splice_memory(const rtk_io *call, struct msghdr *message, unsigned flags) {
    if (!rtk_description_of(call->descriptor) || type_of(call->descriptor) != S_IFIFO)
        return RTK_OUTSIDE_CALL(SYS_vmsplice, call->descriptor, message->msg_iov,
                                message->msg_iovlen, flags);
    int waits = flags & SPLICE_F_NONBLOCK ? MSG_DONTWAIT : 0;
    if ((RTK_SYSCALL(SYS_fcntl, call->descriptor, F_GETFL) & O_ACCMODE) == O_RDONLY)
        return rtk_descriptors_receive(call, RTK_AS_READV, message, waits);
    long error = await_events(call, POLLOUT, waits);
    return error ? error : rtk_descriptors_send(call, RTK_AS_READV, message, MSG_DONTWAIT);
}

long rtk_splice_copy(const rtk_io *call, int from, size_t size, unsigned flags) {
    rtk_description_step(call);
    rtk_io reading = call_on(call, from);
    for (;;) {
        long result =
            RTK_OUTSIDE_CALL(SYS_tee, from, call->descriptor, size, flags | SPLICE_F_NONBLOCK);
        rtk_description *source = rtk_description_of(from),
                        *sink = rtk_description_of(call->descriptor);
        if (result >= 0 && source) rtk_order_acquire(call->self, source);
        if (result > 0 && sink) rtk_description_deliver(sink->peer, 0);
        if (result != -EAGAIN || flags & SPLICE_F_NONBLOCK) return result;
        bool is_empty = !(rtk_kernel_events(from) & POLLIN);
        const rtk_io *waiting = is_empty ? &reading : call;
        rtk_description_require_inside(waiting, is_empty ? source : sink, waiting->descriptor);
        long error = await_events(waiting, is_empty ? POLLIN : POLLOUT, 0);
        if (error) return error;
    }
}
