// replay.c: `retake replay`: a recorded run again, from the recording alone.
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "host/base/words.h"
#include "host/cli/command.h"
#include "host/cli/replay_pictures.h"
#include "host/cli/terminal.h"
#include "host/engine/replay.h"
#include "host/gdb/server.h"
#include "host/gdb/session.h"
#include "host/report/finding.h"
#include "host/report/play.h"
#include "host/supervise/interrupt.h"
#include "host/target/from.h"
#include "host/target/recorded.h"
#include "host/watch/watch.h"

// gdb shows where a finding is, but not what it is.
static void introduce(const rtk_run_result *stored, const rtk_recorded_subject *loaded) {
    rtk_text text = {0};
    for (size_t i = 0; i < stored->findings.count; i++)
        rtk_finding_format_once(stored, &stored->findings.items[i], rtk_wants_colour(stdout),
                                &text);
    if (loaded->changed.size) {
        rtk_text_puts(&text, "note: ");
        rtk_put_printable(&text, loaded->changed.bytes);
        rtk_text_puts(&text, "\n");
    }
    rtk_print(stdout, &text);
    fflush(stdout);
}

// Whoever has seen the finding has no need to run on, so that is told as no early end.
static void accept_leaving_gdb(rtk_outcome *outcome) {
    if (!rtk_verdict_is_finding(outcome->verdict) || !outcome->reason ||
        strcmp(outcome->reason, RTK_REASON_LEFT_GDB) != 0)
        return;
    outcome->reason = NULL;
    outcome->detail = "replayed up to where you left gdb";
}

static void print_run(const rtk_options *options, const rtk_recorded_subject *loaded,
                      const rtk_stored_run *stored, const rtk_replayed *replayed,
                      const char *pictures) {
    const rtk_run_result *run = &replayed->run;
    rtk_outcome outcome =
        rtk_outcome_of(run, options->spec.db ? options->spec.db : options->spec.operands.items[0]);
    outcome.always_show_output = true;
    outcome.pictures = pictures;
    outcome.findings_were_shown = outcome.output_was_shown = options->spec.gdb;
    outcome.changed = loaded->changed.bytes;
    // A program with few probes has few events to compare, so the count of steps is checked too.
    if (!run->reason && !outcome.changed && !run->target.scenario &&
        run->steps != stored->run.steps)
        outcome.note = "the run took other steps than the recorded one, so some input has changed";
    rtk_text detail = {0};
    rtk_put_count(&detail, run->event_count, "event");
    rtk_text_printf(&detail, " as recorded, trace hash %s", run->trace_hash);
    bool same = replayed->departure.size == 0;
    if (same) outcome.detail = detail.bytes;
    accept_leaving_gdb(&outcome);
    rtk_print_outcome(options->json, same && !options->spec.gdb ? stored->trace : NULL, &outcome);
    rtk_text_free(&detail);
}

static void print_play(const rtk_options *options, const rtk_recorded_subject *loaded,
                       const rtk_replayed *replayed, const char *pictures) {
    const rtk_run_result *run = &replayed->run;
    bool is_portable = rtk_choices_are_portable(run->choices.items, run->choices.count);
    // The play's own `replay` command would run the light build, which misses what this one found.
    bool is_other_run = options->spec.inputs_only || (is_portable && loaded->changed.size);
    bool is_recorded = options->spec.db || !is_other_run;
    const char *recording = options->spec.db ? options->spec.db : options->spec.operands.items[0];
    rtk_outcome outcome = rtk_outcome_of(run, is_recorded ? recording : NULL);
    outcome.findings_were_shown = options->spec.gdb && !options->spec.inputs_only;
    outcome.output_was_shown = true;
    outcome.pictures = pictures;
    if (!options->spec.inputs_only || options->json) outcome.changed = loaded->changed.bytes;
    // Such a play is meant for another build, and the note says if the two part.
    if (!options->json && is_portable) outcome.changed = NULL;
    outcome.note = replayed->note.bytes;
    outcome.departed_frame = replayed->frame;
    outcome.changed_files = replayed->files;
    rtk_text detail = {0};
    rtk_play_describe(&run->play, &detail);
    rtk_text_printf(&detail, "%s, trace hash %s",
                    options->spec.inputs_only || replayed->departure.size ? " on the recorded input"
                                                                          : " as recorded",
                    run->trace_hash);
    if (run->verdict != RTK_INCONCLUSIVE) outcome.detail = detail.bytes;
    accept_leaving_gdb(&outcome);
    rtk_print_outcome(options->json, NULL, &outcome);
    rtk_text_free(&detail);
}

