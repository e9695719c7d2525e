// target.c: from a command line to a subject that is known to be runnable.
#include "host/cli/target.h"

#include <string.h>
#include <unistd.h>

#include "common/base/source.h"
#include "host/base/paths.h"
#include "host/check/folder.h"
#include "host/cli/from.h"
#include "host/cli/program.h"
#include "host/cli/recorded.h"

bool rtk_scenario_file_load(const char *path, rtk_scenario_file *out, rtk_error *error) {
    *out = (rtk_scenario_file){0};
    if (!rtk_source_read(path, RTK_SCENARIO_MAX_BYTES, &out->text, error)) return false;
    out->scenario = rtk_scenario_parse(path, rtk_text_string(&out->text), out->text.size, error);
    return out->scenario != NULL;
}

void rtk_scenario_file_free(rtk_scenario_file *file) {
    rtk_scenario_free(file->scenario);
    rtk_text_free(&file->text);
}

rtk_subject rtk_subject_for(const rtk_options *options, const char *executable,
                            const rtk_target *target) {
    rtk_plan plan = {
        .strategy = options->strategy,
        .seed = options->seed,
        .slack_ns = options->slack_ns,
        .frames = options->frames,
        .max_steps = options->max_steps,
        .max_events = options->max_events,
        .max_memory = options->max_memory,
        .cores = (uint32_t)options->cores,
        .ignored = options->ignored,
        .suppressions = options->suppressions,
    };
    if (options->recorded) rtk_from_plan(options, options->recorded, &plan);
    rtk_bytes input = options->recorded ? options->recorded->target.input : target->input;
    rtk_subject subject = {.executable = executable,
                           .target = *target,
                           .plan = plan,
                           .backend = options->backend,
                           .real_files = options->real_files,
                           .has_own_input = !input.size && !target->scenario,
                           .timeout_ns = options->timeout_ns,
                           .patient = (options->given & RTK_OPT(TIMEOUT)) != 0};
    subject.target.input = input;
    return subject;
}

void rtk_target_use_player(const rtk_options *options, const char *player, rtk_target *target) {
    if (!options->player) return;
    target->binary = player;
    target->folder = options->folder;
    target->variables = options->environment;
}

void rtk_subject_make_canonical(rtk_subject *subject) {
    subject->plan.strategy = RTK_STRATEGY_CANONICAL;
    subject->plan.seed = 0;
}

char *rtk_recording_path(const rtk_options *options, const rtk_target *target) {
    if (options->db) return rtk_strdup(options->db);
    rtk_text path = {0};
    rtk_text_puts(&path, ".retake/");
    rtk_put_test_name(&path, target->path, target->selection.variant);
    rtk_text_puts(&path, ".db");
    // The play must stay the newest run of its own file, for the next --from to find.
    if (options->from && rtk_same_file(options->from, path.bytes)) {
        path.size -= strlen(".db");
        rtk_text_puts(&path, ".from.db");
    }
    return path.bytes;
}

static void mention_variants(const char *path, const rtk_name_list *variants) {
    fprintf(stderr, "%s: note: using the file's own settings; --variant picks one of", path);
    for (size_t i = 0; i < variants->count; i++)
        fprintf(stderr, "%s %s", i ? "," : ":", variants->items[i]);
    fputc('\n', stderr);
}

// Without its `--`, a program would be refused as a scenario that isn't text.
static bool refuse_as_scenario(const char *path, rtk_error *error) {
    if (!rtk_has_suffix(path, RTK_SCENARIO_SUFFIX) && access(path, X_OK) == 0 &&
        !rtk_is_folder(path))
        rtk_hint(error, "if this is a program, put `--` before it");
    return false;
}

static bool load_scenario(const rtk_options *options, rtk_named_target *out, rtk_error *error) {
    rtk_target target = {
        .path = options->operands.items[0],
        .selection = {options->variant, options->engine, options->sets.items, options->sets.count},
    };
    if (!rtk_scenario_file_load(target.path, &out->file, error))
        return refuse_as_scenario(target.path, error);
    if (!rtk_scenario_configure(out->file.scenario, &target.selection, &out->config, error))
        return false;
    out->executable = rtk_player_find(options, error);
    if (!out->executable) return false;

    target.scenario = rtk_text_string(&out->file.text);
    rtk_target_use_player(options, out->executable, &target);
    out->subject = rtk_subject_for(options, out->executable, &target);
    const rtk_name_list *variants = &out->file.scenario->variants;
    if (!options->variant && variants->count) mention_variants(target.path, variants);
    if (options->player && out->config.engine.named)
        fprintf(stderr, "%s: note: --player takes the place of the engine '%s'\n", target.path,
                out->config.engine.name);
    return true;
}

static bool load_program(const rtk_options *options, rtk_named_target *out, rtk_error *error) {
    rtk_program program;
    bool ok = rtk_program_load(options, &program, error);
    out->executable = program.binary;
    out->config = program.config;
    out->subject = rtk_subject_for(options, program.binary, &program.target);
    return ok;
}

// The run's own text and settings, as a replay takes them.
static bool load_recorded_scenario(const rtk_options *options, rtk_named_target *out,
                                   rtk_error *error) {
    if (options->given & (RTK_OPT(VARIANT) | RTK_OPT(ENGINE) | RTK_OPT(SET)))
        return rtk_fail(error, options->from, RTK_NOWHERE,
                        "the recording says which variant, engine and constants to use");
    rtk_target target;
    out->executable =
        rtk_recorded_target_load(options, options->recorded, &target, &out->variables, error);
    out->config.runs = RTK_DEFAULT_RUNS;
    out->subject = rtk_subject_for(options, out->executable, &target);
    return out->executable != NULL;
}

bool rtk_named_target_load(const rtk_options *options, rtk_named_target *out, rtk_error *error) {
    *out = (rtk_named_target){0};
    if (!options->operands.count && !options->program.count && !options->recorded)
        return rtk_fail(error, NULL, RTK_NOWHERE, "this command needs FILE.scn, or -- PROGRAM");
    bool is_recorded_scenario =
        options->recorded && (options->recorded->target.scenario || !options->program.count);
    if (!(is_recorded_scenario     ? load_recorded_scenario
          : options->program.count ? load_program
                                   : load_scenario)(options, out, error))
        return false;
    out->recording = rtk_recording_path(options, &out->subject.target);
    return true;
}

void rtk_named_target_free(rtk_named_target *target) {
    rtk_scenario_file_free(&target->file);
    free(target->executable);
    free(target->recording);
    free(target->variables.items);
    free(target->subject.plan.muted.items);
}
