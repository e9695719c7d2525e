// transfers.c: read, write and all their kin, as loops around a kind's `receive` and `send`.
#include <fcntl.h>
#include <limits.h>

#include "subject/detect/happens_before.h"
#include "subject/model/access.h"
#include "subject/model/descriptors/outside.h"
#include "subject/model/descriptors/table.h"
#include "subject/model/output.h"
#include "subject/model/shared_files.h"

enum { FIRST_MAPPED_ADDRESS = 4096 };

// Reads are RTK_POINT_SYNC, since a loop of them may be waiting.
rtk_description *rtk_description_enter_transfer(const rtk_io *call, bool sends) {
    rtk_description *it = rtk_description_listed(call->descriptor);
    if (it) {
        rtk_step_on(call->self, sends ? RTK_POINT_CALL : RTK_POINT_SYNC,
                    sends && it->peer ? it->peer : it, RTK_EFFECT_WRITE, call->pc);
        rtk_cancellation_point(call->self, call->pc);
        rtk_description_end_call(call->self);
    } else {
        rtk_cancellation_point(call->self, call->pc);
        rtk_shared_files_use(call->self, call->descriptor, sends ? RTK_USE_WRITE : RTK_USE_READ,
                             call->pc);
    }
    it = it ? rtk_description_use(call, call->descriptor) : rtk_description_of(call->descriptor);
    if (!it) return NULL;
    // A kind that changes a third description notes that itself. Time may change at any step.
    rtk_depend((uintptr_t)it,
               rtk_description_due_ns(it) == RTK_NEVER ? RTK_EFFECT_WRITE : RTK_EFFECT_UNKNOWN);
    if (it->peer) rtk_depend((uintptr_t)it->peer, RTK_EFFECT_READ);
    return it;
}

// The errors for which the model must not even look at the parts.
static long check_parts(const struct msghdr *message, rtk_transfer_form form) {
    if (message->msg_iovlen > IOV_MAX) return form == RTK_AS_RECVMSG ? -EMSGSIZE : -EINVAL;
    if (message->msg_iovlen && (uintptr_t)message->msg_iov < FIRST_MAPPED_ADDRESS) return -EFAULT;
    for (size_t i = 0; i < message->msg_iovlen; i++)
        if (message->msg_iov[i].iov_len > SSIZE_MAX) return form == RTK_AS_READ ? -EFAULT : -EINVAL;
    return 0;
}

// The model copies the bytes of the kinds that it carries, and must not crash at a null pointer.
static bool has_null_part(const struct msghdr *message) {
    for (size_t i = 0; i < message->msg_iovlen; i++)
        if (message->msg_iov[i].iov_len &&
            (uintptr_t)message->msg_iov[i].iov_base < FIRST_MAPPED_ADDRESS)
            return true;
    return false;
}

static void access_parts(const rtk_io *call, const struct msghdr *message, size_t size,
                         rtk_access access) {
    for (size_t i = 0; i < message->msg_iovlen && size; i++) {
        const struct iovec *part = &message->msg_iov[i];
        size_t length = part->iov_len < size ? part->iov_len : size;
        if ((uintptr_t)part->iov_base >= FIRST_MAPPED_ADDRESS)
            rtk_on_call_range(part->iov_base, length, access, call->pc);
        size -= length;
    }
}

// The part in which byte `done` of the message lies, from that byte on.
static struct iovec part_from(const struct msghdr *message, size_t done) {
    const struct iovec *part = message->msg_iov;
    for (; done >= part->iov_len; part++) done -= part->iov_len;
    return (struct iovec){(char *)part->iov_base + done, part->iov_len - done};
}

// The kernel reads what a send has left only once there is room. This takes no step, at which the
// descriptor could be closed.
static void read_unsent(const rtk_io *call, const struct msghdr *message, size_t done) {
    enum { LARGEST_BUFFER = 1 << 18 }; // All of the rest at each wait would take quadratic time.
    if (done >= rtk_message_size(message) || !rtk_is_instrumented(call->self, call->pc)) return;
    struct iovec part = part_from(message, done);
    rtk_access_range(call->self, (uintptr_t)part.iov_base,
                     part.iov_len < LARGEST_BUFFER ? part.iov_len : LARGEST_BUFFER, RTK_READ,
                     call->pc);
}

