// signals.c: keeps the program's actions for the reserved signals, and gives the kernel the rest.
#include "subject/model/signals.h"

#include <errno.h>

#include "subject/base/assert.h"
#include "subject/base/memory.h"
#include "subject/model/private_files.h"
#include "subject/model/refusal.h"
#include "subject/run/run.h"
#include "subject/sched/backend.h"
#include "subject/sched/threads.h"

enum { PLAIN_SIGNALS = 32 };

static uint32_t reserved;         // A bit for each signal.
static struct sigaction *actions; // The program's, by signal. NULL until it has asked about one.

void rtk_signals_reserve(int number) {
    RTK_ASSERT(number > 0 && number < PLAIN_SIGNALS);
    reserved |= 1u << number;
}

bool rtk_signals_is_reserved(int number) {
    return rtk_self && (unsigned)number < PLAIN_SIGNALS && reserved >> number & 1;
}

// A call about a file waits for the host's file server, and a signal would make that wait fail with
// EINTR, as the call never does natively. So under private files each handler gets SA_RESTART.
static int set_in_kernel(int number, const struct sigaction *action, struct sigaction *old) {
    static bool was_added[NSIG];
    if (!rtk_private_files_are_served()) return RTK_REAL(sigaction)(number, action, old);
    struct sigaction restarting = action ? *action : (struct sigaction){0};
    bool adds = !(restarting.sa_flags & SA_RESTART);
    restarting.sa_flags |= SA_RESTART;
    if (RTK_REAL(sigaction)(number, action ? &restarting : NULL, old) != 0) return -1;
    if (old && was_added[number]) old->sa_flags &= ~SA_RESTART;
    if (action) was_added[number] = adds;
    return 0;
}

int rtk_signals_set_action(int number, const struct sigaction *action, struct sigaction *old) {
    if (!rtk_signals_is_reserved(number)) return set_in_kernel(number, action, old);
    if (!actions) actions = rtk_take(PLAIN_SIGNALS * sizeof *actions);
    struct sigaction before = actions[number];
    if (action) actions[number] = *action;
    if (old) *old = before;
    return 0;
}

bool rtk_signals_call_handler(int number, siginfo_t *info, void *context) {
    if (!actions) return false;
    struct sigaction action = actions[number];
    // The kernel lets a program ignore a signal that is sent, but not a fault.
    if (action.sa_handler == SIG_IGN) return info->si_code <= 0 && number != SIGABRT;
    if (action.sa_handler == SIG_DFL) return false;
    // Fibers share main's signal stack, where their handlers' locals would seem to race.
    if (rtk_backend_in_use == &rtk_backend_fibers && rtk_self->stack_index)
        rtk_run_ask_for_threads("handles a signal in a second thread");
    if (action.sa_flags & SA_RESETHAND) actions[number].sa_handler = SIG_DFL;
    uint64_t mask = (uint64_t)1 << (number - 1);
    if (action.sa_flags & SA_NODEFER)
        RTK_SYSCALL(SYS_rt_sigprocmask, SIG_UNBLOCK, &mask, NULL, sizeof mask);
    if (action.sa_flags & SA_SIGINFO)
        action.sa_sigaction(number, info, context);
    else
        action.sa_handler(number);
    return true;
}

int rtk_signals_send(rtk_thread *self, pthread_t handle, int number) {
    const rtk_thread *thread = rtk_thread_with_handle(handle);
    if (!thread) return ESRCH;
    if (thread == self || !number) return number && raise(number) ? errno : 0;
    rtk_refuse_call("pthread_kill", "retake doesn't control signals between threads");
}

int rtk_signals_set_mask(rtk_thread *self, int how, const sigset_t *set, sigset_t *old) {
    // A fault must reach our handler, or it would kill the run with no word of where.
    static const int faults[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP};
    sigset_t allowed = *set;
    for (size_t i = 0; i < sizeof faults / sizeof *faults; i++) sigdelset(&allowed, faults[i]);
    int error = RTK_REAL(pthread_sigmask)(how, &allowed, old);
    RTK_SYSCALL(SYS_rt_sigprocmask, SIG_BLOCK, NULL, &self->signal_mask, sizeof self->signal_mask);
    return error;
}