// With the whole run replayed first, gdb can go anywhere in it. If that can't be done, gdb starts
// the program itself.
static bool debug(const rtk_options *options, rtk_subject *subject, const rtk_replay_task *task,
                  rtk_replayed *out, rtk_error *error) {
    if (subject->backend == RTK_BACKEND_THREADS) return rtk_replay(subject, task, out, error);
    subject->echo = stdout;
    rtk_history *history = rtk_history_make(subject, task, options->spec.checkpoint_memory, out);
    bool ok = true;
    if (history->obstacle.size && !rtk_interrupted) {
        printf("note: gdb can only go forwards in this run: %s\n", history->obstacle.bytes);
        fflush(stdout);
        rtk_replayed_free(out);
        ok = rtk_replay(subject, task, out, error);
    } else if (!rtk_interrupted) {
        ok = rtk_gdb_session(history, subject, error);
    }
    rtk_history_free(history);
    return ok;
}

// gdb shows what comes on standard error.
static rtk_exit serve_gdb(const rtk_options *options, const rtk_recorded_subject *loaded,
                          const rtk_stored_run *stored) {
    int link = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    dup2(STDERR_FILENO, STDOUT_FILENO);
    if (!options->spec.inputs_only) introduce(&stored->run, loaded);
    rtk_replay_task task = {.stored = stored,
                            .changed = loaded->changed.bytes,
                            .inputs_only = options->spec.inputs_only};
    rtk_replayed replayed;
    rtk_history *history =
        rtk_history_make(&loaded->subject, &task, options->spec.checkpoint_memory, &replayed);
    const char *doubt = history->obstacle.size ? history->obstacle.bytes : replayed.run.reason;
    if (doubt) fprintf(stderr, "inconclusive: %s\n", doubt);
    if (!history->obstacle.size)
        rtk_gdb_serve(history, (uint32_t)options->spec.frame, STDIN_FILENO, link);
    rtk_exit status = rtk_exit_for(doubt ? RTK_INCONCLUSIVE : replayed.run.verdict);
    rtk_history_free(history);
    rtk_replayed_free(&replayed);
    return status;
}

static rtk_exit replay_loaded(const rtk_options *options, const rtk_recorded_subject *loaded,
                              const rtk_stored_run *stored, rtk_error *error) {
    if (options->spec.gdb_server) return serve_gdb(options, loaded, stored);
    if (options->spec.gdb && !options->spec.inputs_only) introduce(&stored->run, loaded);
    bool is_play = stored->run.play.is_play;
    rtk_progress_line progress = rtk_progress_begin();
    rtk_subject subject = loaded->subject;
    if (is_play && !options->json) subject.echo = stdout;
    if (!is_play && !options->spec.gdb) subject.progress = rtk_progress_of_subject(&progress);

    rtk_replay_task task = {stored, loaded->changed.bytes, options->spec.inputs_only,
                            options->spec.db, .last_frame = rtk_last_frame_asked(options)};
    rtk_replayed replayed;
    rtk_text pictures = {0};
    bool ok =
        options->spec.gdb ? debug(options, &subject, &task, &replayed, error)
        : options->watch
            ? rtk_watch_replay(&subject, &task, (uint32_t)options->spec.frame, &replayed, error)
            : rtk_replay_to_files(options, &subject, &task, &replayed, &pictures, error);
    rtk_progress_clear(&progress);
    if (ok && is_play) print_play(options, loaded, &replayed, pictures.bytes);
    if (ok && !is_play) print_run(options, loaded, stored, &replayed, pictures.bytes);
    rtk_exit status = ok ? rtk_exit_for(replayed.run.verdict) : RTK_EXIT_ERROR;
    rtk_text_free(&pictures);
    rtk_replayed_free(&replayed);
    return status;
}

