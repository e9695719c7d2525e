// actions.c: a table of actions, each read from the kernel when it is first needed.
#include "subject/model/signals/actions.h"

#include <errno.h>

#include "subject/base/assert.h"
#include "subject/base/memory.h"
#include "subject/detect/happens_before.h"
#include "subject/model/private_files.h"
#include "subject/model/signals/delivery.h"
#include "subject/model/signals/kernel.h"
#include "subject/model/signals/pending.h"

static struct {
    struct sigaction *of; // By signal.
    uint64_t known, handled, reserved;
} actions;

void rtk_signals_reserve(int number) {
    RTK_ASSERT(rtk_signal_is_valid(number));
    actions.reserved |= RTK_SIGNAL_BIT(number);
}

bool rtk_signal_is_reserved(int number) {
    return actions.reserved & RTK_SIGNAL_BIT(number);
}

// Whether the kernel's action is retake's own, and must stay so.
static bool is_taken(int number) {
    return rtk_signal_is_reserved(number) || number == SIGSYS;
}

const struct sigaction *rtk_action_of(int number) {
    RTK_ASSERT(number > 0 && number < NSIG);
    if (!actions.of) actions.of = rtk_take(NSIG * sizeof *actions.of);
    if (!(actions.known & RTK_SIGNAL_BIT(number)) && !is_taken(number))
        actions.of[number] = rtk_kernel_action(number);
    actions.known |= RTK_SIGNAL_BIT(number);
    return &actions.of[number];
}

rtk_disposition rtk_disposition_of(int number) {
    sighandler_t handler = rtk_action_of(number)->sa_handler;
    if (handler != SIG_DFL) return handler == SIG_IGN ? RTK_SIGNAL_IGNORED : RTK_SIGNAL_HANDLED;
    switch (number) {
    case SIGCHLD:
    case SIGCONT:
    case SIGURG:
    case SIGWINCH: return RTK_SIGNAL_IGNORED;
    case SIGSTOP:
    case SIGTSTP:
    case SIGTTIN:
    case SIGTTOU: return RTK_SIGNAL_STOPS;
    default: return RTK_SIGNAL_KILLS;
    }
}

uint64_t rtk_actions_handled(void) {
    return actions.handled & ~actions.reserved;
}

static void replace(rtk_thread *self, int number, struct sigaction action) {
    actions.of[number] = action;
    rtk_disposition disposition = rtk_disposition_of(number);
    actions.handled &= ~RTK_SIGNAL_BIT(number);
    if (disposition == RTK_SIGNAL_HANDLED) actions.handled |= RTK_SIGNAL_BIT(number);
    rtk_delivery_prepare();
    if (!is_taken(number)) rtk_kernel_copy_action(number, &action);
    if (disposition == RTK_SIGNAL_IGNORED) rtk_pending_discard(number);
    rtk_pending_review(self);
}

struct sigaction rtk_action_use(rtk_thread *self, int number) {
    struct sigaction action = *rtk_action_of(number), after = action;
    rtk_order_acquire(self, &actions.of[number]);
    after.sa_handler = SIG_DFL;
    if (action.sa_flags & SA_RESETHAND) replace(self, number, after);
    return action;
}

int rtk_signals_set_action(rtk_thread *self, int number, const struct sigaction *action,
                           struct sigaction *old, uintptr_t pc) {
    if (!rtk_signal_is_valid(number) || (action && (number == SIGKILL || number == SIGSTOP)))
        return EINVAL;
    rtk_delivery_step(self, pc);
    struct sigaction before = *rtk_action_of(number);
    if (action) {
        // What the program has set up before it installs a handler is ready for that handler.
        rtk_order_release(self, &actions.of[number]);
        replace(self, number, *action);
    }
    if (old) *old = before;
    if (action && rtk_actions_handled() & RTK_SIGNAL_BIT(number))
        rtk_delivery_open_window(self, pc);
    return 0;
}

// A call about a file waits for the host's file server, and a real signal would make that wait fail
// with EINTR, as the call never does natively. So under private files each handler that the kernel
// itself calls gets SA_RESTART.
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

int rtk_signals_set_real_action(int number, const struct sigaction *action, struct sigaction *old) {
    if (set_in_kernel(number, action, old) != 0) return -1;
    if (!(actions.known & RTK_SIGNAL_BIT(number)) || is_taken(number)) return 0;
    // A device, such as SDL in a play, must see the program's action and not retake's stand-in.
    if (old) *old = actions.of[number];
    if (action) actions.known &= ~RTK_SIGNAL_BIT(number);
    return 0;
}

void rtk_signals_leave_to_kernel(void) {
    for (int number = 1; number < NSIG; number++)
        if (actions.known & actions.handled & RTK_SIGNAL_BIT(number) && !is_taken(number))
            set_in_kernel(number, &actions.of[number], NULL);
    actions.known = 0;
    rtk_kernel_resend_caught();
}
