// signals.c: the calls that send, block or wait for a signal. Most are refused under control.
#include <signal.h>
#include <sys/time.h>
#include <unistd.h>

#include "subject/abi/shim.h"
#include "subject/model/refusal.h"
#include "subject/model/signals.h"

int pthread_kill(pthread_t handle, int number) {
    if (!rtk_self) return RTK_REAL(pthread_kill)(handle, number);
    return rtk_signals_send(rtk_self, handle, number);
}

int pthread_sigmask(int how, const sigset_t *set, sigset_t *old) {
    if (!rtk_self || !set) return RTK_REAL(pthread_sigmask)(how, set, old);
    return rtk_signals_set_mask(rtk_self, how, set, old);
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
