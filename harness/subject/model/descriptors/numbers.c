// numbers.c: the calls that copy and close descriptors, and that pass them to a child process.
#include <fcntl.h>
#include <linux/close_range.h>
#include <linux/sockios.h>
#include <sys/ioctl.h>

#include "subject/detect/descriptor_races.h"
#include "subject/detect/happens_before.h"
#include "subject/model/access.h"
#include "subject/model/descriptors/sockets.h"
#include "subject/model/shared_files.h"
#include "subject/run/effects.h"
#include "subject/run/run.h"

static bool is_hidden(int number) {
    return number >= 0 && rtk_description_next_hidden((unsigned)number) == number;
}

// Just before the kernel closes the number. False if it isn't the run's own.
static bool forget(int number) {
    if (!rtk_description_of(number)) {
        rtk_epoll_forget_outside(number);
        return false;
    }
    rtk_depend(0, RTK_EFFECT_UNKNOWN);
    rtk_description_remove_number(number);
    return true;
}

long rtk_descriptors_close(const rtk_io *call) {
    rtk_cancellation_point(call->self, call->pc);
    if (rtk_description_listed(call->descriptor)) {
        rtk_description_step(call);
        rtk_descriptor_races_close(call->self, call->descriptor, call->pc);
        // During the step, other threads may have closed it and opened a file.
        if (!rtk_description_listed(call->descriptor))
            rtk_shared_files_forget(call->self, call->descriptor);
    } else {
        rtk_shared_files_close(call->self, call->descriptor, call->pc);
    }
    if (is_hidden(call->descriptor)) return -EBADF;
    if (forget(call->descriptor)) return RTK_SYSCALL(SYS_close, call->descriptor);
    return RTK_OUTSIDE_CALL(SYS_close, call->descriptor);
}

void rtk_descriptors_before_unseen_close(const rtk_io *call) {
    rtk_description_step(call);
    forget(call->descriptor);
}

long rtk_descriptors_close_range(const rtk_io *call, unsigned first, unsigned last, int flags) {
    rtk_description_step(call);
    if (flags & ~CLOSE_RANGE_UNSHARE || first > last)
        return RTK_OUTSIDE_CALL(SYS_close_range, first, last, flags);
    for (unsigned number = first; number <= last && number < (unsigned)rtk_description_limit();
         number++)
        if (forget((int)number)) RTK_SYSCALL(SYS_close, number);
    for (int hidden; (hidden = rtk_description_next_hidden(first)) >= 0 && (unsigned)hidden <= last;
         first = (unsigned)hidden + 1)
        if (first < (unsigned)hidden) RTK_OUTSIDE_CALL(SYS_close_range, first, hidden - 1, flags);
    return first <= last ? RTK_OUTSIDE_CALL(SYS_close_range, first, last, flags) : 0;
}

static long note_copy(const rtk_io *call, rtk_description *it, long copy) {
    if (copy >= 0) rtk_descriptor_races_forget((int)copy);
    if (copy >= 0 && it) rtk_description_add_number(it, (int)copy);
    if (copy >= 0 && !it) rtk_shared_files_copied(call->self, call->descriptor, (int)copy);
    return copy;
}

long rtk_descriptors_copy(const rtk_io *call) {
    rtk_description *it = rtk_description_enter(call, 0);
    if (is_hidden(call->descriptor)) return -EBADF;
    return note_copy(call, it,
                     it ? RTK_SYSCALL(SYS_dup, call->descriptor)
                        : RTK_OUTSIDE_CALL(SYS_dup, call->descriptor));
}

