// waits.h: how a system call of the program waits, so that a signal can interrupt it and
// pthread_cancel can end it.
//
// Each function here may run the program's signal handlers, which may make any call, and may never
// return: a handler can jump out, and a cancelled thread unwinds. So a caller leaves nothing half
// done across them, and afterwards looks again at whatever it waits for.
#ifndef RTK_MODEL_WAITS_H
#define RTK_MODEL_WAITS_H

#include <signal.h>

#include "subject/run/thread.h"

typedef enum rtk_wait_end {
    RTK_WAIT_WOKEN, // Or restarted after a handler. The caller tries again.
    RTK_WAIT_TIMED_OUT,
    RTK_WAIT_INTERRUPTED, // A handler has run. The call returns what it has so far, or EINTR.
} rtk_wait_end;

// What becomes of a call after a handler has run. signal(7) lists which call does what.
typedef enum rtk_restart {
    RTK_RESTART_IF_ASKED, // By the handler's SA_RESTART, as for read, accept and sem_wait.
    RTK_RESTART_NEVER,    // As for poll, a sleep, or a socket that has a timeout.
} rtk_restart;

// As rtk_block_on, for a call that is a cancellation point.
rtk_wait_end rtk_wait_in_call(rtk_thread *self, rtk_wait wait, rtk_restart restart);

// The same for a futex, which is no cancellation point, and may wake with no cause.
rtk_wait_end rtk_wait_in_futex(rtk_thread *self, rtk_wait wait, rtk_restart restart);

// Linux restarts no wait on a futex or a semaphore that has a timeout.
static inline rtk_restart rtk_restart_unless_timed(uint64_t deadline_ns) {
    return deadline_ns == RTK_NEVER ? RTK_RESTART_IF_ASKED : RTK_RESTART_NEVER;
}

// Ends the thread here if it has been cancelled. A call that POSIX lists as a cancellation point
// does this after its step and before it has any effect, whether or not it will wait.
void rtk_cancellation_point(rtk_thread *self, uintptr_t pc);

// For ppoll, pselect and epoll_pwait: `mask` is the thread's signal mask until the call restores
// the one that this returns. NULL keeps the mask. A signal that `mask` lets in is delivered only if
// the call goes on to wait, even with a deadline that has passed.
uint64_t rtk_wait_swap_mask(rtk_thread *self, const sigset_t *mask);
void rtk_wait_restore_mask(rtk_thread *self, uint64_t saved, uintptr_t pc);

// Sends the thread SIGPIPE, for a write that nobody can read. If this returns, the write fails with
// EPIPE.
void rtk_raise_broken_pipe(rtk_thread *self, uintptr_t pc);

#endif
