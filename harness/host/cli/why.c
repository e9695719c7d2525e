// why.c: `retake why`: an object's life and its holders. A recording has no references, so the run
// is replayed to learn them, and what the replay says counts only if it was the recorded run.
#include <inttypes.h>
#include <string.h>

#include "host/base/words.h"
#include "host/cli/command.h"
#include "host/cli/terminal.h"
#include "host/cli/why_value.h"
#include "host/names/names.h"
#include "host/report/finding.h"
#include "host/report/life.h"
#include "host/supervise/interrupt.h"
#include "host/target/recorded.h"

typedef struct inquiry {
    const char *path, *object;
    rtk_run_result stored, replay;
    rtk_life life;
    rtk_recorded_subject loaded;
    rtk_text doubt; // Why there is no replay to go by, or empty.
} inquiry;

static bool load(const rtk_options *options, inquiry *it, rtk_error *error) {
    rtk_recording *recording;
    bool ok =
        rtk_recording_read(it->path, (int64_t)options->spec.run, &it->stored, &recording, error) &&
        rtk_life_read(recording, &it->stored, it->object, &it->life, error);
    rtk_recording_close(recording);
    return ok;
}

static void replay(inquiry *it) {
    rtk_progress_line progress = rtk_progress_begin();
    rtk_subject subject = it->loaded.subject;
    subject.progress = rtk_progress_of_subject(&progress);
    rtk_once_task once = {.follow = &it->stored.choices, .hashes = true, .why = it->object};
    rtk_interrupt_catch();
    rtk_supervise_once(&subject, &once, &it->replay);
    rtk_interrupt_release();
    rtk_progress_clear(&progress);

    const rtk_run_result *run = &it->replay;
    bool same =
        run->verdict == it->stored.verdict && strcmp(run->trace_hash, it->stored.trace_hash) == 0;
    if (run->verdict == RTK_INCONCLUSIVE && !(same && run->why.count))
        rtk_text_puts(&it->doubt, run->reason);
    else if (!same)
        rtk_text_puts(&it->doubt, "it departs from the recording, and `retake replay` says where");
    else
        rtk_resolve_and_name(&it->replay);
}

// A build that the user names must be usable, and may be a new one. The recorded one may be gone.
static bool try_replay(const rtk_options *options, inquiry *it, rtk_error *error) {
    bool named = options->spec.player || options->spec.program.count;
    if (!rtk_recorded_subject_load(&options->spec, &it->stored, &it->loaded, error)) {
        if (named) return false;
        rtk_text_puts(&it->doubt, error->cause);
    } else if (it->loaded.changed.size && !named) {
        rtk_text_puts(&it->doubt, it->loaded.changed.bytes);
    } else if (strlen(it->object) < RTK_MAX_NAME) { // A longer name would be cut short.
        replay(it);
    }
    return true;
}

static bool was_told(const inquiry *it) {
    return !it->doubt.size && it->replay.why.count;
}

static bool is_about(const rtk_finding *finding, const char *object) {
    return finding->object && strcmp(finding->object, object) == 0;
}

static void print_text(const inquiry *it, const rtk_run_result *run,
                       const rtk_findings *paragraphs) {
    rtk_text text = {0};
    for (size_t i = 0; i < paragraphs->count; i++) {
        rtk_put_printable(&text, paragraphs->items[i].message);
        rtk_text_puts(&text, "\n");
        rtk_sites_format(run, &paragraphs->items[i], &text);
    }
    // With no replay, these have the only lines and holders that there are.
    for (size_t i = 0; i < run->findings.count && !was_told(it); i++)
        if (is_about(&run->findings.items[i], it->object))
            rtk_finding_format(run, &run->findings.items[i], rtk_wants_colour(stdout), &text);
    if (it->doubt.size) {
        rtk_text_puts(&text, "note: this is only what the recording holds, since the run can't be "
                             "replayed: ");
        rtk_put_printable(&text, it->doubt.bytes);
        rtk_text_puts(&text, "\n");
    }
    rtk_print(stdout, &text);
}