long rtk_descriptors_copy_to(const rtk_io *call, int copy, int flags) {
    rtk_description_step(call);
    rtk_description *it = rtk_description_use(call, call->descriptor);
    if (RTK_SYSCALL(SYS_fcntl, call->descriptor, F_GETFD) < 0) return -EBADF;
    if (copy == call->descriptor) return copy;
    if (is_hidden(copy))
        rtk_run_give_up("'%s' called %s to replace descriptor %d, which retake is using",
                        rtk_name_text(call->self->name), call->name, copy);
    // A reset can close a number again, but it can't bring back a file that was open before the
    // run.
    bool can_be_undone =
        rtk_description_use(call, copy) || RTK_SYSCALL(SYS_fcntl, copy, F_GETFD) < 0;
    if (!forget(copy) && !can_be_undone) rtk_shared_files_forget(call->self, copy);
    long result =
        note_copy(call, it,
                  it && can_be_undone ? RTK_SYSCALL(SYS_dup3, call->descriptor, copy, flags)
                                      : RTK_OUTSIDE_CALL(SYS_dup3, call->descriptor, copy, flags));
    // The number is never free in between, so programs replace one that other threads are using.
    // That makes this call a use of it, and no close.
    if (result >= 0) rtk_descriptor_races_use(call->self, copy, call->pc);
    return result;
}

long rtk_descriptors_fcntl(const rtk_io *call, int command, long argument) {
    if (rtk_shared_files_is_lock(command) && !rtk_description_of(call->descriptor)) {
        int result = rtk_shared_files_lock(call->self, call->descriptor, command,
                                           (struct flock *)argument, call->pc);
        return result < 0 ? -errno : result;
    }
    unsigned use = command == F_SETFL   ? RTK_WRITES_OFFSET
                   : command == F_GETFL ? RTK_READS_OFFSET
                                        : 0;
    rtk_description *it = rtk_description_enter(call, use);
    if (is_hidden(call->descriptor)) return -EBADF;
    bool copies = command == F_DUPFD || command == F_DUPFD_CLOEXEC;
    bool is_plain = copies || (command >= F_GETFD && command <= F_SETFL) ||
                    command == F_GETPIPE_SZ || command == F_SETPIPE_SZ;
    if (it && command == F_SETFL && argument & O_ASYNC)
        rtk_run_give_up("'%s' called %s to set O_ASYNC, and retake doesn't send SIGIO",
                        rtk_name_text(call->self->name), call->name);
    if (it && command == F_SETPIPE_SZ) rtk_description_wake_all();
    long result = it && is_plain ? RTK_SYSCALL(SYS_fcntl, call->descriptor, command, argument)
                                 : RTK_OUTSIDE_CALL(SYS_fcntl, call->descriptor, command, argument);
    return copies ? note_copy(call, it, result) : result;
}

long rtk_descriptors_ioctl(const rtk_io *call, unsigned long request, void *argument) {
    rtk_description *it =
        rtk_description_listed(call->descriptor) ? rtk_description_enter(call, 0) : NULL;
    unsigned command = (unsigned)request;
    if (it && argument && command == FIONREAD) {
        int count = 0;
        long result = it->kind->unread ? it->kind->unread(it)
                                       : RTK_SYSCALL(SYS_ioctl, it->carrier, FIONREAD, &count);
        if (result < 0) return result;
        if (it->kind->unread) count = (int)result;
        if (count) rtk_order_acquire(call->self, it);
        rtk_on_call_answer(call->self, argument, sizeof count, call->pc);
        *(int *)argument = count;
        return 0;
    }
    if (it && (command == FIONBIO || command == FIOCLEX || command == FIONCLEX))
        return RTK_SYSCALL(SYS_ioctl, call->descriptor, request, argument);
    if (it && it->kind->control) return it->kind->control(it, command, argument);
    return RTK_OUTSIDE_CALL(SYS_ioctl, call->descriptor, request, argument);
}

void rtk_descriptors_share(const char *call, rtk_inheritance inheritance) {
    rtk_sockets_note_child(call, inheritance != RTK_INHERITS_UNUSED);
    for (int number = 0; inheritance != RTK_INHERITS_UNUSED && number < rtk_description_limit();
         number++) {
        rtk_description *it = rtk_description_of(number);
        if (!it || !(it->kind->is_in_kernel || it->kind->socket)) continue;
        if (inheritance == RTK_INHERITS_ON_EXEC && RTK_SYSCALL(SYS_fcntl, number, F_GETFD))
            continue;
        it->is_shared = true;
        if (it->peer) it->peer->is_shared = true;
    }
}
