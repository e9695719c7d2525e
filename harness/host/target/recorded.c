// recorded.c: a recording may come from another folder, another machine or an older build.
#include "host/target/recorded.h"

#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#include "common/strategies.h"
#include "host/base/paths.h"
#include "host/base/words.h"
#include "host/binary/build.h"
#include "host/engine/mute.h"
#include "host/supervise/tracing.h"
#include "host/target/from.h"
#include "host/target/preload.h"
#include "host/target/program.h"
#include "host/target/target.h"

// The parser counts on clean text, and the player on a scenario that parses.
static bool check_scenario(const char *recording, const rtk_target *target, rtk_error *error) {
    const char *text = target->scenario ? target->scenario : "";
    size_t size = strlen(text), at = 0;
    for (size_t length = 1; at < size && length; at += length)
        length = rtk_character_size(text + at, size - at);
    if (size == 0 || at < size || size > 2 * (size_t)RTK_SCENARIO_MAX_BYTES)
        return rtk_fail(error, recording, RTK_NOWHERE, "the run holds no readable scenario");

    rtk_config config;
    rtk_scenario *scenario = rtk_scenario_parse(target->path, text, size, error);
    bool ok = scenario && rtk_scenario_configure(scenario, &target->selection, &config, error);
    rtk_scenario_free(scenario);
    return ok || rtk_fail(error, recording, RTK_NOWHERE,
                          "this retake can't run the recorded scenario: line %" PRIu32 ": %s",
                          error->at.line, error->cause);
}

static const char *recording_of(const rtk_spec *spec) {
    return spec->from ? spec->from : spec->operands.items[0];
}

static bool check_kind(const rtk_spec *spec, const rtk_target *target, rtk_error *error) {
    const char *recording = recording_of(spec);
    bool is_program = target->binary && !target->scenario;
    if (is_program ? spec->player != NULL : spec->program.count > 0) {
        rtk_fail(error, recording, RTK_NOWHERE, "this is the run of a %s",
                 is_program ? "program" : "scenario");
        return rtk_hint(error, "%s names another build of it",
                        is_program ? "-- PROGRAM" : "--player EXE");
    }
    return is_program || check_scenario(recording, target, error);
}

static char *find_executable(const rtk_spec *spec, const rtk_target *target, rtk_error *error) {
    if (spec->program.count) return rtk_program_find(spec->program.items[0], error);
    if (spec->player || !target->binary) return rtk_player_find(spec, error);
    if (access(target->binary, F_OK) == 0) return rtk_program_find(target->binary, error);
    rtk_fail(error, recording_of(spec), RTK_NOWHERE, "the recorded %s, %s, isn't there",
             target->scenario ? "player" : "program", target->binary);
    rtk_hint(error, "name your own build of it with %s",
             target->scenario ? "--player EXE" : "-- PROGRAM");
    return NULL;
}

// A missing library isn't counted as changed, since it may just have moved along with its program.
void rtk_describe_changed_build(const rtk_run_result *stored, const char *executable,
                                rtk_text *out) {
    for (size_t i = 0; i < stored->builds.count && !out->size; i++) {
        const char *path = i == 0 ? executable : stored->builds.items[i].path;
        char hash[RTK_HASH_TEXT];
        if (rtk_build_hash(path, hash) && strcmp(hash, stored->builds.items[i].hash) != 0)
            rtk_text_printf(out, "the binary %s has changed since it was recorded", path);
    }
}

const char *rtk_recorded_build(const rtk_run_result *stored) {
    char hash[RTK_HASH_TEXT];
    const char *path = stored->target.binary;
    bool is_there = path && stored->builds.count && rtk_build_is_instrumented(path) &&
                    rtk_build_hash(path, hash) && strcmp(hash, stored->builds.items->hash) == 0;
    return is_there ? path : NULL;
}

