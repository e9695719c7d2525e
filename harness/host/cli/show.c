// show.c: `retake show`: prints a recorded run. All of it is checked before any is printed.
#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/base/suggest.h"
#include "host/base/paths.h"
#include "host/base/words.h"
#include "host/cli/command.h"
#include "host/cli/terminal.h"
#include "host/report/collect.h"
#include "host/report/play.h"
#include "host/report/schedule.h"
#include "host/timeline/timeline.h"

enum { TURNS_IN_TEXT = 30 };

typedef struct showing {
    const char *path, *object, *format;
    rtk_recording *recording;
    rtk_run_result run;
    rtk_turns turns;
    // At most one of these holds the events. In JSON they go straight from the file to the output.
    rtk_trace *trace;
    rtk_timeline *timeline;
    rtk_event_sink next;
    bool matched;
    rtk_suggestion suggestion;
    char nearest[RTK_MAX_NAME];
} showing;

static bool is(const showing *it, const char *format) {
    return strcmp(it->format, format) == 0;
}

static bool filter(void *context, const rtk_event *event) {
    showing *it = context;
    if (it->timeline) rtk_timeline_add(it->timeline, event);
    if (!it->object || strcmp(event->object, it->object) == 0) {
        it->matched = true;
        return !it->next.take || it->next.take(it->next.context, event);
    }
    if (it->matched || !event->object[0]) return true;
    rtk_suggest(&it->suggestion, event->object);
    if (it->suggestion.best == event->object) // The event's own string won't last.
        it->suggestion.best = strncpy(it->nearest, event->object, sizeof it->nearest - 1);
    return true;
}

static bool read_events(showing *it, rtk_event_sink sink, rtk_error *error) {
    it->next = sink;
    return rtk_recording_events(it->recording, &it->run, (rtk_event_sink){filter, it}, error);
}

static void note_kind(void *timeline, const rtk_recorded_object *object) {
    rtk_timeline_set_kind(timeline, object->created_seq, object->kind);
}

static bool read_kinds(showing *it, rtk_error *error) {
    return !is(it, "html") ||
           rtk_recording_objects(it->recording, &it->run, note_kind, it->timeline, error);
}

static bool keep_only_object(showing *it, rtk_error *error) {
    size_t kept = 0;
    for (size_t i = 0; i < it->run.findings.count; i++) {
        const rtk_finding *finding = &it->run.findings.items[i];
        if (finding->object && strcmp(finding->object, it->object) == 0)
            it->run.findings.items[kept++] = *finding;
    }
    it->run.findings.count = kept;
    if (it->matched || kept) return true;
    rtk_fail(error, it->path, RTK_NOWHERE, "run %" PRId64 " has no object named '%s'", it->run.id,
             it->object);
    if (it->suggestion.best) return rtk_hint(error, "did you mean '%s'?", it->suggestion.best);
    return rtk_hint(error, "leave out --object to see every event");
}

static bool put_event(void *json, const rtk_event *event) {
    rtk_json_begin_object(json, NULL);
    rtk_json_number(json, "seq", event->seq);
    rtk_json_number(json, "frame", event->frame);
    rtk_json_number(json, "time_ns", event->time_ns);
    rtk_json_number(json, "depth", event->depth);
    rtk_json_string(json, "thread", event->thread);
    rtk_json_string(json, "event", event->event);
    rtk_json_optional_string(json, "object", event->object);
    rtk_json_optional_string(json, "detail", event->detail);
    rtk_json_end_object(json);
    return true;
}

static bool write_json(showing *it, const rtk_outcome *outcome, FILE *out, rtk_error *error) {
    rtk_json json = {.out = out};
    rtk_json_begin_object(&json, NULL);
    rtk_json_string(&json, "target", it->run.target.path);
    rtk_json_string(&json, "variant", it->run.target.selection.variant);
    rtk_json_string(&json, "strategy", it->run.plan.strategy);
    rtk_outcome_json(&json, outcome);
    rtk_json_begin_array(&json, "events");
    bool ok = read_events(it, (rtk_event_sink){put_event, &json}, error);
    rtk_json_end_array(&json);
    rtk_schedule_json(&json, "turns", &it->run, &it->turns);
    rtk_json_end_object(&json);
    return ok;
}

