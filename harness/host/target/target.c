// target.c: from a command line to a subject that is known to be runnable.
#include "host/target/target.h"

#include <string.h>
#include <unistd.h>

#include "common/base/source.h"
#include "common/strategies.h"
#include "host/base/paths.h"
#include "host/target/from.h"
#include "host/target/program.h"
#include "host/target/recorded.h"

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

rtk_subject rtk_subject_for(const rtk_spec *spec, const char *executable,
                            const rtk_target *target) {
    rtk_plan plan = spec->plan;
    if (spec->recorded) rtk_from_plan(spec, spec->recorded, &plan);
    rtk_bytes input = spec->recorded ? spec->recorded->target.input : target->input;
    rtk_subject subject = {.executable = executable,
                           .target = *target,
                           .plan = plan,
                           .backend = spec->backend,
                           .real_files = spec->real_files,
                           .has_own_input = !input.size && !target->scenario,
                           .timeout_ns = spec->timeout_ns,
                           .patient = spec->patient};
    subject.target.input = input;
    return subject;
}

void rtk_target_use_player(const rtk_spec *spec, const char *player, rtk_target *target) {
    if (!spec->player) return;
    target->binary = player;
    target->folder = spec->folder;
    target->variables = spec->environment;
}

void rtk_subject_make_canonical(rtk_subject *subject) {
    subject->plan.strategy = RTK_STRATEGY_CANONICAL;
    subject->plan.seed = 0;
}

char *rtk_recording_path(const rtk_spec *spec, const rtk_target *target) {
    if (spec->db) return rtk_strdup(spec->db);
    rtk_text path = {0};
    rtk_text_puts(&path, ".retake/");
    rtk_put_test_name(&path, target->path, target->selection.variant);
    rtk_text_puts(&path, ".db");
    // The play must stay the newest run of its own file, for the next --from to find.
    if (spec->from && rtk_same_file(spec->from, path.bytes)) {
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

static bool load_scenario(const rtk_spec *spec, rtk_named_target *out, rtk_error *error) {
    rtk_target target = {
        .path = spec->operands.items[0],
        .selection = {spec->variant, spec->engine, spec->sets.items, spec->sets.count},
    };
    if (!rtk_scenario_file_load(target.path, &out->file, error))
        return refuse_as_scenario(target.path, error);
    if (!rtk_scenario_configure(out->file.scenario, &target.selection, &out->config, error))
        return false;
    out->executable = rtk_player_find(spec, error);
    if (!out->executable) return false;

    target.scenario = rtk_text_string(&out->file.text);
    rtk_target_use_player(spec, out->executable, &target);
    out->subject = rtk_subject_for(spec, out->executable, &target);
    const rtk_name_list *variants = &out->file.scenario->variants;
    if (!spec->variant && variants->count) mention_variants(target.path, variants);
    if (spec->player && out->config.engine.named)
        fprintf(stderr, "%s: note: --player takes the place of the engine '%s'\n", target.path,
                out->config.engine.name);
    return true;
}

static bool load_program(const rtk_spec *spec, rtk_named_target *out, rtk_error *error) {
    rtk_program program;
    bool ok = rtk_program_load(spec, &program, error);
    out->executable = program.binary;
    out->config = program.config;
    out->subject = rtk_subject_for(spec, program.binary, &program.target);
    return ok;
}

// The run's own text and settings, as a replay takes them.
static bool load_recorded_scenario(const rtk_spec *spec, rtk_named_target *out, rtk_error *error) {
    if (spec->variant || spec->engine || spec->sets.count)
        return rtk_fail(error, spec->from, RTK_NOWHERE,
                        "the recording says which variant, engine and constants to use");
    rtk_target target;
    out->executable =
        rtk_recorded_target_load(spec, spec->recorded, &target, &out->variables, error);
    out->config.runs = RTK_DEFAULT_RUNS;
    out->subject = rtk_subject_for(spec, out->executable, &target);
    return out->executable != NULL;
}

bool rtk_named_target_load(const rtk_spec *spec, rtk_named_target *out, rtk_error *error) {
    *out = (rtk_named_target){0};
    if (!spec->operands.count && !spec->program.count && !spec->recorded)
        return rtk_fail(error, NULL, RTK_NOWHERE, "this command needs FILE.scn, or -- PROGRAM");
    bool is_recorded_scenario =
        spec->recorded && (spec->recorded->target.scenario || !spec->program.count);
    if (!(is_recorded_scenario  ? load_recorded_scenario
          : spec->program.count ? load_program
                                : load_scenario)(spec, out, error))
        return false;
    out->recording = rtk_recording_path(spec, &out->subject.target);
    return true;
}

void rtk_named_target_free(rtk_named_target *target) {
    rtk_scenario_file_free(&target->file);
    free(target->executable);
    free(target->recording);
    free(target->variables.items);
    free(target->subject.plan.muted.items);
}
