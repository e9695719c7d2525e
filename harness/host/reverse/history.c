// history.c: traces the original run from its start to its end.
#include "host/reverse/history.h"

#include <assert.h>
#include <errno.h>
#include <string.h>
#include <sys/prctl.h>
#include <uv.h>

// The original pauses about this often, to see whether a checkpoint is due.
#define PAUSE_EVERY_NS UINT64_C(5000000)
#define LEAST_SPACING_NS UINT64_C(20000000)
// A run that stalls is left to a debugger that can only go forwards, so that isn't done lightly.
#define LEAST_PATIENCE_NS UINT64_C(10000000000)
enum {
    SPACINGS_IN_A_RUN = 128,
    RUN_FOR_EACH_UPKEEP = 10, // Checkpoints take about a tenth of the time at most.
};

typedef struct tracing {
    const rtk_replay_task *task;
    rtk_history *history;
    rtk_subject subject;
    rtk_replayed *replayed;
    atomic_bool has_replayed;
    rtk_tracee original;
    uint64_t stride; // The ticks between pauses.
    uint64_t resumed_ns;
    uint64_t run_ns, due_ns; // Pauses don't count.
    uint64_t last_cost_ns;
} tracing;

static void replay(void *context) {
    tracing *it = context;
    rtk_error unused;
    rtk_replay(&it->subject, it->task, it->replayed, &unused);
    it->has_replayed = true;
}

static uint64_t larger(uint64_t a, uint64_t b) {
    return a > b ? a : b;
}

static bool add_checkpoint(tracing *it) {
    rtk_history *history = it->history;
    uint64_t start_ns = uv_hrtime();
    bool ok = rtk_checkpoints_add(&history->checkpoints, &it->original,
                                  (rtk_checkpoint){.position = rtk_journal_end(history->journal),
                                                   .is_lasting = true,
                                                   .time_ns = it->run_ns});
    // Now and then one takes far longer, as their memory is measured. That must leave no gap.
    uint64_t cost_ns = uv_hrtime() - start_ns;
    uint64_t usual_ns = cost_ns < it->last_cost_ns ? cost_ns : it->last_cost_ns;
    it->last_cost_ns = cost_ns;
    it->due_ns = it->run_ns + larger(larger(LEAST_SPACING_NS, it->run_ns / SPACINGS_IN_A_RUN),
                                     usual_ns * RUN_FOR_EACH_UPKEEP);
    return ok;
}

static void on_pause(tracing *it) {
    rtk_history *history = it->history;
    uint64_t ran_ns = uv_hrtime() - it->resumed_ns;
    it->run_ns += ran_ns;
    it->stride = ran_ns < PAUSE_EVERY_NS ? it->stride * 2 : it->stride / 2 + 1;
    rtk_ticker ticker = rtk_tracee_ticker(&it->original);
    if (ticker.findings > history->findings.count) RTK_PUSH(&history->findings, ticker.ticks);
    if (!history->first_tick) {
        history->first_tick = ticker.ticks;
        if (!add_checkpoint(it))
            rtk_text_printf(&history->obstacle, "the run can't be forked: %s", strerror(errno));
    } else if (history->checkpoints.budget != RTK_ONLY_FIRST_CHECKPOINT &&
               it->run_ns >= it->due_ns) {
        add_checkpoint(it);
    }
    if (ticker.has_ended && !history->last_tick) {
        history->last_tick = ticker.ticks;
        history->frames = rtk_tracee_frame(&it->original);
        history->code = rtk_code_map_create(&it->original);
    }
    if (it->stride > ticker.ticks) it->stride = ticker.ticks; // A finding's pause comes early.
    RTK_SET_IN_TICKER(&it->original, pause_at, ticker.ticks + it->stride);
    it->resumed_ns = uv_hrtime();
}

static bool has_paused(const rtk_tracee *original) {
    rtk_cpu cpu;
    if (!rtk_cpu_get(original->process, &cpu) ||
        rtk_cpu_trap_address(&cpu) != original->landmarks->pause)
        return false;
    cpu.pc = original->landmarks->pause + RTK_TRAP_SIZE;
    return rtk_cpu_set(original->process, &cpu);
}

static void trace(tracing *it) {
    rtk_history *history = it->history;
    history->journal = rtk_journal_create(it->original.process);
    RTK_SET_IN_TICKER(&it->original, is_traced, true);
    it->resumed_ns = uv_hrtime();
    for (int signal = 0; it->original.process && !history->obstacle.size;) {
        bool is_within = history->first_tick && !history->last_tick;
        rtk_stop stop =
            rtk_tracee_go(&it->original, is_within ? RTK_PACE_TO_CALL : RTK_PACE_FREE, signal);
        signal = stop.signal;
        if (stop.kind == RTK_STOP_TRAP && has_paused(&it->original)) {
            signal = 0;
            on_pause(it);
        }
        const char *deed = stop.kind == RTK_STOP_CALL
                               ? rtk_journal_observe(history->journal, &it->original)
                               : NULL;
        if (deed) rtk_text_printf(&history->obstacle, "the program %s", deed);
    }
    rtk_tracee_kill(&it->original);
}

rtk_history *rtk_history_make(const rtk_subject *subject, const rtk_replay_task *task,
                              uint64_t budget, rtk_replayed *out) {
    assert(!task->recording);
    rtk_history *history = rtk_alloc(sizeof *history);
    history->checkpoints.budget = budget ? budget : RTK_DEFAULT_CHECKPOINT_MEMORY;
    history->handover.passed_kinds = subject->debugger ? subject->debugger->passed_kinds : 0;
    tracing it = {
        .task = task, .history = history, .subject = *subject, .replayed = out, .stride = 1};
    it.subject.handover = &history->handover;
    it.subject.debugger = NULL;
    it.subject.backend = RTK_BACKEND_FORK;
    if (subject->debugger && it.subject.timeout_ns < LEAST_PATIENCE_NS)
        it.subject.timeout_ns = LEAST_PATIENCE_NS;
    // The checkpoints outlive their parent, and a container may have no other process to bury them.
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    uv_thread_t supervisor;
    if (uv_thread_create(&supervisor, replay, &it) != 0) abort();
    while (!history->handover.process && !it.has_replayed) uv_sleep(1);
    it.original = (rtk_tracee){history->handover.process, &history->handover.landmarks, 0};
    if (it.original.process && rtk_tracee_seize(&it.original))
        trace(&it);
    else if (it.original.process)
        rtk_text_printf(&history->obstacle, "the run can't be traced: %s", strerror(errno));
    history->handover.is_refused = history->obstacle.size > 0;
    uv_thread_join(&supervisor);

    const char *reason = out->run.reason ? out->run.reason : "the run broke off";
    bool needs_threads = strstr(reason, RTK_NEEDS_THREADS) != NULL;
    if (!history->obstacle.size && (history->last_tick <= history->first_tick || needs_threads))
        rtk_text_puts(&history->obstacle, reason);
    return history;
}

void rtk_history_free(rtk_history *history) {
    rtk_checkpoints_free(&history->checkpoints);
    rtk_journal_free(history->journal);
    rtk_code_map_free(history->code);
    free(history->findings.items);
    rtk_text_free(&history->obstacle);
    free(history);
}
