// explore.c: `retake explore`: searches schedules, then confirms and records those that failed.
#include <inttypes.h>
#include <uv.h>

#include "host/base/words.h"
#include "host/cli/command.h"
#include "host/cli/recorded.h"
#include "host/cli/target.h"
#include "host/cli/terminal.h"
#include "host/engine/confirm.h"
#include "host/engine/mute.h"
#include "host/engine/search.h"
#include "host/engine/shrink.h"
#include "host/supervise/interrupt.h"

static rtk_budget budget_for(const rtk_options *options, const rtk_config *config) {
    rtk_budget budget = {
        .runs = options->runs,
        .time_ns = options->time_ns,
        .keep_going = options->keep_going,
    };
    if (options->exhaustive) {
        if (options->given & RTK_OPT(PREEMPTIONS))
            budget.preemption_limit = (uint32_t)options->preemptions + 1;
        return budget;
    }
    budget.jobs = options->jobs ? options->jobs : uv_available_parallelism();
    budget.start_solo = !options->jobs;
    budget.shard = options->shard;
    budget.shards = options->shards;
    if (!budget.runs && !budget.time_ns) budget.runs = config->runs;
    return budget;
}

// A run that only met a limit says less than any finding, and takes long to record.
static void drop_limited_if_found(rtk_runs *reported) {
    size_t found = 0, kept = 0;
    for (size_t i = 0; i < reported->count; i++) found += reported->items[i].findings.count;
    if (!found) return;
    for (size_t i = 0; i < reported->count; i++) {
        rtk_run *run = &reported->items[i];
        if (run->met_limit && !run->findings.count)
            rtk_run_free(run);
        else
            reported->items[kept++] = *run;
    }
    reported->count = kept;
}

static bool record_reported(const rtk_named_target *target, const rtk_search *search,
                            rtk_runs *recorded, rtk_error *error) {
    bool ok = true;
    for (size_t i = 0; i < search->reported.count && !rtk_interrupted; i++) {
        rtk_run run;
        ok &= rtk_confirm(&target->subject, &search->reported.items[i],
                          ok ? target->recording : NULL, &run, error);
        RTK_PUSH(recorded, run);
    }
    return ok;
}

// The first confirmed finding gives the verdict, unless another didn't come back. A search that
// then breaks off, or a later run that meets a limit, takes nothing away from it.
static rtk_outcome judge(const rtk_search *search, const rtk_runs *recorded) {
    rtk_outcome outcome = {
        .reason = search->reason.bytes,
        .runs = search->runs,
        .steps = search->steps,
        .recorded = recorded->items,
        .recorded_count = recorded->count,
        .output = search->reason.size ? &search->output : NULL,
    };
    if (!outcome.reason && recorded->count < search->reported.count)
        outcome.reason = "interrupted before every finding was confirmed";
    bool doubt = false;
    for (size_t i = 0; i < recorded->count; i++) {
        const rtk_run *run = &recorded->items[i];
        if (rtk_verdict_is_finding(run->verdict) && !outcome.first_failing_run) {
            outcome.verdict = run->verdict;
            outcome.first_failing_run = run->schedule;
        }
        bool lost = !rtk_interrupted && rtk_first_lost(&search->reported.items[i], run);
        if (run->reason && (!outcome.reason || (lost && !doubt))) outcome.reason = run->reason;
        doubt |= lost;
    }
    if (doubt || (outcome.reason && !outcome.first_failing_run)) outcome.verdict = RTK_INCONCLUSIVE;
    return outcome;
}

static void describe_search(const rtk_options *options, const rtk_outcome *outcome, rtk_text *out) {
    rtk_text_puts(out, outcome->verdict == RTK_OK ? "no finding in " : "after ");
    rtk_put_count(out, outcome->runs, "schedule");
    rtk_text_printf(out, " from seed %" PRIu64, outcome->seed);
    if (options->frame) rtk_text_printf(out, " and frame %" PRIu64, options->frame);
    if (options->shards > 1)
        rtk_text_printf(out, ", shard %" PRIu64 "/%" PRIu64, options->shard + 1, options->shards);
    if (outcome->limited_runs)
        rtk_text_printf(out, ", of which %zu didn't come to an end", outcome->limited_runs);
    if (outcome->verdict == RTK_OK || outcome->claim.coverage != RTK_COVERED_SOME)
        rtk_claim_describe(&outcome->claim, out);
}

// A schedule counts one build's steps, so another build goes there by the canonical one.
static void aim_at_frame(const rtk_options *options, rtk_subject *subject) {
    if (options->frame < 2) return;
    subject->plan.from_frame = (uint32_t)options->frame;
    rtk_text changed = {0};
    rtk_describe_changed_build(options->recorded, subject->executable, &changed);
    if (changed.size)
        fprintf(stderr, "%s: note: %s, so only its input is followed\n", options->from,
                changed.bytes);
    else
        subject->plan.prefix = &options->recorded->choices;
    rtk_text_free(&changed);
}

