// handlers.c: keeps what the program has asked to be done with each reserved signal.
#include "subject/abi/libc/handlers.h"

#include "subject/abi/shim.h"
#include "subject/model/private_files.h"
#include "subject/play/stop_signal.h"
#include "subject/sched/backend.h"

enum { PLAIN_SIGNALS = 32 };

static uint32_t reserved;
static struct sigaction *actions;

void rtk_handlers_reserve(int number) {
    reserved |= 1u << number;
}

static bool is_kept(int number) {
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

int sigaction(int number, const struct sigaction *action, struct sigaction *old) {
    if (!is_kept(number)) return set_in_kernel(number, action, old);
    if (!actions) actions = rtk_take(PLAIN_SIGNALS * sizeof *actions);
    struct sigaction before = actions[number];
    if (action) actions[number] = *action;
    if (old) *old = before;
    return 0;
}

static sighandler_t swap(int number, sighandler_t handler, int flags) {
    struct sigaction action = {.sa_handler = handler, .sa_flags = flags};
    return sigaction(number, &action, &action) == 0 ? action.sa_handler : SIG_ERR;
}

sighandler_t signal(int number, sighandler_t handler) {
    return is_kept(number) ? swap(number, handler, 0) : RTK_REAL(signal)(number, handler);
}

// What `signal` stands for in strict ISO C.
sighandler_t __sysv_signal(int number, sighandler_t handler) {
    return swap(number, handler, (int)(SA_RESETHAND | SA_NODEFER));
}

int raise(int number) {
    rtk_stop_signal_end_if_fatal(number);
    return RTK_REAL(raise)(number);
}

// Each thread has ours, and the program's may be too small for a report.
int sigaltstack(const stack_t *stack, stack_t *old) {
    if (!rtk_self) return RTK_REAL(sigaltstack)(stack, old);
    if (old) *old = (stack_t){.ss_flags = SS_DISABLE};
    return 0;
}

bool rtk_handlers_call(int number, siginfo_t *info, void *context) {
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