// The key by which a receive happens before a send that has waited for the room.
static const void *room_of(const rtk_description *sender) {
    return &sender->peer;
}

static bool may_wait(const rtk_description *it, int flags) {
    return !(flags & (MSG_DONTWAIT | MSG_ERRQUEUE)) && rtk_description_blocks(it);
}

static long receive_once(const rtk_io *call, rtk_description *it, struct msghdr *message, int flags,
                         uint64_t deadline_ns) {
    for (;;) {
        long result = it->kind->receive(call, it, message, flags);
        if (result != -EAGAIN) {
            // The end of the file and an error acquire too: each comes after the peer's close.
            rtk_order_acquire(call->self, it);
            if (result < 0 || flags & MSG_PEEK) return result;
            if (result && it->peer && it->peer->awaits_room)
                rtk_order_release(call->self, room_of(it->peer));
            if (result || !it->is_byte_stream) rtk_description_wake_all();
            return result;
        }
        if (!may_wait(it, flags)) return result;
        long error = rtk_description_wait(call, it, deadline_ns);
        if (error) return error;
    }
}

// MSG_WAITALL, after the first `done` bytes. An error is left for the next call.
static long receive_rest(const rtk_io *call, rtk_description *it, struct msghdr *message,
                         size_t control_room, int flags, size_t done, uint64_t deadline_ns) {
    size_t size = rtk_message_size(message);
    while (done < size && !message->msg_controllen) {
        uint32_t events = it->kind->ready(it);
        if (flags & MSG_PEEK) {
            if (!it->kind->unread || events & (POLLRDHUP | POLLERR) || !may_wait(it, flags) ||
                rtk_description_wait_for_rest(call, it, deadline_ns))
                break;
            long again = receive_once(call, it, message, flags, deadline_ns);
            if (again <= 0) break;
            done = (size_t)again;
            continue;
        }
        if (!(events & POLLIN)) {
            if (!may_wait(it, flags) || rtk_description_wait_for_rest(call, it, deadline_ns)) break;
            continue;
        }
        if (events & POLLERR && it->kind->unread && it->kind->unread(it) <= 0) break;
        struct iovec part = part_from(message, done);
        struct msghdr rest = {.msg_iov = &part,
                              .msg_iovlen = 1,
                              .msg_control = message->msg_control,
                              .msg_controllen = control_room};
        long more = receive_once(call, it, &rest, flags, deadline_ns);
        if (more <= 0) break;
        message->msg_controllen = rest.msg_controllen;
        message->msg_flags |= rest.msg_flags;
        done += (size_t)more;
    }
    return (long)done;
}

// An end of a pipe is left to say for itself whether it is the right one.
static bool does_nothing_if_empty(const rtk_description *it, rtk_transfer_form form) {
    return form == RTK_AS_READV && (it->kind->socket || !it->is_byte_stream);
}

static long receive_own(const rtk_io *call, rtk_description *it, rtk_transfer_form form,
                        struct msghdr *message, int flags) {
    if (form == RTK_AS_RECVMSG && !it->kind->socket) return -ENOTSOCK;
    if (!it->kind->receive) return -EINVAL;
    size_t size = rtk_message_size(message), control_room = message->msg_controllen;
    if (!size && does_nothing_if_empty(it, form)) return 0;
    if (!size && form == RTK_AS_READ && it->kind->socket) return 0;
    bool discards = flags & MSG_TRUNC && it->is_byte_stream;
    if (!it->kind->is_in_kernel && !discards && has_null_part(message))
        return it->kind->ready(it) & POLLIN || may_wait(it, flags) ? -EFAULT : -EAGAIN;
    uint64_t deadline_ns = rtk_description_deadline_ns(it, false);
    long result = receive_once(call, it, message, flags, deadline_ns);
    if (result > 0 && flags & MSG_WAITALL && it->is_byte_stream)
        result = receive_rest(call, it, message, control_room, flags, (size_t)result, deadline_ns);
    return result;
}

