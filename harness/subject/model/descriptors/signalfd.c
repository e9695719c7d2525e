// signalfd.c: a signalfd, which reads the model's pending signals. The kernel's only holds the
// number.
#include <sys/signalfd.h>

#include "subject/model/descriptors/create.h"
#include "subject/model/descriptors/table.h"
#include "subject/model/signals/pending.h"

typedef struct listener {
    rtk_description description;
    uint64_t set;
    struct listener *next;
} listener;

static listener *listeners; // Closed ones too, whose set is empty.

// As on Linux, the answer depends on which thread asks.
static uint32_t ready(rtk_description *description) {
    return rtk_self && rtk_pending_for(rtk_self) & ((listener *)description)->set ? POLLIN : 0;
}

// siginfo_t is a union, and the code says which part of it is in use.
static struct signalfd_siginfo record_of(const siginfo_t *info) {
    struct signalfd_siginfo record = {.ssi_signo = (uint32_t)info->si_signo,
                                      .ssi_errno = info->si_errno,
                                      .ssi_code = info->si_code};
    if (info->si_code == SI_TIMER) {
        record.ssi_tid = (uint32_t)info->si_timerid;
        record.ssi_overrun = (uint32_t)info->si_overrun;
    } else {
        record.ssi_pid = (uint32_t)info->si_pid;
        record.ssi_uid = info->si_uid;
    }
    if (info->si_code < 0) {
        record.ssi_int = info->si_value.sival_int;
        record.ssi_ptr = (uintptr_t)info->si_value.sival_ptr;
    } else if (info->si_signo == SIGCHLD) {
        record.ssi_status = info->si_status;
    }
    return record;
}

static long take(const rtk_io *call, rtk_description *description, struct msghdr *message,
                 int flags) {
    (void)flags;
    enum { MOST_AT_ONCE = 32 };
    struct signalfd_siginfo records[MOST_AT_ONCE];
    size_t room = rtk_message_size(message) / sizeof *records, count = 0;
    if (!room) return -EINVAL;
    rtk_signals_collect();
    uint64_t set = ((listener *)description)->set;
    for (rtk_signal signal;
         count < room && count < MOST_AT_ONCE && rtk_pending_take(call->self, set, &signal);)
        records[count++] = record_of(&signal.info);
    return count ? (long)rtk_message_scatter(message, records, count * sizeof *records) : -EAGAIN;
}

static void announce(uint64_t signals) {
    for (listener *it = listeners; it; it = it->next)
        if (it->set & signals) rtk_description_notify(&it->description, POLLIN);
}

static void listen_for(listener *changed, uint64_t set) {
    changed->set = set;
    uint64_t all = 0;
    for (const listener *it = listeners; it; it = it->next) all |= it->set;
    rtk_pending_watch = (rtk_signal_watch){all, announce, rtk_description_is_awaited_by};
}

static void stop_listening(rtk_description *description) {
    listen_for((listener *)description, 0);
}

static const rtk_description_kind kind = {"a signalfd", .ready = ready, .receive = take,
                                          .close = stop_listening};

long rtk_signalfd_set(const rtk_io *call, const sigset_t *mask, int flags) {
    rtk_description_step(call);
    if (!mask) return -EFAULT;
    uint64_t set = rtk_signal_bits(mask) & RTK_BLOCKABLE_SIGNALS;
    long number = RTK_SYSCALL(SYS_signalfd4, call->descriptor, &set, sizeof set, flags);
    if (number < 0) return number;
    listener *it;
    if (call->descriptor == -1) {
        it = rtk_description_new(&kind, sizeof *it);
        it->next = listeners;
        listeners = it;
        rtk_description_add_number(&it->description, (int)number);
    } else {
        it = (listener *)rtk_description_of(call->descriptor);
        if (!it) return number; // It was made outside control.
    }
    listen_for(it, set);
    if (ready(&it->description)) rtk_description_notify(&it->description, POLLIN);
    return number;
}
