// workers.c: makes a campaign's runs in forks of this process, taken before the program's
// constructors. A worker goes from run to run by a reset in place, and ends with the first run that
// it can't undo. Runs that share a long set-up are forks of a keeper instead (snapshot.h).
#include <errno.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/base/hash.h"
#include "subject/run/elapsed.h"
#include "subject/sched/backend.h"
#include "subject/sched/context.h"
#include "subject/sched/play_listener.h"
#include "subject/sched/scheduler.h"
#include "subject/sched/setup.h"
#include "subject/search/campaign.h"
#include "subject/search/strategies/plan.h"
#include "subject/search/strategies/setups.h"
#include "subject/search/strategies/strategies.h"
#include "subject/search/unset/examine.h"
#include "subject/search/workers/branch.h"
#include "subject/search/workers/reset.h"
#include "subject/search/workers/reversible.h"
#include "subject/search/workers/snapshot.h"

enum {
    FIRST_STACKS = 4,
    SHORT_LIVES_BEFORE_FORKING = 3,
    RUNS_IN_A_SHORT_LIFE = 3,
    RUNS_BETWEEN_AUDITS = 4096,
    ROOM_BELOW_ARGUMENTS = 8192,
};

typedef struct job {
    rtk_thread_body *program;
    uintptr_t floor;
} job;

static void number_run(void) {
    rtk_search_state *search = rtk_run.search;
    search->ended = search->gave_up = search->had_choice = false;
    search->syscalls = 0;
    rtk_run.number = search->number;
    rtk_run.seed = rtk_hash_pair(rtk_run.request->seed, rtk_run.number);
}

static void begin_run(const rtk_strategy *(*plan)(void), rtk_thread_body *program) {
    number_run();
    rtk_branch_rewind();
    rtk_program_random.state = rtk_run.seed;
    if (rtk_run.is_play) rtk_current_play.run_begins();
    rtk_scheduler_begin(plan());
    rtk_threads_run_main(program);
}

// The campaign that this process serves. NULL in a single run.
static const rtk_campaign *served;

static const rtk_strategy *plan_setup(void) {
    return served->plan_setup(served->setup_key());
}

// The same in every run that has a key, whether or not it starts from a snapshot.
static void hand_over(void) {
    rtk_thread *self = rtk_leave_control();
    rtk_program_random.state = rtk_run.seed;
    rtk_stops = (rtk_extra_stops){0};
    rtk_scheduler_take_over(served->plan(), self);
    rtk_self = self;
}

static void make_run(const job *it) {
    if (rtk_snapshot_key()) {
        number_run();
        rtk_branch_rewind();
        rtk_snapshot_resume();
    } else if (served->setup_key()) {
        rtk_snapshot_note_setup();
        rtk_setup.on_end = hand_over;
        begin_run(plan_setup, it->program);
    } else {
        begin_run(served->plan, it->program);
    }
}

// Whether the next run starts from another state than this process's runs do. If so, it is left to
// the process that forked this one.
static bool passes_run_up(void) {
    uint64_t key = served->setup_key();
    if (rtk_snapshot_key() ? key == rtk_snapshot_key() : !rtk_snapshot_is_due(key)) return false;
    rtk_run.search->resume_at = rtk_run.search->number;
    return true;
}

static void go_back_if_trusted(void) {
    if (rtk_reset_is_trusted()) rtk_fibers_go_back();
}

// Repeats an earlier run. If its signature differs, a reset has left something behind.
static bool passes_audit(const job *it, uint64_t number, uint64_t signature) {
    rtk_search_state *search = rtk_run.search;
    uint64_t next = search->number;
    search->number = number;
    search->resume_at = next;
    make_run(it);
    rtk_reset();
    return search->signature == signature;
}

