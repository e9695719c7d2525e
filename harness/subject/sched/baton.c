// baton.c: the back end on real threads. Each sleeps on a futex until it is handed the baton.
#include <linux/futex.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <string.h>

#include "subject/base/system.h"
#include "subject/run/run.h"
#include "subject/sched/backend.h"
#include "subject/sched/context.h"
#include "subject/sched/threads.h"

static struct {
    pthread_t ended; // A thread that libc is still taking apart, or 0.
} batons;

static void await_turn(rtk_thread *self) {
    while (!atomic_exchange_explicit(&self->backend.baton, 0, memory_order_acquire))
        RTK_SYSCALL(SYS_futex, &self->backend.baton, FUTEX_WAIT_PRIVATE, 0);
    if (!batons.ended) return;
    // Waits until libc is done with the ended thread. Its stack may be needed again at once, and
    // nothing may run beside the thread that has the turn.
    rtk_thread *controlled = rtk_leave_control();
    RTK_REAL(pthread_join)(batons.ended, NULL);
    rtk_self = controlled;
    batons.ended = 0;
}

static void give_turn(rtk_thread *next) {
    // After this store `next` may run, end, and leave its rtk_thread to a new thread. The new
    // thread then gets a stray wake-up, which its loop ignores.
    atomic_store_explicit(&next->backend.baton, 1, memory_order_release);
    RTK_SYSCALL(SYS_futex, &next->backend.baton, FUTEX_WAKE_PRIVATE, 1);
}

static void live(void *argument, uintptr_t top, uintptr_t kept) {
    (void)kept;
    rtk_thread *self = argument;
    __atomic_store_n(&self->backend.kernel_id, (int)RTK_SYSCALL(SYS_gettid), __ATOMIC_RELAXED);
    await_turn(self);
    rtk_stack_take_signals(self->stack_index);
    rtk_context_call(self, (uintptr_t)rtk_thread_live, top);
}

static void create(rtk_thread *thread) {
    rtk_thread *self = rtk_leave_control();
    int error = rtk_stack_start_thread(thread->stack_index, live, thread, &thread->handle);
    if (error) rtk_run_give_up("the system refused another thread: %s", strerror(error));
    rtk_self = self;
}

static void pass(rtk_thread *self, rtk_thread *next) {
    // Spills this thread's registers to its stack, where the leak check looks for pointers.
    __builtin_unwind_init();
    self->stack_pointer = rtk_stack_in_use();
    bool ended = self->state == RTK_THREAD_ENDED;
    if (ended) {
        rtk_leave_control();
        batons.ended = self->handle;
    }
    give_turn(next);
    if (!ended) await_turn(self);
}

// Only one thread runs at a time, and a hand-off within one core takes a sixth as long.
static void stay_on_this_core(void) {
    unsigned core = 0; // The kernel's own number, since `sched_getcpu` gives a made-up one.
    if (RTK_SYSCALL(SYS_getcpu, &core, NULL, NULL) < 0 || core >= CPU_SETSIZE) return;
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(core, &one);
    RTK_SYSCALL(SYS_sched_setaffinity, 0, sizeof one, &one);
}

static void run(rtk_thread *first) {
    // A live game's display and audio threads would inherit the one core.
    if (!rtk_run.is_live) stay_on_this_core();
    create(first);
    uint64_t every_signal = UINT64_MAX;
    RTK_SYSCALL(SYS_rt_sigprocmask, SIG_BLOCK, &every_signal, NULL, sizeof every_signal);
    give_turn(first);
    for (uint32_t never = 0;;) RTK_SYSCALL(SYS_futex, &never, FUTEX_WAIT_PRIVATE, 0);
}

const rtk_backend rtk_backend_baton = {run, create, pass};
