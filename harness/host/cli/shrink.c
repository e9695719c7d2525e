// shrink.c: `retake shrink`: the shortest play with the same finding, and its steps in words.
#include "host/shrink/shrink.h"

#include <inttypes.h>
#include <string.h>

#include "host/base/paths.h"
#include "host/cli/command.h"
#include "host/cli/terminal.h"
#include "host/store/recording.h"
#include "host/target/from.h"
#include "host/target/recorded.h"

static void show_progress(void *line, uint64_t trials, size_t actions, uint32_t frames) {
    if (actions == SIZE_MAX)
        rtk_progress_show(line, "shrinking: trial %" PRIu64, trials + 1);
    else
        rtk_progress_show(line,
                          "shrinking: trial %" PRIu64 ", %zu inputs in %" PRIu32
                          " frames (Ctrl-C keeps that)",
                          trials + 1, actions, frames);
}

// When the frame began.
static uint64_t time_of(const rtk_play *play, uint32_t frame) {
    uint32_t last = rtk_play_last_frame(play);
    const rtk_frame *before = rtk_play_frame(play, frame > last ? last : frame - (frame > 0));
    return before ? before->time_ns : 0;
}

static void put_step(const rtk_play *play, uint32_t frame, const char *words, rtk_text *out) {
    rtk_text_printf(out, "  frame %-5" PRIu32 " %6.2f s  ", frame,
                    (double)time_of(play, frame) / 1e9);
    rtk_put_printable(out, words);
    rtk_text_puts(out, "\n");
}

static void print_steps(const rtk_shrunk *shrunk) {
    const rtk_run_result *run = &shrunk->run;
    rtk_text text = {0};
    rtk_text_puts(&text,
                  shrunk->actions.count ? "to reproduce:\n" : "to reproduce, with no input:\n");
    for (size_t i = 0; i < shrunk->actions.count; i++)
        put_step(&run->play, shrunk->actions.items[i].frame, shrunk->actions.items[i].words, &text);
    put_step(&run->play, run->findings.items[0].frame, rtk_verdict_name(run->verdict), &text);
    rtk_print(stdout, &text);
}

static void print_json(const rtk_shrunk *shrunk, const rtk_outcome *outcome,
                       const rtk_run_result *stored) {
    rtk_json json = {.out = stdout};
    rtk_json_begin_object(&json, NULL);
    rtk_outcome_json(&json, outcome);
    rtk_json_number(&json, "inputs", shrunk->actions.count);
    rtk_json_number(&json, "inputs_before", shrunk->actions_before);
    rtk_json_number(&json, "frames_before", stored->play.frames.count);
    rtk_json_begin_array(&json, "actions");
    for (size_t i = 0; i < shrunk->actions.count; i++) {
        const rtk_action *action = &shrunk->actions.items[i];
        rtk_json_begin_object(&json, NULL);
        rtk_json_number(&json, "frame", action->frame);
        rtk_json_number(&json, "time_ns", time_of(&shrunk->run.play, action->frame));
        rtk_json_string(&json, "text", action->words);
        rtk_json_end_object(&json);
    }
    rtk_json_end_array(&json);
    rtk_json_end_object(&json);
}

static void print(const rtk_options *options, const rtk_shrink_task *task, rtk_shrunk *shrunk) {
    bool is_found = rtk_verdict_is_finding(shrunk->run.verdict);
    shrunk->run.play.is_play = true;
    rtk_outcome outcome = rtk_outcome_of(&shrunk->run, is_found ? task->recording : NULL);
    outcome.note = shrunk->note;
    outcome.runs = shrunk->trials;
    outcome.output_was_shown = true; // The steps matter more, and a replay shows it.
    if (options->json) return print_json(shrunk, &outcome, task->stored);
    rtk_text detail = {0};
    rtk_text_printf(&detail, "%zu of ", shrunk->actions.count);
    rtk_put_count(&detail, shrunk->actions_before, "input");
    rtk_text_printf(&detail, " and %zu of ", shrunk->run.play.frames.count);
    rtk_put_count(&detail, task->stored->play.frames.count, "frame");
    rtk_text_puts(&detail, ", after ");
    rtk_put_count(&detail, shrunk->trials, "trial");
    if (is_found) outcome.detail = detail.bytes;
    if (is_found) print_steps(shrunk);
    rtk_print_outcome(false, NULL, &outcome);
    rtk_text_free(&detail);
}

static rtk_exit shrink_loaded(const rtk_options *options, const rtk_recorded_subject *loaded,
                              const rtk_run_result *stored, const char *recording,
                              rtk_error *error) {
    rtk_progress_line progress = rtk_progress_begin();
    rtk_shrink_task task = {.stored = stored,
                            .path = options->spec.operands.items[0],
                            .is_other_build = loaded->changed.size > 0,
                            .recording = recording,
                            .jobs = options->jobs,
                            .time_ns = options->time_ns,
                            .runs = options->runs,
                            .progress = {show_progress, &progress}};
    rtk_shrunk shrunk;
    bool ok = rtk_shrink_play(&loaded->subject, &task, &shrunk, error);
    rtk_progress_clear(&progress);
    if (ok) print(options, &task, &shrunk);
    rtk_exit status = ok ? rtk_exit_for(shrunk.run.verdict) : RTK_EXIT_ERROR;
    rtk_shrunk_free(&shrunk);
    return status;
}

static rtk_exit shrink(const rtk_options *options, rtk_error *error) {
    const char *path = options->spec.operands.items[0];
    rtk_text recording = {0};
    if (options->spec.db) {
        rtk_text_puts(&recording, options->spec.db);
    } else {
        rtk_text_add(&recording, path, strlen(path) - (rtk_has_suffix(path, ".db") ? 3 : 0));
        rtk_text_puts(&recording, ".shrunk.db");
    }
    rtk_run_result stored = {0};
    rtk_recorded_subject loaded = {0};
    bool ready = rtk_recording_read(path, (int64_t)options->spec.run, &stored, NULL, error) &&
                 rtk_from_check_play(path, &stored, error) &&
                 rtk_recorder_can_open(recording.bytes, error) &&
                 rtk_recorded_subject_load(&options->spec, &stored, &loaded, error);
    rtk_exit status =
        ready ? shrink_loaded(options, &loaded, &stored, recording.bytes, error) : RTK_EXIT_ERROR;
    rtk_recorded_subject_free(&loaded);
    rtk_run_free(&stored);
    rtk_text_free(&recording);
    return status;
}

const rtk_command rtk_command_shrink = {
    .name = "shrink",
    .operands = "FILE.db",
    .summary = "cut a play down to the few inputs and frames that give its finding",
    .description =
        "Replays a play again and again with less of the player's input and fewer frames, and\n"
        "keeps the least that has the same finding. It prints that as steps to reproduce, and\n"
        "records it, by default in FILE.shrunk.db. --time or Ctrl-C keeps the best so far.\n"
        "If the finding needs a certain schedule, each trial searches --runs of them.\n"
        "`-- PROGRAM` names another build, such as a checked one for a light build's play.\n",
    .examples = "  retake shrink play.db --db small.db\n"
                "  retake shrink tester.db --time 5m -- build/game\n",
    .least_operands = 1,
    .most_operands = 1,
    .options = RTK_OPT(RUN) | RTK_OPT(DB) | RTK_OPT(JOBS) | RTK_OPT(RUNS) | RTK_OPT(TIME) |
               RTK_OPT(TIMEOUT) | RTK_OPT(IGNORE) | RTK_OPT(SUPPRESSIONS) | RTK_TAKES_PROGRAM,
    .run = shrink,
};
