// signals.h: the program's signals, which the model keeps in the kernel's place.
//
// A signal that the program sends itself never reaches the kernel. It goes through these stages,
// each a file in signals/:
//
//   sending.c   A call, or a timer (timers.c), makes the signal.
//   pending.c   It waits in one list. A thread that doesn't block it becomes its receiver, by the
//               search's choice if several could, and is interrupted (sched/interrupts.h).
//   delivery.c  At one of the receiver's next steps, again by choice, the handler is called on the
//               receiver's own stack. Or the signal cuts a wait short (waits.c), or sigwait takes
//               it (waiting.c).
//
// So a handler runs only at a step, where another thread might have run too, and never inside libc.
// The kernel has a copy of the actions and masks, for children to inherit, and for real signals,
// which kernel.c catches and adds to the list.
//
// The signals of a crash are *reserved*: retake's handler stays installed for them, whatever the
// program asks for under control, and calls the program's handler itself.
//
// Functions that return an int return an error number, unless they say otherwise.
#ifndef RTK_MODEL_SIGNALS_H
#define RTK_MODEL_SIGNALS_H

#include <signal.h>
#include <string.h>
#include <time.h>

#include "subject/base/system.h"
#include "subject/run/thread.h"

#define RTK_BLOCKABLE_SIGNALS (~(RTK_SIGNAL_BIT(SIGKILL) | RTK_SIGNAL_BIT(SIGSTOP)))

// The kernel's form of a set, which POSIX lets a program hand to it as it is.
static inline uint64_t rtk_signal_bits(const sigset_t *set) {
    uint64_t bits;
    memcpy(&bits, set, sizeof bits);
    return bits;
}

// Like the kernel, this writes no more of the set than there are signals.
static inline void rtk_signal_bits_store(sigset_t *out, uint64_t bits) {
    memcpy(out, &bits, sizeof bits);
}

// Actions and masks.

// What the system call rt_sigaction reads and writes.
typedef struct rtk_raw_action {
    sighandler_t handler;
    unsigned long flags;
    void (*restorer)(void);
    uint64_t mask;
} rtk_raw_action;

static inline struct sigaction rtk_action_from_raw(const rtk_raw_action *raw) {
    struct sigaction action = {.sa_handler = raw->handler, .sa_flags = (int)raw->flags};
    rtk_signal_bits_store(&action.sa_mask, raw->mask);
    return action;
}

void rtk_signals_reserve(int number);
int rtk_signals_set_action(rtk_thread *self, int number, const struct sigaction *action,
                           struct sigaction *old, uintptr_t pc);
// As sigaction, outside control, and with its result.
int rtk_signals_set_real_action(int number, const struct sigaction *action, struct sigaction *old);
int rtk_signals_set_mask(rtk_thread *self, int how, const sigset_t *set, sigset_t *old,
                         uintptr_t pc);
// Takes no step. What the mask lets in is delivered at the thread's next one.
void rtk_signals_replace_mask(rtk_thread *self, uint64_t mask);
int rtk_signals_set_stack(rtk_thread *self, const stack_t *stack, stack_t *old);

// Sending.

// What siginfo_t says of a signal that the program sends. `code` is SI_USER or its like.
siginfo_t rtk_signal_info(int number, int code, union sigval value);
// To the thread, or with NULL to the process. `id` is a made-up one (identity.h).
int rtk_signals_send(rtk_thread *self, const pid_t *id, const siginfo_t *info, uintptr_t pc);
int rtk_signals_send_to_handle(rtk_thread *self, pthread_t handle, const siginfo_t *info,
                               uintptr_t pc);
// Delivers a signal that has reached retake and is meant for the program, as the player's Ctrl-C.
void rtk_signals_pass_on(rtk_thread *self, int number);

// Waiting.

uint64_t rtk_signals_pending(rtk_thread *self, uintptr_t pc);
// As sigtimedwait, or with `restarts` as sigwait, which no handler ends. A NULL span is for ever.
int rtk_signals_await(rtk_thread *self, const sigset_t *set, siginfo_t *out,
                      const struct timespec *span, bool restarts, uintptr_t pc);
// As sigsuspend, or with NULL as pause.
int rtk_signals_suspend(rtk_thread *self, const sigset_t *mask, uintptr_t pc);

// What the rest of the model tells and asks.

// Does what the program has asked for with a reserved signal that the kernel has delivered. False
// if the signal would kill it.
bool rtk_signals_call_handler(rtk_thread *self, siginfo_t *info, void *context);
// The thread is about to fail the program. If it does so in the handler of a timer that was set as
// a guard, this reports the deadlock that let the timer expire.
void rtk_signals_blame_deadlock(rtk_thread *self);
// For a thread that has yet to run.
void rtk_signals_start_with_mask(rtk_thread *thread, const sigset_t *mask);
void rtk_signals_end_thread(rtk_thread *self);
// At a setjmp, and before a longjmp.
void rtk_signals_note_place(const rtk_thread *self, const void *buffer, bool with_mask);
void rtk_signals_note_jump(rtk_thread *self, const void *buffer);
// In the child of a fork, which runs outside control.
void rtk_signals_leave_to_kernel(void);
// Other runs will start from here, so a run's end puts back the present actions.
void rtk_signals_keep_actions(void);
// Takes in the real signals that have come.
void rtk_signals_collect(void);
// Whether the program is ready for a signal that a child would send.
bool rtk_signals_listen_to_children(void);
// For a run that is stuck. Ends it as inconclusive if it only waits to be signalled from outside.
void rtk_signals_require_sender(void);

#endif
