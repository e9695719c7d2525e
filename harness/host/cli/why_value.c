// why_value.c: a recording holds no values, so the run is replayed. What the replay shows counts
// only if it was the recorded run.
#include "host/cli/why_value.h"

#include "host/cli/terminal.h"
#include "host/supervise/interrupt.h"
#include "host/target/recorded.h"
#include "host/values/story.h"

typedef struct inquiry {
    rtk_expression expression;
    rtk_stored_run stored;
    rtk_recorded_subject loaded;
    rtk_replayed replayed;
    rtk_value_changes changes;
    bool was_watched;
    const char *doubt; // Why these may not be the recorded run's changes, or NULL.
} inquiry;

static void print_text(const inquiry *it) {
    rtk_text text = {0};
    if (it->was_watched) rtk_changes_format(&it->changes, it->expression.text, &text);
    if (it->doubt || it->loaded.changed.size) {
        rtk_text_puts(&text, it->doubt ? "inconclusive: " : "note: ");
        rtk_put_printable(&text, it->doubt ? it->doubt : it->loaded.changed.bytes);
        rtk_text_puts(&text, "\n");
    }
    if (!it->was_watched && !rtk_interrupted)
        rtk_text_puts(&text, "  hint: `replay --gdb` can still `watch` it, going forwards\n");
    rtk_print(stdout, &text);
}

static void print_json(const rtk_options *options, const inquiry *it) {
    rtk_json json = {.out = stdout};
    rtk_json_begin_object(&json, NULL);
    rtk_json_string(&json, "value", it->expression.text);
    rtk_json_string(&json, "recording", options->spec.operands.items[0]);
    rtk_json_number(&json, "run", (uint64_t)it->stored.run.id);
    rtk_json_bool(&json, "replayed", !it->doubt);
    rtk_json_string(&json, "reason", it->doubt);
    rtk_json_bool(&json, "binary_changed", it->loaded.changed.size > 0);
    rtk_changes_json(&json, &it->changes);
    rtk_json_end_object(&json);
}

static const char *doubt_about(const rtk_options *options, const inquiry *it) {
    const rtk_run_result *run = &it->replayed.run, *stored = &it->stored.run;
    if (!it->changes.is_whole) return "the run didn't repeat instruction by instruction";
    // A recorded run that met a limit is still worth asking about.
    if (run->verdict == RTK_INCONCLUSIVE &&
        (stored->verdict != RTK_INCONCLUSIVE || it->replayed.departure.size))
        return run->reason;
    if (it->loaded.changed.size)
        return options->spec.program.count ? NULL : it->loaded.changed.bytes;
    // A replay finds an unset read only if each step towards it is the recorded one.
    bool is_proven = run->verdict == RTK_UNINITIALIZED_READ;
    if (!stored->play.is_play && !stored->target.scenario && stored->verdict != RTK_INCONCLUSIVE &&
        !is_proven && run->steps != stored->steps)
        return "the run took other steps than the recorded one, so some input has changed";
    return NULL;
}

static rtk_exit answer(const rtk_options *options, inquiry *it, rtk_error *error) {
    rtk_progress_line progress = rtk_progress_begin();
    rtk_subject subject = it->loaded.subject;
    subject.progress = rtk_progress_of_subject(&progress);
    rtk_replay_task task = {.stored = &it->stored, .changed = it->loaded.changed.bytes};
    rtk_history *history =
        rtk_history_make(&subject, &task, RTK_ONLY_FIRST_CHECKPOINT, &it->replayed);
    rtk_progress_clear(&progress);
    it->was_watched = !history->obstacle.size && !rtk_interrupted;
    bool ok = !it->was_watched || rtk_find_changes(history, &it->expression, &it->changes, error);
    it->doubt = history->obstacle.size ? history->obstacle.bytes : doubt_about(options, it);
    if (ok && options->json) print_json(options, it);
    if (ok && !options->json) print_text(it);
    rtk_history_free(history);
    if (!ok) return RTK_EXIT_ERROR;
    return it->doubt ? RTK_EXIT_INCONCLUSIVE : RTK_EXIT_OK;
}

rtk_exit rtk_why_value(const rtk_options *options, rtk_error *error) {
    inquiry it = {0};
    bool ready = rtk_expression_parse(options->value, &it.expression, error) &&
                 rtk_stored_run_read(options->spec.operands.items[0], (int64_t)options->spec.run,
                                     &it.stored, error) &&
                 rtk_recorded_subject_load(&options->spec, &it.stored.run, &it.loaded, error);
    rtk_exit status = ready ? answer(options, &it, error) : RTK_EXIT_ERROR;
    rtk_value_changes_free(&it.changes);
    rtk_replayed_free(&it.replayed);
    rtk_recorded_subject_free(&it.loaded);
    rtk_stored_run_free(&it.stored);
    rtk_expression_free(&it.expression);
    return status;
}
