// handlers.c: the calls that set a signal's action, a thread's mask or its stack for signals.
#include <signal.h>

#include "subject/abi/shim.h"
#include "subject/model/signals.h"

// Much here is obsolete, and is still what some programs call.
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

static uint64_t interrupting; // The signals that siginterrupt has named.

static int set_action(int number, const struct sigaction *action, struct sigaction *old,
                      uintptr_t pc) {
    if (!rtk_self) return rtk_signals_set_real_action(number, action, old);
    return rtk_outcome(rtk_signals_set_action(rtk_self, number, action, old, pc));
}

int sigaction(int number, const struct sigaction *action, struct sigaction *old) {
    return set_action(number, action, old, RTK_CALLER);
}

static sighandler_t swap(int number, sighandler_t handler, unsigned flags, uintptr_t pc) {
    struct sigaction action = {.sa_handler = handler, .sa_flags = (int)flags};
    if (handler == SIG_ERR) number = 0;
    return set_action(number, &action, &action, pc) == 0 ? action.sa_handler : SIG_ERR;
}

static uint64_t bit_if_any(int number) {
    return number > 0 && number < NSIG ? RTK_SIGNAL_BIT(number) : 0;
}

#define BSD_SIGNAL(name)                                                                 \
    sighandler_t name(int number, sighandler_t handler) {                                \
        if (!rtk_self && !rtk_is_in_device) return RTK_REAL(signal)(number, handler);    \
        return swap(number, handler, interrupting & bit_if_any(number) ? 0 : SA_RESTART, \
                    RTK_CALLER);                                                         \
    }

BSD_SIGNAL(signal)
BSD_SIGNAL(bsd_signal)
BSD_SIGNAL(ssignal)

// What `signal` stands for in strict ISO C.
sighandler_t __sysv_signal(int number, sighandler_t handler) {
    return swap(number, handler, SA_RESETHAND | SA_NODEFER, RTK_CALLER);
}

sighandler_t sysv_signal(int number, sighandler_t handler) {
    return swap(number, handler, SA_RESETHAND | SA_NODEFER, RTK_CALLER);
}

int siginterrupt(int number, int interrupts) {
    RTK_CONTROLLED(siginterrupt, number, interrupts);
    struct sigaction action;
    if (set_action(number, NULL, &action, pc) != 0) return -1;
    uint64_t bit = bit_if_any(number);
    interrupting = interrupts ? interrupting | bit : interrupting & ~bit;
    action.sa_flags = interrupts ? action.sa_flags & ~SA_RESTART : action.sa_flags | SA_RESTART;
    return set_action(number, &action, NULL, pc);
}

int sigignore(int number) {
    return swap(number, SIG_IGN, 0, RTK_CALLER) == SIG_ERR ? -1 : 0;
}

int pthread_sigmask(int how, const sigset_t *set, sigset_t *old) {
    RTK_CONTROLLED(pthread_sigmask, how, set, old);
    return rtk_signals_set_mask(self, how, set, old, pc);
}

int sigprocmask(int how, const sigset_t *set, sigset_t *old) {
    RTK_CONTROLLED(sigprocmask, how, set, old);
    return rtk_outcome(rtk_signals_set_mask(self, how, set, old, pc));
}

static int mask_one(rtk_thread *self, int how, int number, uintptr_t pc) {
    sigset_t one;
    sigemptyset(&one);
    return sigaddset(&one, number) ? -1 : rtk_signals_set_mask(self, how, &one, NULL, pc);
}

int sighold(int number) {
    RTK_CONTROLLED(sighold, number);
    return mask_one(self, SIG_BLOCK, number, pc);
}

int sigrelse(int number) {
    RTK_CONTROLLED(sigrelse, number);
    return mask_one(self, SIG_UNBLOCK, number, pc);
}

sighandler_t sigset(int number, sighandler_t handler) {
    RTK_CONTROLLED(sigset, number, handler);
    bool was_held = self->signal_mask & bit_if_any(number), holds = handler == SIG_HOLD;
    struct sigaction action = {.sa_handler = handler};
    if (set_action(number, holds ? NULL : &action, &action, pc) != 0) return SIG_ERR;
    mask_one(self, holds ? SIG_BLOCK : SIG_UNBLOCK, number, pc);
    return was_held ? SIG_HOLD : action.sa_handler;
}

static int mask_as_in_bsd(rtk_thread *self, int how, int mask, uintptr_t pc) {
    sigset_t set;
    rtk_signal_bits_store(&set, (unsigned)mask);
    rtk_signals_set_mask(self, how, &set, &set, pc);
    return (int)rtk_signal_bits(&set);
}

int sigblock(int mask) {
    RTK_CONTROLLED(sigblock, mask);
    return mask_as_in_bsd(self, SIG_BLOCK, mask, pc);
}

int sigsetmask(int mask) {
    RTK_CONTROLLED(sigsetmask, mask);
    return mask_as_in_bsd(self, SIG_SETMASK, mask, pc);
}

int sigaltstack(const stack_t *stack, stack_t *old) {
    if (!rtk_self) return RTK_REAL(sigaltstack)(stack, old);
    return rtk_outcome(rtk_signals_set_stack(rtk_self, stack, old));
}
