// run.c: `retake run`: one run, printed and recorded.
#include "common/strategies.h"
#include "host/binary/checks.h"
#include "host/cli/command.h"
#include "host/cli/terminal.h"
#include "host/engine/confirm.h"
#include "host/engine/mute.h"
#include "host/supervise/interrupt.h"
#include "host/target/from.h"
#include "host/target/target.h"

static rtk_exit run_target(const rtk_options *options, rtk_named_target *target, rtk_error *error) {
    rtk_subject *subject = &target->subject;
    if (options->given & RTK_OPT(SEED))
        subject->plan.strategy = RTK_STRATEGY_RANDOM;
    else
        rtk_subject_make_canonical(subject);
    rtk_progress_line progress = rtk_progress_begin();
    subject->progress = rtk_progress_of_subject(&progress);

    rtk_trace *trace = NULL;
    rtk_run_result run;
    rtk_interrupt_catch();
    rtk_mute_run(subject, NULL);
    bool ok = rtk_run_and_confirm(subject, true, target->recording, options->json ? NULL : &trace,
                                  &run, error);
    rtk_interrupt_release();
    rtk_progress_clear(&progress);

    rtk_outcome outcome = rtk_outcome_of(&run, target->recording);
    if (outcome.verdict == RTK_OK) outcome.note = rtk_note_on_checks(subject->executable);
    outcome.always_show_output = !subject->target.scenario;
    rtk_exit status = rtk_conclude(options->json, trace, &outcome, ok ? NULL : error);
    rtk_trace_free(trace);
    rtk_run_free(&run);
    return status;
}

static rtk_exit run(const rtk_options *options, rtk_error *error) {
    if (!rtk_from_check_play(options->spec.from, options->spec.recorded, error))
        return RTK_EXIT_ERROR;
    rtk_named_target target;
    bool loaded = rtk_named_target_load(&options->spec, &target, error);
    rtk_exit status = loaded ? run_target(options, &target, error) : RTK_EXIT_ERROR;
    rtk_named_target_free(&target);
    return status;
}

const rtk_command rtk_command_run = {
    .name = "run",
    .operands = "FILE.scn",
    .summary = "run a scenario or a program once, print its trace, and record it",
    .description = "Runs the target once, and prints its trace, its findings and the verdict.\n"
                   "The schedule is the canonical one, or the scenario's `schedule`; with --seed\n"
                   "it is random. The run is added to a recording, by default under .retake/.\n",
    .examples = "  retake run loader.scn --variant fixed\n"
                "  retake run loader.scn --engine cna-racy --seed 7\n"
                "  retake run particles.scn --set COUNT=200000 --frames 3 --json\n"
                "  retake run --seed 7 -- ./game --level 2\n",
    .most_operands = 1,
    .options = RTK_OPTS_TARGET | RTK_OPTS_FROM | RTK_OPTS_RUNNING | RTK_OPT(WRITE_SUPPRESSIONS),
    .run = run,
};
