// handlers.c: the calls that set a signal's handler or its stack, and `raise`.
#include <signal.h>

#include "subject/abi/shim.h"
#include "subject/model/signals.h"
#include "subject/play/stop_signal.h"

int sigaction(int number, const struct sigaction *action, struct sigaction *old) {
    return rtk_signals_set_action(number, action, old);
}

static sighandler_t swap(int number, sighandler_t handler, int flags) {
    struct sigaction action = {.sa_handler = handler, .sa_flags = flags};
    return sigaction(number, &action, &action) == 0 ? action.sa_handler : SIG_ERR;
}

sighandler_t signal(int number, sighandler_t handler) {
    return rtk_signals_is_reserved(number) ? swap(number, handler, 0)
                                           : RTK_REAL(signal)(number, handler);
}

// What `signal` stands for in strict ISO C.
sighandler_t __sysv_signal(int number, sighandler_t handler) {
    return swap(number, handler, (int)(SA_RESETHAND | SA_NODEFER));
}

int raise(int number) {
    rtk_stop_signal_end_if_fatal(number);
    return RTK_REAL(raise)(number);
}

// Each thread keeps retake's signal stack, since the program's may be too small to report a crash
// on.
int sigaltstack(const stack_t *stack, stack_t *old) {
    if (!rtk_self) return RTK_REAL(sigaltstack)(stack, old);
    if (old) *old = (stack_t){.ss_flags = SS_DISABLE};
    return 0;
}