static __attribute__((noinline)) void work_in_place(const job *it) {
    rtk_search_state *search = rtk_run.search;
    rtk_run_leave_by(go_back_if_trusted);
    if (!rtk_snapshot_arm_reset(it->floor)) search->backend = RTK_BACKEND_FORK;
    uint64_t audited = 0, signature = 0;
    for (uint64_t life = 1;; life++) {
        make_run(it);
        rtk_reset();
        search->runs_in_place = life;
        if (!audited && served->can_repeat && served->can_repeat()) {
            audited = search->number;
            signature = search->signature;
        }
        search->is_over = !served->next();
        if (search->is_over || passes_run_up()) return;
        if (!audited || life % RUNS_BETWEEN_AUDITS || rtk_examination_is_under_way()) continue;
        if (!passes_audit(it, audited, signature)) {
            search->backend = RTK_BACKEND_FORK;
            return;
        }
        search->number = search->resume_at;
        search->resume_at = 0;
    }
}

static void report_death(int status) {
    rtk_search_state *search = rtk_run.search;
    search->gave_up = true;
    search->ending = RTK_ENDED_UNSEEN;
    rtk_end_record end = {
        .ending = RTK_ENDED_UNSEEN, .kind = (uint32_t)status, .run = search->number};
    if (rtk_run.request->mode == RTK_MODE_SEARCH && !search->is_silent)
        rtk_run_send(RTK_RECORD_END, &end, sizeof end);
}

static int wait_for(long child) {
    if (child < 0) rtk_die("can't start a run", "fork failed");
    int status = 0;
    while (RTK_SYSCALL(SYS_wait4, child, &status, __WALL) == -EINTR) continue;
    return status;
}

// Returns only in a fork of this process, once for each of the campaign's runs.
static void fork_each_run(const rtk_campaign *campaign) {
    rtk_search_state *search = rtk_run.search;
    bool is_found_already = search->found && rtk_run.request->mode == RTK_MODE_SHRINK;
    long parent = RTK_SYSCALL(SYS_getpid);
    do {
        search->found |= is_found_already;
        number_run();
        rtk_branch_rewind();
        long child = RTK_SYSCALL(SYS_clone, SIGCHLD);
        if (child == 0) return rtk_die_with_parent(parent);
        int status = wait_for(child);
        if (search->resume_at) break;
        if (!search->ended) report_death(status);
        search->steps -= search->steps > rtk_elapsed.steps ? rtk_elapsed.steps : 0;
        search->is_over = !campaign->next();
    } while (!search->is_over);
    for (;;) RTK_SYSCALL(SYS_exit_group, 0);
}

// All the runs are the same up to here, so if it can, the worker runs that part once and forks here
// for each run.
void rtk_workers_branch(void) {
    if (!served || !rtk_run.request->from_frame) return;
    if (rtk_backend_in_use == &rtk_backend_fibers && rtk_branch_prepare(RTK_BASELINE_BRANCH))
        fork_each_run(served);
    rtk_stops = (rtk_extra_stops){0};
    rtk_elapsed.preemptions = 0;
    rtk_scheduler_begin(served->plan());
    rtk_plan_next_stop(rtk_self);
}

static const rtk_strategy *plan_to_branch(void) {
    return &rtk_strategy_follow;
}

static void serve_runs(const job *it);

static void take_snapshot(void) {
    rtk_snapshot_take(rtk_self);
    hand_over();
}

static void keep_snapshot(const job *it) {
    rtk_snapshot_begin(served->setup_key());
    rtk_setup.on_end = take_snapshot;
    begin_run(plan_setup, it->program);
    serve_runs(it);
}

static noreturn void work(const job *it, long parent) {
    rtk_die_with_parent(parent);
    rtk_snapshot_enter_worker();
    rtk_backend_choice backend = rtk_run.search->backend;
    rtk_backend_in_use = backend == RTK_BACKEND_THREADS ? &rtk_backend_baton : &rtk_backend_fibers;
    if (rtk_run.request->from_frame) {
        begin_run(plan_to_branch, it->program);
    } else if (!rtk_snapshot_key() && rtk_snapshot_is_due(served->setup_key())) {
        keep_snapshot(it);
    } else if (backend == RTK_BACKEND_FIBERS) {
        // A reset restores the page of the arguments, so no frame that changes may lie there.
        volatile char *gap = __builtin_alloca(ROOM_BELOW_ARGUMENTS);
        *gap = 0;
        work_in_place(it);
    } else {
        make_run(it);
    }
    for (;;) RTK_SYSCALL(SYS_exit_group, 0);
}