static void write_heading(const rtk_run_result *run, FILE *out) {
    const rtk_selection *selection = &run->target.selection;
    rtk_text raw = {0}, text = {0};
    rtk_text_printf(&raw, "run %" PRId64 ": %s", run->id, run->target.path);
    for (size_t i = 0; i < run->target.arguments.count; i++)
        rtk_text_printf(&raw, " %s", run->target.arguments.items[i]);
    if (run->target.scenario && run->target.binary)
        rtk_text_printf(&raw, " --player %s", run->target.binary);
    if (selection->variant) rtk_text_printf(&raw, " --variant %s", selection->variant);
    if (selection->engine) rtk_text_printf(&raw, " --engine %s", selection->engine);
    for (size_t i = 0; i < selection->set_count; i++)
        rtk_text_printf(&raw, " --set %s", selection->sets[i]);
    rtk_text_printf(&raw, " (%s, seed %" PRIu64 ", ", run->plan.strategy, run->plan.seed);
    if (run->play.is_play) rtk_play_describe(&run->play, &raw);
    if (run->play.is_play) rtk_text_puts(&raw, ", ");
    if (run->play.was_live)
        rtk_put_count(&raw, run->play.inputs.count, "input");
    else
        rtk_put_count(&raw, run->event_count, "event");
    rtk_text_printf(&raw, ", trace hash %s)", run->trace_hash);
    rtk_put_printable(&text, raw.bytes);
    rtk_text_puts(&text, "\n\n");
    rtk_text_free(&raw);
    rtk_print(out, &text);
}

static bool check_has_picture(const showing *it, rtk_error *error) {
    if (!is(it, "png") || rtk_play_finding_picture(&it->run.play)) return true;
    rtk_fail(error, it->path, RTK_NOWHERE, "run %" PRId64 " holds no picture of a finding",
             it->run.id);
    return rtk_hint(error, "`retake replay` with --pictures DIR draws any frame of a play");
}

static void write_schedule(const showing *it, size_t most, FILE *out) {
    rtk_text text = {0};
    rtk_schedule_format(&it->run, &it->turns, most, &text);
    if (most && text.size) rtk_text_puts(&text, "\n");
    if (!most && !text.size) rtk_text_puts(&text, "the recording holds no switch or wait\n");
    rtk_print(out, &text);
}

static bool write_run(showing *it, FILE *out, rtk_error *error) {
    rtk_outcome outcome = rtk_outcome_of(&it->run, it->path);
    outcome.always_show_output = true;
    if (it->run.play.was_live)
        outcome.note = "a live play keeps no events; `retake replay` with --db fills them in";
    if (is(it, "json")) return write_json(it, &outcome, out, error);
    rtk_recording_close(it->recording); // Writers shouldn't wait on a pager.
    it->recording = NULL;
    if (it->timeline) rtk_timeline_finish(it->timeline);
    if (is(it, "html")) {
        rtk_timeline_html(it->timeline, it->path, out);
    } else if (is(it, "png")) {
        const rtk_kept_picture *picture = rtk_play_finding_picture(&it->run.play);
        fwrite(picture->png, 1, picture->size, out);
    } else if (is(it, "perfetto")) {
        rtk_timeline_perfetto(it->timeline, out);
    } else if (is(it, "schedule")) {
        write_schedule(it, 0, out);
    } else {
        write_heading(&it->run, out);
        if (!it->object) write_schedule(it, TURNS_IN_TEXT, out);
        rtk_print_text(out, it->trace, &outcome);
    }
    return true;
}

// A regular file appears whole or not at all. A link, a device or a pipe is written through.
static bool write_file(showing *it, const char *path, rtk_error *error) {
    struct stat status;
    bool direct = lstat(path, &status) == 0 && !S_ISREG(status.st_mode);
    rtk_text draft = {0};
    if (!direct) rtk_text_printf(&draft, "%s.%d.tmp", path, (int)getpid());
    FILE *out = direct ? fopen(path, "we") : fopen(draft.bytes, "wxe");
    bool read = true, written = out != NULL;
    if (out) {
        read = write_run(it, out, error);
        written = !ferror(out);
        written &= fclose(out) == 0;
    }
    if (read && written && !direct) written = rename(draft.bytes, path) == 0;
    if (read && !written) {
        rtk_fail(error, path, RTK_NOWHERE, "can't write: %s", strerror(errno));
        rtk_hint(error, "check the folder's permissions and free space, or give -o another file");
    }
    if (out && !direct && !(read && written)) unlink(draft.bytes);
    rtk_text_free(&draft);
    return read && written;
}