static bool check_usage(const rtk_options *options, rtk_error *error) {
    if (!rtk_check_picture_usage(options, error)) return false;
    if (options->spec.gdb && options->spec.gdb_server)
        return rtk_fail(error, NULL, RTK_NOWHERE, "--gdb can't be used with --gdb-server");
    if (!(options->spec.gdb || options->spec.gdb_server) || (!options->json && !options->spec.db))
        return true;
    return rtk_fail(error, NULL, RTK_NOWHERE, "--gdb can't be used with %s",
                    options->json ? "--json" : "--db");
}

static rtk_exit replay(const rtk_options *options, rtk_error *error) {
    if (!check_usage(options, error)) return RTK_EXIT_ERROR;
    const char *path = options->spec.operands.items[0];
    rtk_spec spec = options->spec;
    spec.plan.frames = 0; // The replay's task has that.
    rtk_stored_run stored;
    rtk_recorded_subject loaded = {0};
    bool ready = rtk_stored_run_read(path, (int64_t)options->spec.run, &stored, error) &&
                 (!options->spec.inputs_only || rtk_from_check_play(path, &stored.run, error)) &&
                 rtk_check_picture_frames(options, &stored.run, error) &&
                 rtk_recorded_subject_load(&spec, &stored.run, &loaded, error);
    rtk_exit status = ready ? replay_loaded(options, &loaded, &stored, error) : RTK_EXIT_ERROR;
    rtk_recorded_subject_free(&loaded);
    rtk_stored_run_free(&stored);
    return status;
}

const rtk_command rtk_command_replay = {
    .name = "replay",
    .operands = "FILE.db",
    .summary = "run a recorded schedule again",
    .description =
        "Runs a recorded run again, from its stored target, settings and choices, and\n"
        "compares each event with the recording. A replay that departs says where, and\n"
        "is inconclusive. Nothing is written, unless --db names a file to add it to.\n"
        "`-- PROGRAM` or --player takes the place of the recorded binary.\n"
        "A play from `retake record` needs no display, and doesn't wait for the clock.\n"
        "--watch, --pictures and --video show it, from --frame N to --frames M.\n"
        "In the window, Space pauses, Left and Right step, Up and Down change the speed,\n"
        "and Page Up, Page Down, Home, End or a click on the bar seek.\n",
    .examples = "  retake replay .retake/loader.racy.db\n"
                "  retake replay ci-failure.db --run 2 --json\n"
                "  retake replay .retake/tests.db --gdb\n"
                "  retake replay ci-failure.db -- build/tests\n"
                "  retake replay play.db --inputs-only -- build/game\n"
                "  retake replay play.db --watch\n"
                "  retake replay play.db --pictures shots --frame 100 --frames 120\n"
                "  retake replay play.db --video play.mp4\n",
    .least_operands = 1,
    .most_operands = 1,
    .options = RTK_OPT(RUN) | RTK_OPT(DB) | RTK_OPT(TIMEOUT) | RTK_OPT(PLAYER) | RTK_OPT(GDB) |
               RTK_OPT(GDB_SERVER) | RTK_OPT(CHECKPOINT_MEMORY) | RTK_OPT(WATCH) |
               RTK_OPT(PICTURES) | RTK_OPT(VIDEO) | RTK_OPT(FRAME) | RTK_OPT(FRAMES) |
               RTK_OPT(BACKEND) | RTK_OPT(INPUTS_ONLY) | RTK_OPT(REAL_FILES) | RTK_OPT(IGNORE) |
               RTK_OPT(SUPPRESSIONS) | RTK_TAKES_PROGRAM,
    .run = replay,
};
