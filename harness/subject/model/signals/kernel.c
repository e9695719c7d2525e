// kernel.c: a real signal comes at any instruction, also in retake's own code. So it is only noted,
// and the thread that it came to is asked to look at its next step.
#include "subject/model/signals/kernel.h"

#include <stdatomic.h>

#include "subject/model/identity.h"
#include "subject/model/signals/pending.h"
#include "subject/run/run.h"
#include "subject/sched/interrupts.h"

enum { MOST_CAUGHT = 64 };

typedef struct arrival {
    siginfo_t info;
    _Atomic long process; // That caught it. 0: the place is free.
} arrival;

RTK_APART static arrival arrivals[MOST_CAUGHT];
RTK_APART static rtk_raw_action originals[NSIG];

static struct {
    _Atomic uint32_t caught;
    uint32_t collected;
    uint64_t changed_actions, ever_blocked;
} kernel;

static rtk_raw_action raw_action_of(int number) {
    rtk_raw_action raw = {0};
    RTK_SYSCALL(SYS_rt_sigaction, number, NULL, &raw, sizeof raw.mask);
    return raw;
}

struct sigaction rtk_kernel_action(int number) {
    rtk_raw_action raw = raw_action_of(number);
    return rtk_action_from_raw(&raw);
}

static bool take_held_back(siginfo_t *out) {
    return kernel.ever_blocked && RTK_SYSCALL(SYS_rt_sigtimedwait, &kernel.ever_blocked, out,
                                              &(struct timespec){0}, sizeof(uint64_t)) > 0;
}

// A reset restores only memory.
static void undo_changes(void) {
    if (rtk_run.request->mode == RTK_MODE_ONCE) return;
    for (siginfo_t unused; take_held_back(&unused);) continue;
    for (int number = 1; number < NSIG; number++)
        if (kernel.changed_actions & RTK_SIGNAL_BIT(number))
            RTK_SYSCALL(SYS_rt_sigaction, number, &originals[number], NULL, sizeof(uint64_t));
    if (kernel.ever_blocked) rtk_block_in_kernel(0);
}

void rtk_signals_keep_actions(void) {
    kernel.changed_actions = 0;
}

static void stand_in(int number, siginfo_t *info, void *context) {
    (void)number, (void)context;
    arrival *place = &arrivals[kernel.caught++ % MOST_CAUGHT];
    place->info = *info;
    place->process = RTK_SYSCALL(SYS_getpid);
    if (rtk_self) rtk_flag_interrupt(rtk_self);
}

void rtk_kernel_copy_action(int number, const struct sigaction *action) {
    rtk_run_on_end(undo_changes);
    if (!(kernel.changed_actions & RTK_SIGNAL_BIT(number)))
        originals[number] = raw_action_of(number);
    kernel.changed_actions |= RTK_SIGNAL_BIT(number);
    bool is_handled = action->sa_handler != SIG_DFL && action->sa_handler != SIG_IGN;
    rtk_on_signal_with(number, is_handled ? stand_in : action->sa_sigaction,
                       SA_RESTART | (action->sa_flags & (SA_NOCLDSTOP | SA_NOCLDWAIT)));
}

static void note_blocked(uint64_t mask) {
    if (!kernel.ever_blocked) rtk_run_on_end(undo_changes);
    kernel.ever_blocked |= mask;
}

void rtk_signals_start_with_mask(rtk_thread *thread, const sigset_t *mask) {
    thread->signal_mask = rtk_signal_bits(mask) & RTK_BLOCKABLE_SIGNALS;
    note_blocked(thread->signal_mask);
}

void rtk_kernel_copy_mask(const rtk_thread *self) {
    note_blocked(self->signal_mask);
    rtk_block_in_kernel(self->signal_mask);
}

static void add(siginfo_t info) {
    bool names_a_process = info.si_signo == SIGCHLD || info.si_code == SI_USER ||
                           info.si_code == SI_QUEUE || info.si_code == SI_TKILL;
    if (names_a_process) info.si_pid = rtk_identity_seen(info.si_pid);
    bool is_own_doing = info.si_signo == SIGPIPE || info.si_signo == SIGXFSZ;
    rtk_signal signal = {.info = info,
                         .receiver = is_own_doing && rtk_self->life.alive ? rtk_self : NULL,
                         .origin = is_own_doing ? RTK_FROM_A_WRITE : RTK_FROM_OUTSIDE};
    if (signal.receiver) signal.sent_at.thread = rtk_self->name;
    rtk_pending_add(&signal, NULL, 0);
}

void rtk_kernel_collect_caught(void) {
    if (kernel.caught - kernel.collected > MOST_CAUGHT)
        rtk_run_give_up("more than %d signals came from outside at once", MOST_CAUGHT);
    for (; kernel.collected != kernel.caught; kernel.collected++) {
        arrival *next = &arrivals[kernel.collected % MOST_CAUGHT];
        if (!next->process) return; // Another real thread is still writing it.
        add(next->info);
        next->process = 0;
    }
}

void rtk_signals_collect(void) {
    rtk_kernel_collect_caught();
    for (siginfo_t info = {0}; take_held_back(&info);) add(info);
}

void rtk_kernel_resend_caught(void) {
    if (kernel.caught == kernel.collected) return;
    long child = RTK_SYSCALL(SYS_getpid);
    for (const arrival *at = arrivals; at < arrivals + MOST_CAUGHT; at++)
        if (at->process == child)
            RTK_SYSCALL(SYS_rt_sigqueueinfo, child, at->info.si_signo, &at->info);
}