static rtk_exit explore_target(const rtk_options *options, rtk_named_target *target,
                               rtk_error *error) {
    rtk_budget budget = budget_for(options, &target->config);
    if (options->exhaustive) target->subject.plan.strategy = RTK_STRATEGY_EXHAUSTIVE;
    aim_at_frame(options, &target->subject);
    rtk_progress_line progress = rtk_progress_begin();
    progress.budget = budget.runs;
    target->subject.progress = rtk_progress_of_subject(&progress);

    rtk_search search;
    rtk_runs recorded = {0};
    rtk_interrupt_catch();
    uint64_t start_ns = uv_hrtime();
    rtk_search_muting(&target->subject, &budget, &search);
    size_t limited_runs = rtk_count_limited(&search.reported);
    drop_limited_if_found(&search.reported);
    // Ctrl-C ends the search, but keeps what it has found. A second one ends that too.
    if (atomic_exchange(&rtk_interrupted, 0)) {
        rtk_mute_reported(&target->subject, &search);
    } else if (!options->no_shrink) {
        target->subject.shrink_progress = rtk_progress_of_shrinking(&progress);
        if (budget.time_ns)
            target->subject.shrink_until_ns =
                uv_hrtime() + rtk_budget_left(&budget, start_ns).time_ns;
        rtk_shrink_all(&target->subject, options->keep_going, &search.reported);
        rtk_interrupted = 0;
    }
    bool ok = record_reported(target, &search, &recorded, error);
    rtk_interrupt_release();
    rtk_progress_clear(&progress);

    rtk_outcome outcome = judge(&search, &recorded);
    outcome.suppressed = target->subject.plan.muted.count;
    outcome.limited_runs = limited_runs;
    outcome.seed = options->seed;
    outcome.claim = (rtk_claim){options->exhaustive, search.coverage, budget.preemption_limit};
    if (outcome.reason || limited_runs) outcome.claim.coverage = RTK_COVERED_SOME;
    if (search.backend) outcome.backend = rtk_backend_names[search.backend];
    outcome.recording = target->recording;
    rtk_text detail = {0};
    describe_search(options, &outcome, &detail);
    outcome.detail = detail.bytes;
    rtk_exit status = rtk_conclude(options->json, NULL, &outcome, ok ? NULL : error);
    rtk_text_free(&detail);
    rtk_runs_free(&recorded);
    rtk_search_free(&search);
    return status;
}

static bool check_from(const rtk_options *options, rtk_error *error) {
    if (!options->recorded)
        return !options->frame ||
               rtk_fail(error, NULL, RTK_NOWHERE, "--frame needs --from FILE.db");
    const rtk_play *play = &options->recorded->play;
    if (options->exhaustive && (play->is_play || options->frame))
        return rtk_fail(error, NULL, RTK_NOWHERE, "--exhaustive can't be used with %s",
                        options->frame ? "--frame" : "a play");
    if (options->frames && options->frames < options->frame)
        return rtk_fail(error, NULL, RTK_NOWHERE,
                        "--frames %" PRIu64 " ends each run before --frame %" PRIu64 " begins",
                        options->frames, options->frame);
    uint64_t last = rtk_play_last_frame(play) + !play->is_cut;
    if (!play->is_play || options->frame <= last) return true;
    rtk_fail(error, options->from, RTK_NOWHERE, "the play has no frame %" PRIu64, options->frame);
    return rtk_hint(error, "its last whole frame is %" PRIu32, rtk_play_last_frame(play));
}

static bool check_usage(const rtk_options *options, rtk_error *error) {
    if (!check_from(options, error)) return false;
    if (!options->exhaustive)
        return !(options->given & RTK_OPT(PREEMPTIONS)) ||
               rtk_fail(error, NULL, RTK_NOWHERE, "--preemptions needs --exhaustive");
    if (options->given & RTK_OPT(STRATEGY))
        return rtk_fail(error, NULL, RTK_NOWHERE, "--exhaustive can't be used with --strategy");
    if (options->shards == 1) return true;
    rtk_fail(error, NULL, RTK_NOWHERE, "--exhaustive can't be used with --shard");
    return rtk_hint(error, "each run follows from those before it; --preemptions makes them fewer");
}

static rtk_exit explore(const rtk_options *options, rtk_error *error) {
    if (!check_usage(options, error)) return RTK_EXIT_ERROR;
    rtk_named_target target;
    // Better to hear of a bad --db now than after an hour's search.
    bool ready = rtk_named_target_load(options, &target, error) &&
                 (!options->db || rtk_recorder_can_open(options->db, error));
    rtk_exit status = ready ? explore_target(options, &target, error) : RTK_EXIT_ERROR;
    rtk_named_target_free(&target);
    return status;
}

const rtk_command rtk_command_explore = {
    .name = "explore",
    .operands = "FILE.scn",
    .summary = "search a scenario's or a program's schedules for a finding",
    .description =
        "Tries one schedule after another, from seed 1, until one has a finding. That\n"
        "schedule is shrunk, confirmed in a fresh process, and recorded under .retake/.\n"
        "To reach --runs or --time with no finding is `ok`. With --from, each run gets a\n"
        "recording's input, and follows its schedule until --frame N begins.\n",
    .examples = "  retake explore loader.scn --variant racy\n"
                "  retake explore loader.scn --engine cna-racy --ignore data-race\n"
                "  retake explore loader.scn --time 30s --keep-going\n"
                "  retake explore --exhaustive --preemptions 2 -- ./queue-test\n"
                "  retake explore loader.scn --runs 1000000 --shard 2/4 --db shard2.db\n"
                "  retake explore --runs 2000 -- ./tests --gtest_filter=Loader.*\n"
                "  retake explore --from play.db --frame 3000 --frames 3300\n",
    .most_operands = 1,
    .options = RTK_OPTS_TARGET | RTK_OPTS_RUNNING | RTK_OPT(RUNS) | RTK_OPT(TIME) |
               RTK_OPT(STRATEGY) | RTK_OPT(KEEP_GOING) | RTK_OPT(EXHAUSTIVE) |
               RTK_OPT(PREEMPTIONS) | RTK_OPT(JOBS) | RTK_OPT(SHARD) | RTK_OPT(NO_SHRINK) |
               RTK_OPTS_FROM | RTK_OPT(FRAME),
    .run = explore,
};
