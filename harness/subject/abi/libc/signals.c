// signals.c: the calls that send a signal, or wait for one.
#include "subject/abi/libc/signals.h"

#include <signal.h>
#include <unistd.h>

#include "subject/abi/shim.h"
#include "subject/model/identity.h"
#include "subject/model/signals.h"
#include "subject/play/stop_signal.h"

#define PROCESS rtk_identity_real_process

static const union sigval no_value;

// `id` is a thread's, or NULL for the process.
static int send(const pid_t *id, siginfo_t info, uintptr_t pc) {
    rtk_stop_signal_end_if_fatal(info.si_signo);
    return rtk_outcome(rtk_signals_send(rtk_self, id, &info, pc));
}

static bool is_us(pid_t process) {
    return rtk_self && (process == RTK_PROCESS_ID || rtk_identity_seen(process) == RTK_PROCESS_ID);
}

int raise(int number) {
    RTK_CONTROLLED(raise, number);
    return send(&(pid_t){rtk_identity_of(self)}, rtk_signal_info(number, SI_TKILL, no_value), pc);
}

static int kill_from(pid_t process, int number, uintptr_t pc) {
    if (is_us(process)) return send(NULL, rtk_signal_info(number, SI_USER, no_value), pc);
    return RTK_REAL(kill)(process < 0 ? -PROCESS(-process) : PROCESS(process), number);
}

int kill(pid_t process, int number) {
    return kill_from(process, number, RTK_CALLER);
}

static int tgkill_from(pid_t process, pid_t id, int number, uintptr_t pc) {
    if (rtk_self && process == RTK_PROCESS_ID)
        return send(&id, rtk_signal_info(number, SI_TKILL, no_value), pc);
    return RTK_REAL(tgkill)(PROCESS(process), rtk_identity_real_thread(id), number);
}

int tgkill(pid_t process, pid_t id, int number) {
    return tgkill_from(process, id, number, RTK_CALLER);
}

int sigqueue(pid_t process, int number, const union sigval value) {
    if (is_us(process)) return send(NULL, rtk_signal_info(number, SI_QUEUE, value), RTK_CALLER);
    return RTK_REAL(sigqueue)(PROCESS(process), number, value);
}

int pthread_kill(pthread_t handle, int number) {
    RTK_CONTROLLED(pthread_kill, handle, number);
    rtk_stop_signal_end_if_fatal(number);
    siginfo_t info = rtk_signal_info(number, SI_TKILL, no_value);
    return rtk_signals_send_to_handle(self, handle, &info, pc);
}

int pthread_sigqueue(pthread_t handle, int number, const union sigval value) {
    RTK_CONTROLLED(pthread_sigqueue, handle, number, value);
    siginfo_t info = rtk_signal_info(number, SI_QUEUE, value);
    return rtk_signals_send_to_handle(self, handle, &info, pc);
}

int sigpending(sigset_t *out) {
    RTK_CONTROLLED(sigpending, out);
    rtk_signal_bits_store(out, rtk_signals_pending(self, pc));
    return 0;
}

int pause(void) {
    RTK_CONTROLLED(pause);
    return rtk_outcome(rtk_signals_suspend(self, NULL, pc));
}

int sigsuspend(const sigset_t *mask) {
    RTK_CONTROLLED(sigsuspend, mask);
    return rtk_outcome(rtk_signals_suspend(self, mask, pc));
}

// What `sigpause` stands for.
int __xpg_sigpause(int number);

int __xpg_sigpause(int number) {
    RTK_CONTROLLED(__xpg_sigpause, number);
    sigset_t mask;
    rtk_signal_bits_store(&mask, self->signal_mask);
    return sigdelset(&mask, number) ? -1 : rtk_outcome(rtk_signals_suspend(self, &mask, pc));
}