long rtk_descriptors_receive(const rtk_io *call, rtk_transfer_form form, struct msghdr *message,
                             int flags) {
    rtk_description *it = rtk_description_enter_transfer(call, false);
    long result = it ? check_parts(message, form) : rtk_outside_receive(call, form, message, flags);
    if (it && result == 0) result = receive_own(call, it, form, message, flags);
    if (it) rtk_description_end_call(call->self);
    if (it && result == -EAGAIN) rtk_description_pass_time(call, rtk_description_due_ns(it));
    bool discards = it && flags & MSG_TRUNC && it->is_byte_stream && !it->kind->is_in_kernel;
    if (result > 0 && !discards) access_parts(call, message, (size_t)result, RTK_WRITE);
    return result;
}

bool rtk_descriptors_has_error(int descriptor) {
    rtk_description *it = rtk_description_of(descriptor);
    return it && it->kind->ready(it) & POLLERR;
}

static long send_own(const rtk_io *call, rtk_description *it, rtk_transfer_form form,
                     const struct msghdr *message, int flags) {
    if (form == RTK_AS_RECVMSG && !it->kind->socket) return -ENOTSOCK;
    if (!it->kind->send) return -EINVAL;
    size_t size = rtk_message_size(message), done = 0;
    if (!size && does_nothing_if_empty(it, form)) return 0;
    if (!it->kind->is_in_kernel && has_null_part(message)) return -EFAULT;
    uint64_t deadline_ns = rtk_description_deadline_ns(it, true);
    for (;;) {
        struct iovec part = done ? part_from(message, done) : (struct iovec){0};
        struct msghdr rest = {.msg_iov = &part, .msg_iovlen = 1};
        // A send that has taken some bytes leaves an error for the next call.
        if (done && it->kind->socket && it->kind->ready(it) & POLLERR) return (long)done;
        long result = it->kind->send(call, it, done ? &rest : message, flags);
        if (result >= 0) done += (size_t)result;
        if (result >= 0 && (done == size || !it->is_byte_stream)) return (long)done;
        if (result > 0 && may_wait(it, flags)) continue;
        if (result == -EAGAIN && may_wait(it, flags)) {
            it->awaits_room = true;
            result = done ? rtk_description_wait_for_rest(call, it, deadline_ns)
                          : rtk_description_wait(call, it, deadline_ns);
            it->awaits_room = false;
            if (result == 0) {
                rtk_order_acquire(call->self, room_of(it));
                read_unsent(call, message, done);
                continue;
            }
        }
        if (result == -EPIPE || result == -ECONNRESET) rtk_order_acquire(call->self, it);
        if (result == -EPIPE && it->is_byte_stream && !(flags & MSG_NOSIGNAL) &&
            (!done || !it->kind->socket)) {
            rtk_description_end_call(call->self);
            rtk_raise_broken_pipe(call->self, call->pc);
        }
        return done ? (long)done : result;
    }
}

long rtk_descriptors_send(const rtk_io *call, rtk_transfer_form form, const struct msghdr *message,
                          int flags) {
    long error = check_parts(message, form);
    if (!error) access_parts(call, message, SIZE_MAX, RTK_READ);
    for (size_t i = 0; !error && rtk_output_is_watched() && i < message->msg_iovlen; i++)
        rtk_output_bytes(message->msg_iov[i].iov_base, message->msg_iov[i].iov_len, call->pc);
    for (size_t i = 0; !error && rtk_output_is_compared() && i < message->msg_iovlen; i++)
        rtk_output_compare(call->descriptor, message->msg_iov[i].iov_base,
                           message->msg_iov[i].iov_len, call->pc);
    rtk_description *it = rtk_description_enter_transfer(call, true);
    if (it) {
        long result = error ? error : send_own(call, it, form, message, flags);
        rtk_description_end_call(call->self);
        if (result != RTK_GOES_OUTSIDE) return result;
    }
    return rtk_outside_send(call, form, message, flags);
}