static bool use_gdb(const rtk_spec *spec, const rtk_run_result *stored, rtk_recorded_subject *it,
                    rtk_error *error) {
    if (rtk_build_kind_of(it->executable) == RTK_BUILD_UNKNOWN) {
        rtk_fail(error, it->executable, RTK_NOWHERE, "gdb can't run a script");
        return rtk_hint(error, "name the program that it starts, with -- PROGRAM ARGS...");
    }
    it->gdb = spec->gdb ? rtk_command_find("gdb", error) : NULL;
    if (spec->gdb && !it->gdb) {
        rtk_fail(error, NULL, RTK_NOWHERE, "--gdb needs gdb, which isn't in PATH");
        return rtk_hint(error, "install it, as with `apt-get install gdb`");
    }
    it->debugger = (rtk_debugger){.path = it->gdb, .frame = (uint32_t)spec->frame};
    // If a finding ended the run, it gave the verdict, and the races before it are in the way.
    if (stored->findings.count && rtk_kind_aftermath(stored->verdict) != RTK_CUTS_NOTHING_SHORT &&
        !spec->inputs_only)
        it->debugger.passed_kinds = rtk_kinds_with(RTK_CUTS_NOTHING_SHORT);
    for (const rtk_finding *at = stored->findings.items;
         at < stored->findings.items + stored->findings.count; at++)
        it->debugger.passed_stops += at->frame < spec->frame &&
                                     !rtk_plan_passes_over(&it->subject.plan, at) &&
                                     !(it->debugger.passed_kinds & RTK_VERDICT_BIT(at->kind));
    it->subject.debugger = &it->debugger;
    return true;
}

char *rtk_recorded_target_load(const rtk_spec *spec, const rtk_run_result *stored, rtk_target *out,
                               rtk_strings *variables, rtk_error *error) {
    *out = stored->target;
    char *executable = check_kind(spec, out, error) ? find_executable(spec, out, error) : NULL;
    const rtk_strings *words = &spec->program;
    bool replaced = words->count || spec->player;
    if (executable)
        rtk_take_recorded_variables(recording_of(spec), &stored->target.variables,
                                    replaced && !spec->trusts_recording, variables);
    out->variables = *variables;
    if (replaced || out->binary) out->binary = executable;
    if (replaced || (out->folder && !rtk_is_folder(out->folder))) out->folder = spec->folder;
    if (words->count) out->path = words->items[0];
    if (words->count > 1)
        out->arguments = (rtk_strings){.items = words->items + 1, .count = words->count - 1};
    return executable;
}

bool rtk_recorded_subject_load(const rtk_spec *spec, const rtk_run_result *stored,
                               rtk_recorded_subject *out, rtk_error *error) {
    *out = (rtk_recorded_subject){0};
    rtk_target target;
    out->executable = rtk_recorded_target_load(spec, stored, &target, &out->variables, error);
    if (!out->executable || !rtk_tracing_check(&target, &stored->plan, error)) return false;
    out->subject = rtk_subject_for(spec, out->executable, &target);
    out->subject.has_own_input = false;
    out->subject.may_be_light = true;
    rtk_plan *plan = &out->subject.plan;
    *plan = stored->plan;
    plan->ignored |= spec->plan.ignored;
    plan->ledger = spec->plan.ledger;
    for (size_t i = 0; i < stored->plan.suppressions.count; i++)
        RTK_PUSH(&out->rules, stored->plan.suppressions.items[i]);
    for (size_t i = 0; i < spec->plan.suppressions.count; i++)
        RTK_PUSH(&out->rules, spec->plan.suppressions.items[i]);
    plan->suppressions = out->rules;
    if (stored->play.is_play) rtk_from_plan(spec, stored, plan);
    if (spec->inputs_only)
        rtk_subject_make_canonical(&out->subject);
    else
        plan->last_step = stored->play.last_step;
    // What is recorded of a replay has its events, and is no longer live.
    if (stored->play.was_live && !spec->inputs_only) plan->strategy = RTK_STRATEGY_FOLLOW;
    rtk_describe_changed_build(stored, out->executable, &out->changed);
    // A key stands for addresses, so in another build it might mute some other finding.
    rtk_keys *muted = &plan->muted;
    *muted = (rtk_keys){0};
    for (size_t i = 0; i < stored->plan.muted.count && !out->changed.size; i++)
        RTK_PUSH(muted, stored->plan.muted.items[i]);
    if (out->changed.size || spec->plan.suppressions.count)
        rtk_mute_run(&out->subject, spec->inputs_only ? NULL : &stored->choices);
    return !(spec->gdb || spec->gdb_server) || use_gdb(spec, stored, out, error);
}

void rtk_recorded_subject_free(rtk_recorded_subject *loaded) {
    free(loaded->executable);
    free(loaded->gdb);
    free(loaded->rules.items);
    free(loaded->variables.items);
    free(loaded->subject.plan.muted.items);
    rtk_text_free(&loaded->changed);
}