static void print_json(const inquiry *it, const rtk_run_result *run,
                       const rtk_findings *paragraphs) {
    rtk_json json = {.out = stdout};
    rtk_json_begin_object(&json, NULL);
    rtk_json_string(&json, "object", it->object);
    rtk_json_string(&json, "kind", it->life.kind);
    rtk_json_string(&json, "recording", it->path);
    rtk_json_number(&json, "run", (uint64_t)it->stored.id);
    rtk_json_bool(&json, "replayed", it->doubt.size == 0);
    rtk_json_string(&json, "reason", it->doubt.bytes);
    rtk_json_begin_array(&json, "paragraphs");
    for (size_t i = 0; i < paragraphs->count; i++) {
        rtk_json_begin_object(&json, NULL);
        rtk_json_string(&json, "heading", paragraphs->items[i].message);
        rtk_sites_json(&json, run, &paragraphs->items[i]);
        rtk_json_end_object(&json);
    }
    rtk_json_end_array(&json);
    rtk_json_begin_array(&json, "findings");
    for (size_t i = 0; i < it->stored.findings.count; i++)
        if (is_about(&it->stored.findings.items[i], it->object))
            rtk_finding_json(&json, it->path, &it->stored, &it->stored.findings.items[i]);
    rtk_json_end_array(&json);
    rtk_json_end_object(&json);
}

static bool answer(const rtk_options *options, inquiry *it, rtk_error *error) {
    void (*print)(const inquiry *, const rtk_run_result *, const rtk_findings *) =
        options->json ? print_json : print_text;
    if (was_told(it)) {
        print(it, &it->replay, &it->replay.why);
    } else if (it->life.known) {
        // A list or a thread is known only by its findings.
        size_t count = it->life.paragraph.site_count > 0;
        print(it, &it->stored, &(rtk_findings){.items = &it->life.paragraph, .count = count});
    } else {
        rtk_fail(error, it->path, RTK_NOWHERE, "run %" PRId64 " has no object named '%s'%s%s",
                 it->stored.id, it->object, it->doubt.size ? ", and can't be replayed: " : "",
                 rtk_text_string(&it->doubt));
        return rtk_hint(error, "%s", it->life.hint);
    }
    return true;
}

static rtk_exit why(const rtk_options *options, rtk_error *error) {
    if ((options->spec.operands.count == 2) == (options->value != NULL)) {
        rtk_fail(error, NULL, RTK_NOWHERE,
                 "`retake why` takes FILE.db, and OBJECT or --value EXPR");
        rtk_hint(error, "see `retake why --help`");
        return RTK_EXIT_ERROR;
    }
    if (options->value) return rtk_why_value(options, error);
    inquiry it = {.path = options->spec.operands.items[0],
                  .object = options->spec.operands.items[1]};
    // Not every name is logged, so the replay is asked even about one that the recording lacks.
    bool ok =
        load(options, &it, error) && try_replay(options, &it, error) && answer(options, &it, error);
    rtk_text_free(&it.doubt);
    rtk_run_free(&it.replay);
    rtk_recorded_subject_free(&it.loaded);
    rtk_run_free(&it.stored);
    if (!ok) return RTK_EXIT_ERROR;
    return rtk_interrupted ? RTK_EXIT_INCONCLUSIVE : RTK_EXIT_OK;
}

const rtk_command rtk_command_why = {
    .name = "why",
    .operands = "FILE.db [OBJECT]",
    .summary = "tell an object's life, or a variable's changes",
    .description = "Replays a recorded run, and tells who made, held, dropped and freed the\n"
                   "object, or what still holds it. If the run can't be replayed, it tells what\n"
                   "the recording alone knows. `-- PROGRAM` or --player takes the place of the\n"
                   "recorded binary.\n"
                   "With --value, it tells each change of a variable: the frame, the thread, the\n"
                   "line, and the old and new value.\n",
    .examples = "  retake why .retake/loader.racy.db victim\n"
                "  retake why .retake/particles.db 'Particle#3' --run 2 --json\n"
                "  retake why play.db --value 'world->players[0].gold'\n",
    .least_operands = 1,
    .most_operands = 2,
    .options = RTK_OPT(RUN) | RTK_OPT(TIMEOUT) | RTK_OPT(PLAYER) | RTK_OPT(REAL_FILES) |
               RTK_OPT(VALUE) | RTK_TAKES_PROGRAM,
    .run = why,
};
