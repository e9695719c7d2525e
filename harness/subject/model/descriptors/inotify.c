// inotify.c: a queue of inotify's, which the kernel keeps.
//
// With private files, a run that changes what it watches is inconclusive. So the watches are idle,
// as a listener is that nobody calls, and the only event that the program can cause is that of
// inotify_rm_watch.
#include "subject/model/descriptors/create.h"
#include "subject/model/descriptors/table.h"
#include "subject/run/run.h"

static long take(const rtk_io *call, rtk_description *it, struct msghdr *message, int flags) {
    (void)call, (void)flags;
    if (!(rtk_kernel_ready(it) & POLLIN)) return -EAGAIN;
    rtk_kernel_will_fill(message);
    return RTK_SYSCALL(SYS_readv, it->carrier, message->msg_iov, message->msg_iovlen);
}

static const rtk_description_kind kind = {"an event of inotify's", true, rtk_kernel_ready,
                                          .receive = take};

long rtk_inotify_create(const rtk_io *call, int flags) {
    rtk_description_step(call);
    long number = RTK_OUTSIDE_CALL(SYS_inotify_init1, flags);
    if (number < 0) return number;
    rtk_description *it = rtk_description_new(&kind, sizeof *it);
    // A change to a real file would bring an event that the model hasn't ordered.
    it->is_shared = !rtk_run.is_play && !rtk_run.request->private_files;
    return rtk_description_add_number(it, (int)number);
}

// In a play, a watch may bring events that aren't on the tape, so no thread may wait for it.
void rtk_inotify_note_watch(int number) {
    rtk_description *it = rtk_run.is_play ? rtk_description_of(number) : NULL;
    if (it) it->is_shared = true;
}

long rtk_inotify_remove_watch(const rtk_io *call, int watch) {
    rtk_description *it = rtk_description_enter(call, 0);
    long error = RTK_OUTSIDE_CALL(SYS_inotify_rm_watch, call->descriptor, watch);
    if (it && !error) rtk_description_deliver(it, 0);
    return error;
}
