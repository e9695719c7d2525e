// signals.c: signals, most of which reach beyond control.
#include <signal.h>
#include <sys/time.h>
#include <unistd.h>

#include "subject/abi/shim.h"
#include "subject/sched/threads.h"

int pthread_kill(pthread_t handle, int number) {
    if (!rtk_self) return RTK_REAL(pthread_kill)(handle, number);
    const rtk_thread *thread = rtk_thread_with_handle(handle);
    if (!thread) return ESRCH;
    if (thread == rtk_self || !number) return number && raise(number) ? errno : 0;
    rtk_refuse_call("pthread_kill", "retake doesn't control signals between threads");
}

// A fault must reach our handler, or it would kill the run with no word of where.
int pthread_sigmask(int how, const sigset_t *set, sigset_t *old) {
    static const int faults[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP};
    if (!rtk_self || !set) return RTK_REAL(pthread_sigmask)(how, set, old);
    sigset_t allowed = *set;
    for (size_t i = 0; i < sizeof faults / sizeof *faults; i++) sigdelset(&allowed, faults[i]);
    int error = RTK_REAL(pthread_sigmask)(how, &allowed, old);
    RTK_SYSCALL(SYS_rt_sigprocmask, SIG_BLOCK, NULL, &rtk_self->signal_mask,
                sizeof rtk_self->signal_mask);
    return error;
}

int sigprocmask(int how, const sigset_t *set, sigset_t *old) {
    int error = pthread_sigmask(how, set, old);
    return error ? rtk_fail_with(error) : 0;
}

#define NEEDS_SIGNALS(name, ...)                                            \
    if (rtk_self) rtk_refuse_call(#name, "retake doesn't control signals"); \
    return RTK_REAL(name)(__VA_ARGS__)

int pause(void) {
    NEEDS_SIGNALS(pause);
}

int sigsuspend(const sigset_t *mask) {
    NEEDS_SIGNALS(sigsuspend, mask);
}

int sigwait(const sigset_t *set, int *number) {
    NEEDS_SIGNALS(sigwait, set, number);
}

int setitimer(__itimer_which_t which, const struct itimerval *value, struct itimerval *old) {
    NEEDS_SIGNALS(setitimer, which, value, old);
}

int timer_create(clockid_t clock, struct sigevent *event, timer_t *timer) {
    NEEDS_SIGNALS(timer_create, clock, event, timer);
}
