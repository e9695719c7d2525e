// ticks.c: each thread has a timer on its own processor time, so a thread that waits gets no tick,
// and a busy machine causes none.
#include "subject/sched/ticks.h"

#include <errno.h>
#include <string.h>
#include <time.h>
#include <ucontext.h>

#include "common/base/hash.h"
#include "subject/base/system.h"
#include "subject/run/light.h"
#include "subject/run/run.h"

enum {
    // libc keeps this signal from programs, which can neither block nor handle it. Its own use is
    // for pthread_cancel, which the model carries out with no signal.
    TICK_SIGNAL = 32,
    LOOKS_IN_A_TICK = 8,
    LOOK_AFTER_NS = 50000,
    // Toward --max-steps, so that an endless loop meets that limit. A tick stands for about as many
    // accesses as this.
    STEPS_IN_A_TICK = 1000000,
};

static rtk_tick_listener *listen;

static _Thread_local struct {
    bool is_on;
    int tick_timer, look_timer;
    uint32_t ticks, looks_left;
    uint64_t print; // Of its registers at the last look.
} own __attribute__((tls_model("initial-exec")));

static void set_timer(int timer, long first_ns, long period_ns) {
    struct itimerspec times = {{.tv_nsec = period_ns}, {.tv_nsec = first_ns}};
    RTK_SYSCALL(SYS_timer_settime, timer, 0, &times);
}

// Sets `print` to a hash of the general registers.
static uintptr_t read_context(const ucontext_t *context, uint64_t *print) {
#if defined(__x86_64__)
    const uint64_t *registers = (const uint64_t *)context->uc_mcontext.gregs, count = REG_RIP;
    uintptr_t pc = registers[REG_RIP];
#else
    const uint64_t *registers = (const uint64_t *)context->uc_mcontext.regs, count = 31;
    uintptr_t pc = context->uc_mcontext.pc;
#endif
    *print = 1;
    for (uint64_t i = 0; i < count; i++) *print = rtk_hash_pair(*print, registers[i]);
    return pc;
}

static void on_signal(int number, siginfo_t *info, void *context) {
    (void)number;
    rtk_thread *self = rtk_self;
    if (!self || !own.is_on || info->si_code != SI_TIMER || self->state != RTK_THREAD_RUNNING)
        return;
    if (info->si_timerid == own.tick_timer) {
        own.ticks += 1 + info->si_overrun;
        own.looks_left = LOOKS_IN_A_TICK;
        own.print = 0;
    }
    uint64_t print;
    uintptr_t pc = read_context(context, &print);
    bool wants_another = true;
    if (rtk_light_has_code(pc) && !self->sched.keeps_turn && !self->observing) {
        rtk_look look = {self, pc + 1, own.ticks, print == own.print};
        self->steps += (uint64_t)own.ticks * STEPS_IN_A_TICK;
        own.ticks = 0;
        own.print = print;
        int error = errno;
        wants_another = listen(&look);
        errno = error;
    }
    if (wants_another && own.looks_left && --own.looks_left)
        set_timer(own.look_timer, LOOK_AFTER_NS, 0);
}

void rtk_ticks_listen(rtk_tick_listener *listener) {
    listen = listener;
    rtk_on_signal_with(TICK_SIGNAL, on_signal, SA_RESTART);
}

static int make_timer(clockid_t clock) {
    struct sigevent event = {.sigev_signo = TICK_SIGNAL, .sigev_notify = SIGEV_THREAD_ID};
    event._sigev_un._tid = (pid_t)RTK_SYSCALL(SYS_gettid);
    int timer = 0;
    long result = RTK_SYSCALL(SYS_timer_create, clock, &event, &timer);
    if (result < 0)
        rtk_run_give_up("the system refused a timer for a thread: %s", strerror((int)-result));
    return timer;
}

void rtk_ticks_follow(const rtk_thread *self) {
    bool is_alive = self->state != RTK_THREAD_ENDED;
    if (!listen || own.is_on == is_alive) return;
    if (!is_alive) {
        own.is_on = false;
        RTK_SYSCALL(SYS_timer_delete, own.tick_timer);
        RTK_SYSCALL(SYS_timer_delete, own.look_timer);
        return;
    }
    own.tick_timer = make_timer(CLOCK_THREAD_CPUTIME_ID);
    own.look_timer = make_timer(CLOCK_MONOTONIC);
    own.is_on = true;
    uint64_t signals = RTK_SIGNAL_BIT(TICK_SIGNAL);
    RTK_SYSCALL(SYS_rt_sigprocmask, SIG_UNBLOCK, &signals, NULL, sizeof signals);
    set_timer(own.tick_timer, RTK_TICK_NS, RTK_TICK_NS);
}
