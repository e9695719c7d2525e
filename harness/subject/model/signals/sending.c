// sending.c: the calls by which the program signals itself.
#include <errno.h>

#include "subject/base/assert.h"
#include "subject/model/identity.h"
#include "subject/model/signals/actions.h"
#include "subject/model/signals/delivery.h"
#include "subject/model/signals/pending.h"
#include "subject/model/waits.h"
#include "subject/run/site.h"
#include "subject/run/thread_table.h"
#include "subject/sched/scheduler.h"
#include "subject/sched/stacks.h"

siginfo_t rtk_signal_info(int number, int code, union sigval value) {
    siginfo_t info = {.si_signo = number, .si_code = code};
    info.si_pid = RTK_PROCESS_ID;
    info.si_uid = (uid_t)RTK_SYSCALL(SYS_getuid);
    info.si_value = value;
    return info;
}

// A thread that raises the signal of a crash has crashed, and crashes.h judges that. A crash
// reporter does so as its last act, while the signal is blocked.
static bool is_a_crash(const rtk_thread *self, const rtk_thread *receiver, int number) {
    if (!rtk_signal_is_reserved(number) || (receiver && receiver != self)) return false;
    return !(self->signal_mask & RTK_SIGNAL_BIT(number)) ||
           rtk_is_on_signal_stack(rtk_stack_in_use());
}

static void send(rtk_thread *self, rtk_thread *receiver, siginfo_t info, rtk_signal_origin origin,
                 uintptr_t pc) {
    RTK_ASSERT(self);
    int number = info.si_signo;
    if (is_a_crash(self, receiver, number)) {
        info.si_pid = (pid_t)RTK_SYSCALL(SYS_getpid);
        RTK_SYSCALL(SYS_rt_tgsigqueueinfo, info.si_pid, RTK_SYSCALL(SYS_gettid), number, &info);
        return;
    }
    // Linux always gives the signal to a main thread that is running and would take it.
    bool is_mains = self->id == 0 && !(self->signal_mask & RTK_SIGNAL_BIT(number));
    uint64_t taker = receiver || is_mains ? 0 : rtk_choose(self, rtk_pending_count_takers(number));
    rtk_signal signal = {
        .info = info, .receiver = receiver, .origin = origin, .sent_at = rtk_moment_of(self, pc)};
    rtk_pending_add(&signal, self, taker);
    rtk_deliver(self, pc);
}

int rtk_signals_send(rtk_thread *self, const pid_t *id, const siginfo_t *info, uintptr_t pc) {
    if (info->si_signo && !rtk_signal_is_valid(info->si_signo)) return EINVAL;
    rtk_delivery_step(self, pc);
    const rtk_thread *thread = id ? rtk_identity_thread(*id) : NULL;
    if (id && !(thread && thread->life.alive)) return ESRCH;
    if (info->si_signo)
        send(self, thread ? rtk_thread_with_id(thread->id) : NULL, *info, RTK_FROM_A_CALL, pc);
    return 0;
}

int rtk_signals_send_to_handle(rtk_thread *self, pthread_t handle, const siginfo_t *info,
                               uintptr_t pc) {
    const rtk_thread *thread = rtk_thread_with_handle(handle);
    if (!thread) return ESRCH;
    pid_t id = rtk_identity_of(thread);
    int error = rtk_signals_send(self, &id, info, pc);
    // A handle is good until its thread is joined.
    return error == ESRCH ? 0 : error;
}

void rtk_signals_pass_on(rtk_thread *self, int number) {
    rtk_signal signal = {.info = {.si_signo = number, .si_code = SI_KERNEL},
                         .receiver = self,
                         .origin = RTK_FROM_OUTSIDE};
    rtk_pending_add(&signal, NULL, 0);
    rtk_deliver(self, 0);
}

void rtk_raise_broken_pipe(rtk_thread *self, uintptr_t pc) {
    send(self, self, rtk_signal_info(SIGPIPE, SI_USER, (union sigval){0}), RTK_FROM_A_WRITE, pc);
}