static bool check_usage(const rtk_options *options, rtk_error *error) {
    if (options->json && options->format && strcmp(options->format, "json") != 0)
        return rtk_fail(error, NULL, RTK_NOWHERE, "--json contradicts --format %s",
                        options->format);
    if (options->format && strcmp(options->format, "html") == 0 && !options->output &&
        isatty(STDOUT_FILENO)) {
        rtk_fail(error, NULL, RTK_NOWHERE, "a timeline is a page for a browser, not a terminal");
        return rtk_hint(error, "add -o timeline.html, and open that file");
    }
    if (options->format && strcmp(options->format, "png") == 0 && !options->output &&
        isatty(STDOUT_FILENO)) {
        rtk_fail(error, NULL, RTK_NOWHERE, "a picture is for a file, not a terminal");
        return rtk_hint(error, "add -o picture.png");
    }
    if (!options->output || !rtk_same_file(options->output, options->spec.operands.items[0]))
        return true;
    rtk_fail(error, options->output, RTK_NOWHERE, "this would overwrite the recording itself");
    return rtk_hint(error, "give -o another file");
}

static rtk_exit show(const rtk_options *options, rtk_error *error) {
    if (!check_usage(options, error)) return RTK_EXIT_ERROR;
    const char *usual = options->json ? "json" : "text";
    showing it = {
        .path = options->spec.operands.items[0],
        .object = options->object,
        .format = options->format ? options->format : usual,
        .suggestion = {.word = options->object},
    };
    if (is(&it, "text"))
        it.trace = rtk_trace_create();
    else if (is(&it, "html") || is(&it, "perfetto"))
        it.timeline = rtk_timeline_create(&it.run, &it.turns, it.object);
    bool ok =
        rtk_recording_read(it.path, (int64_t)options->spec.run, &it.run, &it.recording, error) &&
        check_has_picture(&it, error) &&
        rtk_recording_turns(it.recording, &it.run, &it.turns, error) &&
        (!(is(&it, "perfetto") || is(&it, "schedule") || it.object) ||
         rtk_check_has_events(it.path, &it.run, error)) &&
        read_events(&it, rtk_collect_into(it.trace), error) && read_kinds(&it, error) &&
        (!it.object || keep_only_object(&it, error)) &&
        (options->output ? write_file(&it, options->output, error) : write_run(&it, stdout, error));
    rtk_recording_close(it.recording);
    rtk_trace_free(it.trace);
    rtk_timeline_free(it.timeline);
    rtk_turns_free(&it.turns);
    rtk_run_free(&it.run);
    return ok ? RTK_EXIT_OK : RTK_EXIT_ERROR;
}

const rtk_command rtk_command_show = {
    .name = "show",
    .operands = "FILE.db",
    .summary = "print a recorded run",
    .description =
        "Prints a run's schedule, events, findings and verdict, without running anything.\n"
        "--format html draws them as a timeline, in one file that needs no network.\n"
        "--format schedule lists every switch and wait, with its line.\n"
        "--format png gives the picture of a play's finding.\n"
        "For other questions, open the recording in any SQLite client.\n",
    .examples = "  retake show .retake/loader.racy.db\n"
                "  retake show .retake/loader.racy.db --object 'Sprite#3'\n"
                "  retake show .retake/loader.racy.db --run 2 --format json -o run.json\n"
                "  retake show .retake/loader.racy.db --format html -o timeline.html\n",
    .least_operands = 1,
    .most_operands = 1,
    .options = RTK_OPT(RUN) | RTK_OPT(OBJECT) | RTK_OPT(FORMAT) | RTK_OPT(OUTPUT),
    .run = show,
};
