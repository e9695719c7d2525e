// record.c: `retake record`: a game played in real time, with all that its replay needs.
#include <signal.h>
#include <string.h>
#include <uv.h>

#include "common/base/hash.h"
#include "common/strategies.h"
#include "host/binary/light.h"
#include "host/cli/command.h"
#include "host/cli/terminal.h"
#include "host/engine/confirm.h"
#include "host/engine/mute.h"
#include "host/report/play.h"
#include "host/supervise/interrupt.h"
#include "host/target/from.h"
#include "host/target/target.h"

// A player may go on for as long as they like, and gets a new game each time.
static void plan_live(const rtk_options *options, rtk_plan *plan) {
    plan->strategy = RTK_STRATEGY_LIVE;
    if (!(options->given & RTK_OPT(SEED))) plan->seed = (uint32_t)rtk_hash_mix(uv_hrtime());
    if (!(options->given & RTK_OPT(MAX_STEPS))) plan->max_steps = INT64_MAX;
    plan->max_events = INT64_MAX;
}

static void confirm(const rtk_options *options, const rtk_subject *live, rtk_recorder *recorder,
                    rtk_run_result *run) {
    if (!run->findings.count) return;
    // That may take a while, and the play must be safe by then.
    rtk_recorder_save(recorder, run, "retake was killed before it had confirmed a finding");
    rtk_subject subject = *live;
    rtk_from_plan(&options->spec, run, &subject.plan);
    subject.plan.last_step = run->play.last_step;
    rtk_progress_line progress = rtk_progress_begin();
    subject.progress = rtk_progress_of_subject(&progress);
    rtk_confirm_and_illustrate(&subject, run);
    rtk_progress_clear(&progress);
}

// Stores why retake gave up on the play, so that a replay gives up at the same frame. A play that
// was only killed replays as far as it goes, and needs no such entry.
static void note_refusal(rtk_run_result *run) {
    if (run->verdict != RTK_INCONCLUSIVE || run->play.is_cut || !run->reason) return;
    rtk_play_input refusal = {.frame = rtk_play_last_frame(&run->play),
                              .size = strlen(run->reason),
                              .bytes = run->reason};
    rtk_play_add_input(&run->play, RTK_SOURCE_GAVE_UP, refusal);
}

static rtk_exit record_target(const rtk_options *options, rtk_named_target *target,
                              rtk_error *error) {
    rtk_subject *subject = &target->subject;
    plan_live(options, &subject->plan);
    subject->may_be_light = true;
    subject->echo = options->json ? stderr : stdout;
    rtk_once_task once = {0};
    if (rtk_plan_has_rules(&subject->plan))
        once.is_known = (rtk_known_test){rtk_mute_if_known, subject};
    if (!rtk_begin_recording(target->recording, &once.recorder, error)) return RTK_EXIT_ERROR;

    rtk_run_result run;
    // Whatever reads our output may go first, and Ctrl-C reaches a whole pipeline.
    signal(SIGPIPE, SIG_IGN);
    rtk_interrupt_catch();
    rtk_supervise_once(subject, &once, &run);
    rtk_interrupted = 0;
    note_refusal(&run);
    confirm(options, subject, once.recorder, &run);
    bool ok = rtk_end_recording(once.recorder, &run, error);
    rtk_interrupt_release();

    rtk_outcome outcome = rtk_outcome_of(&run, target->recording);
    rtk_text detail = {0};
    rtk_play_describe(&run.play, &detail);
    outcome.detail = detail.bytes;
    if (run.is_light) outcome.note = RTK_NOTE_ON_LIGHT;
    outcome.output_was_shown = true;
    rtk_exit status = rtk_conclude(options->json, NULL, &outcome, ok ? NULL : error);
    rtk_text_free(&detail);
    rtk_run_free(&run);
    return status;
}

static rtk_exit record(const rtk_options *options, rtk_error *error) {
    if (!options->spec.program.count) {
        rtk_fail(error, NULL, RTK_NOWHERE, "`retake record` needs -- PROGRAM");
        rtk_hint(error, "such as: retake record -- ./game; a scenario has an `input` block");
        return RTK_EXIT_ERROR;
    }
    rtk_named_target target;
    bool loaded = rtk_named_target_load(&options->spec, &target, error);
    rtk_exit status = loaded ? record_target(options, &target, error) : RTK_EXIT_ERROR;
    rtk_named_target_free(&target);
    return status;
}

const rtk_command rtk_command_record = {
    .name = "record",
    .operands = "",
    .summary = "play a game, and record it for a replay with no window",
    .description =
        "Runs a game that was built with `retake cc` in real time, with its window and its\n"
        "sound. It records the clock, the input, the random numbers and the schedule, by\n"
        "default under .retake/. Ctrl-C asks the game to quit, and a second one cuts it off.\n"
        "Either leaves a recording that replays, and so does a crash or a kill.\n",
    .examples = "  retake record -- ./game\n"
                "  retake record --db crash.db --ignore leak -- ./game --level 2\n",
    .most_operands = 1,
    .options = RTK_OPT(ENV) | RTK_OPT(SEED) | RTK_OPT(FRAMES) | RTK_OPT(IGNORE) |
               RTK_OPT(SUPPRESSIONS) | RTK_OPT(WRITE_SUPPRESSIONS) | RTK_OPT(DB) |
               RTK_OPT(MAX_STEPS) | RTK_OPT(MAX_MEMORY) | RTK_OPT(CORES) | RTK_OPT(REAL_FILES) |
               RTK_OPTS_TRACING | RTK_TAKES_PROGRAM,
    .run = record,
};
