// reversible.c: hands the run over to the host's tracer, ticks, and answers the tracer's questions.
#include "subject/search/workers/reversible.h"

#include <dlfcn.h>
#include <errno.h>
#include <sys/wait.h>
#include <time.h>

#include "subject/base/memory.h"
#include "subject/base/system.h"
#include "subject/run/elapsed.h"
#include "subject/run/scene.h"
#include "subject/run/thread_table.h"
#include "subject/run/ticker.h"
#include "subject/sched/backend.h"
#include "subject/sched/context.h"

enum { STEPS_IN_A_TICK = 64, STACK_SIZE = 64 << 10 };

static rtk_thread_view *views;
static const rtk_strategy *wrapped;
// As of the last decision that any replay would have made. Steps are added up only at decisions.
static uint64_t usual_steps;
static uint64_t steps_at_last_pick;

static noreturn void answer(uint64_t value) {
    rtk_the_ticker.answer = value;
    for (;;) ((void (*)(void))(uintptr_t)rtk_tick_trap)();
}

static noreturn void list_threads(void) {
    uint64_t count = 0, running = rtk_context_thread_pointer();
    for (uint32_t row = 0; row < rtk_thread_table_size() && count < RTK_MAX_LIVE_THREADS; row++) {
        const rtk_thread *thread = rtk_thread_in_row(row);
        if (!thread) continue;
        bool is_running = rtk_fiber_thread_pointer(thread) == running;
        const rtk_registers *parked = rtk_scene_parked(thread);
        if (!is_running && !parked) continue;
        rtk_thread_view *view = &views[count++];
        view->id = thread->id;
        view->name = (uintptr_t)rtk_name_text(thread->name);
        view->thread_pointer = rtk_fiber_thread_pointer(thread);
        // A call that has returned stays in the ring.
        view->function = rtk_call_at(thread, thread->call_depth ? thread->call_depth : 1)->entry;
        view->depth = thread->call_depth;
        if (parked) view->registers = *parked;
    }
    answer(count);
}

static noreturn void find_tls(void *module) {
    void *block = NULL;
    rtk_leave_control();
    dlinfo(module, RTLD_DI_TLS_DATA, (void *)&block);
    answer((uintptr_t)block);
}

// The host's libuv waits for the process that it started, and would take a traced one's stops for
// its end. So that process only waits for the run. The run's copies are its children too.
static void fork_the_run(void) {
    long parent = RTK_SYSCALL(SYS_getpid), child = RTK_SYSCALL(SYS_clone, SIGCHLD), ended = 0;
    if (child < 0) rtk_die("can't start a run", "fork failed");
    if (child == 0) return rtk_die_with_parent(parent);
    int status = 0;
    while (ended != child && ended != -ECHILD) ended = RTK_SYSCALL(SYS_wait4, -1, &status);
    if (WIFSIGNALED(status)) RTK_SYSCALL(SYS_kill, parent, SIGKILL);
    for (;;) RTK_SYSCALL(SYS_exit_group, WEXITSTATUS(status));
}

static void tick_at_end(void) {
    rtk_tick_with_news(&rtk_the_ticker.has_ended);
    // A finding such as a deadlock comes between the count and its decision.
    if (rtk_elapsed.steps == steps_at_last_pick) rtk_elapsed.steps = usual_steps;
}

void rtk_reversible_begin(void) {
    // NOLINTNEXTLINE(readability-redundant-declaration): the other one is within a function too.
    extern const char __start_retake_text[], __stop_retake_text[];
    fork_the_run();
    views = rtk_memory_kept(RTK_MAX_LIVE_THREADS * sizeof *views);
    rtk_progress *progress = &rtk_run.stream->progress;
    progress->landmarks = (rtk_landmarks){
        .ticker = (uintptr_t)&rtk_the_ticker,
        .frame = (uintptr_t)&rtk_elapsed.frame,
        .pause = (uintptr_t)rtk_tick_pause,
        .system_call = (uintptr_t)rtk_tick_system_call,
        .stack_top = (uintptr_t)rtk_memory_kept(STACK_SIZE) + STACK_SIZE,
        .list_threads = (uintptr_t)list_threads,
        .find_tls = (uintptr_t)find_tls,
        .views = (uintptr_t)views,
        .own_code = (uintptr_t)__start_retake_text,
        .own_code_size = (uintptr_t)__stop_retake_text - (uintptr_t)__start_retake_text,
        .stacks = RTK_STACKS,
        .stacks_size = RTK_STACKS_SIZE,
        .control_offset = (int64_t)((uintptr_t)&rtk_self - rtk_context_thread_pointer()),
    };
    progress->process_to_trace = (uint32_t)RTK_SYSCALL(SYS_getpid);
    while (!*(volatile uint64_t *)&rtk_the_ticker.is_traced)
        RTK_SYSCALL(SYS_nanosleep, &(struct timespec){.tv_nsec = 200000});
    rtk_run_on_end(tick_at_end);
}

static void begin(void) {
    if (wrapped->begin) wrapped->begin();
    rtk_stops.at_accesses = true;
}

static uint64_t wanted_stop(const rtk_thread *thread) {
    return wrapped->next_stop ? wrapped->next_stop(thread) : UINT64_MAX;
}

static rtk_thread *pick(const rtk_decision *decision) {
    const rtk_thread *self = decision->self;
    // A thread that is followed closely also stops where nothing has planned it.
    bool is_unplanned =
        (rtk_run.is_watched || self->fiber.exit_trap) && self->steps < self->fiber.planned_stop;
    if (decision->point.kind != RTK_POINT_ACCESS || is_unplanned ||
        self->steps >= self->sched.checkpoint || self->steps >= wanted_stop(self))
        usual_steps = rtk_elapsed.steps;
    steps_at_last_pick = rtk_elapsed.steps;
    rtk_tick();
    rtk_thread *next = rtk_strategy_pick(wrapped, decision);
    rtk_the_ticker.switches += next != self;
    return next;
}

static uint64_t next_stop(const rtk_thread *thread) {
    uint64_t own = (thread->steps / STEPS_IN_A_TICK + 1) * STEPS_IN_A_TICK;
    uint64_t wanted = wanted_stop(thread);
    return wanted < own ? wanted : own;
}

const rtk_strategy *rtk_reversible_strategy(const rtk_strategy *inner) {
    static rtk_strategy ticking;
    wrapped = inner;
    ticking = *inner;
    ticking.begin = begin;
    ticking.pick = pick;
    ticking.next_stop = next_stop;
    ticking.hears_all = true;
    return &ticking;
}
