// pin.c: `retake pin`: a recorded finding as a `schedule` block. It prints only a block that it has
// seen give the finding.
#include <inttypes.h>

#include "host/base/words.h"
#include "host/cli/command.h"
#include "host/cli/terminal.h"
#include "host/report/finding.h"
#include "host/store/recording.h"
#include "host/target/recorded.h"
#include "host/target/splice.h"
#include "host/target/target.h"

static bool load(const rtk_options *options, rtk_run_result *out, rtk_error *error) {
    const char *path = options->spec.operands.items[0];
    if (!rtk_recording_read(path, (int64_t)options->spec.run, out, NULL, error)) return false;
    if (out->findings.count == 0) {
        rtk_fail(error, path, RTK_NOWHERE, "run %" PRId64 " has no finding to pin", out->id);
        return rtk_hint(error, "`retake explore` searches for one, and --run picks another run");
    }
    if (!out->target.binary) return true;
    rtk_fail(error, path, RTK_NOWHERE,
             "for %s, the recording is the pin: only a scenario on the built-in loop gets a "
             "`schedule` block",
             out->target.scenario ? "your own engine" : "a program");
    rtk_text command = {0};
    rtk_replay_command(path, out, &command);
    rtk_hint(error, "keep this file, and repeat the run with: %s", command.bytes);
    rtk_text_free(&command);
    return false;
}

// If the run lacks the recorded run's first finding, says why in `doubt`.
static bool finds_again(const rtk_subject *subject, const rtk_once_task *once,
                        const rtk_run_result *stored, const char *what, rtk_text *doubt) {
    rtk_run_result run;
    rtk_supervise_once(subject, once, &run);
    bool found = rtk_run_has_finding(&run, stored->findings.items);
    if (!found)
        rtk_text_printf(doubt, "%s doesn't give the %s again%s%s", what,
                        rtk_verdict_name(stored->findings.items[0].kind), run.reason ? ": " : "",
                        run.reason ? run.reason : "");
    rtk_run_free(&run);
    return found;
}

static bool find_lines(rtk_subject subject, const rtk_run_result *stored, rtk_text *lines,
                       rtk_text *doubt) {
    rtk_once_task once = {.follow = &stored->choices, .pin = lines};
    if (!finds_again(&subject, &once, stored, "the recording", doubt)) return false;
    rtk_text pinned = {0};
    rtk_error error;
    bool ok = rtk_splice_schedule(&subject.target, rtk_text_string(lines), &pinned, &error);
    if (!ok) rtk_text_printf(doubt, "the run's `schedule` block doesn't parse: %s", error.cause);
    subject.target.scenario = pinned.bytes;
    rtk_subject_make_canonical(&subject);
    ok = ok &&
         finds_again(&subject, &(rtk_once_task){0}, stored, "the run's `schedule` block", doubt);
    rtk_text_free(&pinned);
    return ok;
}

// What the command line gave isn't in the file, and the block alone won't bring it back.
static void mention_settings(const rtk_run_result *stored) {
    const rtk_selection *selection = &stored->target.selection;
    rtk_text raw = {0}, text = {0};
    if (selection->engine) rtk_text_printf(&raw, " --engine %s", selection->engine);
    for (size_t i = 0; i < selection->set_count; i++)
        rtk_text_printf(&raw, " --set %s", selection->sets[i]);
    for (rtk_verdict kind = RTK_OK; kind < RTK_VERDICT_COUNT; kind++)
        if (stored->plan.ignored & RTK_VERDICT_BIT(kind))
            rtk_text_printf(&raw, " --ignore %s", rtk_verdict_name(kind));
    rtk_put_printable(&text, rtk_text_string(&raw));
    if (text.size) fprintf(stderr, "retake: note: the run also had%s\n", text.bytes);
    rtk_text_free(&text);
    rtk_text_free(&raw);
}

static void print_json(const rtk_run_result *stored, const char *block, const char *doubt) {
    rtk_json json = {.out = stdout};
    rtk_json_begin_object(&json, NULL);
    rtk_json_string(&json, "verdict", rtk_verdict_name(block ? stored->verdict : RTK_INCONCLUSIVE));
    rtk_json_string(&json, "reason", doubt);
    rtk_json_string(&json, "schedule", block);
    rtk_json_string(&json, "target", stored->target.path);
    rtk_json_string(&json, "variant", stored->target.selection.variant);
    rtk_json_number(&json, "run", (uint64_t)stored->id);
    rtk_json_end_object(&json);
}

static rtk_exit pin_run(const rtk_options *options, const rtk_subject *subject,
                        const rtk_run_result *stored) {
    rtk_text lines = {0}, doubt = {0}, block = {0};
    bool ok = find_lines(*subject, stored, &lines, &doubt);
    if (ok) {
        rtk_text_puts(&block, "schedule {\n");
        rtk_put_indented(&block, "    ", rtk_text_string(&lines), lines.size);
        rtk_text_puts(&block, "}\n");
        mention_settings(stored);
    }
    if (options->json) {
        print_json(stored, block.bytes, doubt.bytes);
    } else if (ok) {
        rtk_print(stdout, &block);
    } else {
        rtk_text_puts(&block, "inconclusive: ");
        rtk_put_printable(&block, doubt.bytes);
        rtk_text_puts(&block, "\n");
        rtk_print(stderr, &block);
    }
    rtk_text_free(&block);
    rtk_text_free(&doubt);
    rtk_text_free(&lines);
    return ok ? RTK_EXIT_OK : RTK_EXIT_INCONCLUSIVE;
}

static rtk_exit pin(const rtk_options *options, rtk_error *error) {
    rtk_run_result stored = {0};
    rtk_recorded_subject loaded = {0};
    bool ready = load(options, &stored, error) &&
                 rtk_recorded_subject_load(&options->spec, &stored, &loaded, error);
    rtk_exit status = ready ? pin_run(options, &loaded.subject, &stored) : RTK_EXIT_ERROR;
    rtk_recorded_subject_free(&loaded);
    rtk_run_free(&stored);
    return status;
}

const rtk_command rtk_command_pin = {
    .name = "pin",
    .operands = "FILE.db",
    .summary = "print a recorded finding as a `schedule` block",
    .description = "Prints a block for the scenario's variant, with which `run` and `check` meet\n"
                   "the finding at once. It is tried before it is printed. For a program or your\n"
                   "own engine, the recording is the pin.\n",
    .examples = "  retake pin .retake/loader.racy.db\n"
                "  retake pin ci-failure.db --run 2\n",
    .least_operands = 1,
    .most_operands = 1,
    .options = RTK_OPT(RUN) | RTK_OPT(TIMEOUT) | RTK_OPT(REAL_FILES),
    .run = pin,
};