static void choose_backend(void) {
    rtk_search_state *search = rtk_run.search;
    uint32_t stacks = search->stacks_wanted > FIRST_STACKS ? search->stacks_wanted : FIRST_STACKS;
    if (search->backend != RTK_BACKEND_THREADS &&
        !(rtk_context_can_switch() && rtk_fibers_prepare(stacks)))
        search->backend = RTK_BACKEND_THREADS;
    search->stacks_wanted = 0;
    rtk_run.stream->progress.backend = search->backend;
}

// Returns the worker's wait status.
static int employ_worker(const job *it) {
    long parent = RTK_SYSCALL(SYS_getpid);
    // In a keeper the program may have asked to ignore SIGCHLD, which would lose the status.
    int signal = rtk_snapshot_key() ? 0 : SIGCHLD;
    // libc's own fork would forget the threads whose memory the fibers borrow.
    long child = rtk_run.search->backend == RTK_BACKEND_THREADS ? RTK_REAL(fork)()
                                                                : RTK_SYSCALL(SYS_clone, signal);
    if (child == 0) work(it, parent);
    return wait_for(child);
}

// Only the first process can add stacks, or start real threads.
static bool keeper_can_go_on(void) {
    const rtk_search_state *search = rtk_run.search;
    if (!search->stacks_wanted && search->backend != RTK_BACKEND_THREADS) return !passes_run_up();
    rtk_run.search->resume_at = search->number;
    return false;
}

// Employs one worker after another, from the run that is next. A keeper returns when the next run
// isn't its own.
static void serve_runs(const job *it) {
    rtk_search_state *search = rtk_run.search;
    for (int short_lives = 0; !rtk_snapshot_key() || keeper_can_go_on();) {
        choose_backend();
        search->runs_in_place = 0;
        search->ended = false;
        bool is_keeper = !rtk_snapshot_key() && rtk_snapshot_is_due(served->setup_key());
        int status = employ_worker(it);
        if (search->is_over) return;
        if (!search->stacks_wanted && !search->resume_at && !is_keeper)
            short_lives = search->runs_in_place < RUNS_IN_A_SHORT_LIFE ? short_lives + 1 : 0;
        if (short_lives == SHORT_LIVES_BEFORE_FORKING && search->backend == RTK_BACKEND_FIBERS)
            search->backend = RTK_BACKEND_FORK;
        if (search->resume_at) {
            search->number = search->resume_at;
            search->resume_at = 0;
            continue;
        }
        if (!search->ended) report_death(status);
        search->is_over = !served->next();
        if (search->is_over) return;
    }
}

void rtk_workers_serve(const rtk_campaign *campaign, rtk_thread_body *program, uintptr_t floor) {
    rtk_search_state *search = rtk_run.search;
    uint8_t asked = rtk_run.request->backend;
    search->backend = asked == RTK_BACKEND_AUTO ? RTK_BACKEND_FIBERS : asked;
    if (rtk_run.is_play && search->backend == RTK_BACKEND_FIBERS)
        search->backend = RTK_BACKEND_FORK;
    choose_backend();
    if (search->backend != RTK_BACKEND_THREADS) rtk_stack_take_signals(0);
    rtk_branch_prepare(RTK_BASELINE_START);
    served = campaign;
    rtk_setups_open();
    rtk_snapshot_open();
    campaign->open();
    if (campaign->next()) serve_runs(&(job){program, floor});
    campaign->close();
}

static const rtk_strategy *plan_reversible(void) {
    return rtk_reversible_strategy(rtk_plan_run());
}

void rtk_workers_serve_once(rtk_thread_body *program) {
    uint8_t asked = rtk_run.request->backend;
    bool on_fibers = asked >= RTK_BACKEND_FORK && rtk_context_can_switch() && rtk_fibers_prepare(1);
    rtk_backend_in_use = on_fibers ? &rtk_backend_fibers : &rtk_backend_baton;
    if (on_fibers) rtk_stack_take_signals(0);
    rtk_run.stream->progress.backend = on_fibers ? RTK_BACKEND_FORK : RTK_BACKEND_THREADS;
    rtk_run.stream->progress.runs = rtk_run.search->number = 1;
    begin_run(rtk_run.request->is_reversible ? plan_reversible : rtk_plan_run, program);
    __builtin_unreachable();
}
