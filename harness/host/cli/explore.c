// explore.c: `retake explore`: searches schedules, then confirms and records those that failed.
#include <inttypes.h>

#include "common/strategies.h"
#include "host/base/words.h"
#include "host/binary/checks.h"
#include "host/cli/command.h"
#include "host/cli/searching.h"
#include "host/cli/terminal.h"
#include "host/engine/explore.h"
#include "host/supervise/interrupt.h"
#include "host/target/recorded.h"
#include "host/target/target.h"

static rtk_budget budget_for(const rtk_options *options, const rtk_config *config) {
    rtk_budget budget = rtk_budget_of(options, config->runs);
    if (options->exhaustive) return budget;
    rtk_budget_set_jobs(&budget, options->jobs);
    budget.shard = options->shard;
    budget.shards = options->shards;
    return budget;
}

static void describe_search(const rtk_options *options, const rtk_outcome *outcome, rtk_text *out) {
    const rtk_plan *plan = &options->spec.plan;
    rtk_text_puts(out, outcome->verdict != RTK_OK ? "after "
                       : plan->seeks_only_desync  ? "no desync in "
                                                  : "no finding in ");
    rtk_put_count(out, outcome->runs,
                  outcome->claim.is_only_schedule || plan->causes ? "run" : "schedule");
    if (outcome->claim.is_only_schedule) rtk_text_puts(out, " of the only schedule,");
    rtk_text_printf(out, " from seed %" PRIu64, outcome->seed);
    if (options->spec.frame) rtk_text_printf(out, " and frame %" PRIu64, options->spec.frame);
    if (options->shards > 1)
        rtk_text_printf(out, ", shard %" PRIu64 "/%" PRIu64, options->shard + 1, options->shards);
    if (outcome->limited_runs)
        rtk_text_printf(out, ", of which %zu didn't come to an end", outcome->limited_runs);
    if (outcome->verdict == RTK_OK || outcome->claim.coverage != RTK_COVERED_SOME)
        rtk_claim_describe(&outcome->claim, out);
}

// For --frame: each run follows the recorded schedule up to that frame. A schedule's step counts
// fit only the recorded build, so another build follows the canonical schedule instead.
static void aim_at_frame(const rtk_options *options, rtk_subject *subject) {
    if (options->spec.frame < 2) return;
    subject->plan.from_frame = (uint32_t)options->spec.frame;
    const rtk_choices *choices = &options->spec.recorded->choices;
    rtk_text changed = {0};
    rtk_describe_changed_build(options->spec.recorded, subject->executable, &changed);
    if (changed.size)
        fprintf(stderr, "%s: note: %s, so only its input is followed\n", options->spec.from,
                changed.bytes);
    else if (rtk_choices_are_portable(choices->items, choices->count))
        fprintf(stderr,
                "%s: note: the schedule is a light build's, so only its input is followed\n",
                options->spec.from);
    else
        subject->plan.prefix = choices;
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
    target->subject.shrink_progress = rtk_progress_of_shrinking(&progress);

    rtk_explore_task task = {
        .budget = budget, .no_shrink = options->no_shrink, .recording = target->recording};
    rtk_exploration explored;
    rtk_interrupt_catch();
    bool ok = rtk_explore(&target->subject, &task, &explored, error);
    rtk_interrupt_release();
    rtk_progress_clear(&progress);

    rtk_outcome outcome = explored.outcome;
    if (outcome.verdict == RTK_OK && !outcome.note)
        outcome.note = rtk_note_on_checks(target->subject.executable);
    rtk_text detail = {0};
    describe_search(options, &outcome, &detail);
    outcome.detail = detail.bytes;
    rtk_exit status = rtk_conclude(options->json, NULL, &outcome, ok ? NULL : error);
    rtk_text_free(&detail);
    rtk_exploration_free(&explored);
    return status;
}

static bool check_from(const rtk_options *options, rtk_error *error) {
    if (!options->spec.recorded)
        return !options->spec.frame ||
               rtk_fail(error, NULL, RTK_NOWHERE, "--frame needs --from FILE.db");
    if (options->spec.frame && options->spec.plan.causes)
        return rtk_fail(error, NULL, RTK_NOWHERE, "--frame can't be used with --vary");
    const rtk_play *play = &options->spec.recorded->play;
    if (options->exhaustive && (play->is_play || options->spec.frame))
        return rtk_fail(error, NULL, RTK_NOWHERE, "--exhaustive can't be used with %s",
                        options->spec.frame ? "--frame" : "a play");
    if (options->spec.plan.frames && options->spec.plan.frames < options->spec.frame)
        return rtk_fail(error, NULL, RTK_NOWHERE,
                        "--frames %" PRIu64 " ends each run before --frame %" PRIu64 " begins",
                        options->spec.plan.frames, options->spec.frame);
    uint64_t last = rtk_play_last_frame(play) + !play->is_cut;
    if (!play->is_play || options->spec.frame <= last) return true;
    rtk_fail(error, options->spec.from, RTK_NOWHERE, "the play has no frame %" PRIu64,
             options->spec.frame);
    return rtk_hint(error, "its last whole frame is %" PRIu32, rtk_play_last_frame(play));
}

static bool check_usage(const rtk_options *options, rtk_error *error) {
    if (!check_from(options, error) || !rtk_check_search_usage(options, error)) return false;
    if (!options->exhaustive || options->shards == 1) return true;
    rtk_fail(error, NULL, RTK_NOWHERE, "--exhaustive can't be used with --shard");
    return rtk_hint(error, "each run follows from those before it; --preemptions makes them fewer");
}

static rtk_exit explore(const rtk_options *options, rtk_error *error) {
    if (!check_usage(options, error)) return RTK_EXIT_ERROR;
    rtk_named_target target;
    // Better to hear of a bad --db now than after an hour's search.
    bool ready = rtk_named_target_load(&options->spec, &target, error) &&
                 (!options->spec.db || rtk_recorder_can_open(options->spec.db, error));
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
                "  retake explore --write-suppressions known.txt -- ./tests\n"
                "  retake explore --from play.db --frame 3000 --frames 3300\n",
    .most_operands = 1,
    .options = RTK_OPTS_TARGET | RTK_OPTS_SEARCHING | RTK_OPTS_FROM | RTK_OPT(FRAME),
    .run = explore,
};