int sigwait(const sigset_t *set, int *number) {
    RTK_CONTROLLED(sigwait, set, number);
    siginfo_t info;
    int error = rtk_signals_await(self, set, &info, NULL, true, pc);
    if (error) return error;
    rtk_on_call_range(number, sizeof *number, RTK_WRITE, pc);
    *number = info.si_signo;
    return 0;
}

static int await(const sigset_t *set, siginfo_t *out, const struct timespec *span, uintptr_t pc) {
    siginfo_t info;
    int error = rtk_signals_await(rtk_self, set, &info, span, false, pc);
    if (error) return rtk_fail_with(error);
    if (info.si_code == SI_TKILL) info.si_code = SI_USER; // As libc does.
    if (out) rtk_on_call_range(out, sizeof *out, RTK_WRITE, pc);
    if (out) *out = info;
    return info.si_signo;
}

int sigwaitinfo(const sigset_t *set, siginfo_t *out) {
    RTK_CONTROLLED(sigwaitinfo, set, out);
    return await(set, out, NULL, pc);
}

int sigtimedwait(const sigset_t *set, siginfo_t *out, const struct timespec *span) {
    RTK_CONTROLLED(sigtimedwait, set, out, span);
    return await(set, out, span, pc);
}

static int queue(const pid_t *id, long number, long info, uintptr_t pc) {
    siginfo_t copy = *(const siginfo_t *)info;
    copy.si_signo = (int)number;
    return send(id, copy, pc);
}

// rt_sigaction has a struct of its own.
static int set_action(int number, long action, long old) {
    struct sigaction given = {0}, before;
    if (action) given = rtk_action_from_raw((const rtk_raw_action *)action);
    if (sigaction(number, action ? &given : NULL, &before) != 0) return -1;
    if (old)
        *(rtk_raw_action *)old = (rtk_raw_action){before.sa_handler, (unsigned)before.sa_flags,
                                                  NULL, rtk_signal_bits(&before.sa_mask)};
    return 0;
}

static bool make_under_control(long number, const long *argument, long *result, uintptr_t pc) {
    int first = (int)argument[0];
    void *set = (void *)argument[0], *second = (void *)argument[1], *third = (void *)argument[2];
    switch (number) {
    case SYS_rt_sigaction: *result = set_action(first, argument[1], argument[2]); return true;
    case SYS_rt_sigprocmask: *result = sigprocmask(first, second, third); return true;
    case SYS_rt_sigpending: *result = sigpending(set); return true;
    case SYS_rt_sigtimedwait: *result = await(set, second, third, pc); return true;
    case SYS_sigaltstack: *result = sigaltstack(set, second); return true;
#ifdef SYS_pause
    case SYS_pause: set = NULL; __attribute__((fallthrough));
#endif
    case SYS_rt_sigsuspend:
        *result = rtk_outcome(rtk_signals_suspend(rtk_self, set, pc));
        return true;
    case SYS_rt_sigqueueinfo:
        if (is_us(first)) *result = queue(NULL, argument[1], argument[2], pc);
        return is_us(first);
    case SYS_rt_tgsigqueueinfo:
        if (is_us(first))
            *result = queue(&(pid_t){(pid_t)argument[1]}, argument[2], argument[3], pc);
        return is_us(first);
    default: return rtk_timers_syscall(number, argument, result, pc);
    }
}

bool rtk_signals_syscall(long number, const long *argument, long *result, uintptr_t pc) {
    pid_t first = (pid_t)argument[0];
    switch (number) {
    case SYS_futex: return false; // By far the commonest.
    case SYS_kill: *result = kill_from(first, (int)argument[1], pc); return true;
    case SYS_tgkill:
        *result = tgkill_from(first, (pid_t)argument[1], (int)argument[2], pc);
        return true;
    case SYS_tkill:
        if (first < RTK_PROCESS_ID) return false;
        *result = tgkill_from(RTK_PROCESS_ID, first, (int)argument[1], pc);
        return true;
    default: return rtk_self && make_under_control(number, argument, result, pc);
    }
}
