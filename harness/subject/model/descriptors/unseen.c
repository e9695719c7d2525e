// unseen.c: a read or a write that libc makes by itself on one of the run's pipes, as it does for a
// standard stream that dup2 has led there. The call can't be changed, so the model arranges for the
// kernel to give it the right result.
#include <fcntl.h>

#include "subject/detect/happens_before.h"
#include "subject/model/descriptors/table.h"
#include "subject/run/run.h"

static const uint64_t broken_pipe = RTK_SIGNAL_BIT(SIGPIPE);

static void set_blocking(int descriptor, bool blocks) {
    long flags = RTK_SYSCALL(SYS_fcntl, descriptor, F_GETFL);
    RTK_SYSCALL(SYS_fcntl, descriptor, F_SETFL, blocks ? flags & ~O_NONBLOCK : flags | O_NONBLOCK);
}

rtk_unseen_transfer rtk_descriptors_before_unseen(const rtk_io *call, bool writes) {
    rtk_unseen_transfer transfer = {.writes = writes};
    rtk_description *it = rtk_description_enter_transfer(call, writes);
    if (!it) return transfer;
    if (!it->kind->is_in_kernel)
        rtk_run_give_up("'%s' called %s on descriptor %d, and retake can't follow libc's own use "
                        "of %s",
                        rtk_name_text(call->self->name), call->name, call->descriptor,
                        it->kind->what);
    uint32_t wanted = (writes ? POLLOUT : POLLIN) | POLLHUP | POLLERR | POLLNVAL;
    long error = 0;
    while (!error && !(it->kind->ready(it) & wanted) && rtk_description_blocks(it))
        error = rtk_description_wait(call, it, RTK_NEVER);
    // libc's call then fails with EAGAIN, which stands for the EINTR.
    transfer.is_interrupted = error == -EINTR && rtk_description_blocks(it);
    if (transfer.is_interrupted) set_blocking(call->descriptor, false);
    // The kernel's SIGPIPE is kept pending, for the model to send in its place.
    transfer.is_broken = writes && !error && it->kind->ready(it) & (POLLERR | POLLHUP);
    if (transfer.is_broken)
        RTK_SYSCALL(SYS_rt_sigprocmask, SIG_BLOCK, &broken_pipe, &transfer.real_mask,
                    sizeof broken_pipe);
    rtk_description_end_call(call->self);
    return transfer;
}

static void pass_on_broken_pipe(const rtk_io *call, uint64_t real_mask) {
    long taken = RTK_SYSCALL(SYS_rt_sigtimedwait, &broken_pipe, NULL, &(struct timespec){0},
                             sizeof broken_pipe);
    RTK_SYSCALL(SYS_rt_sigprocmask, SIG_SETMASK, &real_mask, NULL, sizeof real_mask);
    if (taken != SIGPIPE) return; // The bytes have only gone into the stream's buffer.
    rtk_raise_broken_pipe(call->self, call->pc);
    errno = EPIPE;
}

void rtk_descriptors_after_unseen(const rtk_io *call, const rtk_unseen_transfer *transfer) {
    if (transfer->is_interrupted) {
        set_blocking(call->descriptor, true);
        if (errno == EAGAIN) errno = EINTR;
    }
    rtk_description *it = rtk_description_listed(call->descriptor);
    if (it && (!transfer->writes || transfer->is_broken)) rtk_order_acquire(call->self, it);
    if (transfer->is_broken)
        pass_on_broken_pipe(call, transfer->real_mask);
    else if (it && transfer->writes)
        rtk_description_deliver(it->peer ? it->peer : it, 0);
    else if (it)
        rtk_description_wake_all();
}
