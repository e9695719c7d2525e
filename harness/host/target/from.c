// from.c: takes a target and its input from a recording. A rebuilt game may not quit where the
// recorded one did, so a run on a play's input gets limits on its frames and steps.
#include "host/target/from.h"

#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#include "host/base/paths.h"
#include "host/store/recording.h"
#include "host/target/preload.h"

enum {
    FRAMES_PAST_THE_END = 60, // In which a rebuilt game may still quit, or crash.
    DEAREST_STEP = 64,        // The most that one step can count toward --max-steps.
};

static void inherit(rtk_strings *own, const rtk_strings *recorded) {
    if (own->count) return;
    for (size_t i = 0; i < recorded->count; i++) RTK_PUSH(own, recorded->items[i]);
}

// A play's inputs are filed by frame, so its frames must stay what they were.
static bool take_patterns(rtk_spec *spec, rtk_error *error) {
    const rtk_strings *recorded = &spec->recorded->plan.frame_at, *given = &spec->plan.frame_at;
    inherit(&spec->plan.traced, &spec->recorded->plan.traced);
    inherit(&spec->plan.frame_at, recorded);
    // The function may have been renamed since, so another name is allowed.
    if (!spec->recorded->play.is_play || recorded->count || !given->count) return true;
    rtk_fail(error, spec->from, RTK_NOWHERE, "this play was recorded without --frame-at");
    return rtk_hint(error, "it has its frames already, so leave the option out");
}

static bool take_program(rtk_spec *spec, rtk_error *error) {
    const rtk_target *target = &spec->recorded->target;
    bool is_users_build = spec->program.count > 0;
    if (!is_users_build) {
        if (!spec->is_built_later && access(target->binary, F_OK) != 0) {
            rtk_fail(error, spec->from, RTK_NOWHERE, "the recorded program, %s, isn't there",
                     target->binary);
            return rtk_hint(error, "name your own build of it with -- PROGRAM");
        }
        RTK_PUSH(&spec->program, target->binary);
        if (target->folder && rtk_is_folder(target->folder)) {
            free(spec->folder);
            spec->folder = rtk_strdup(target->folder);
        }
    }
    bool has_arguments = spec->program.count > 1;
    for (size_t i = 0; i < target->arguments.count && !has_arguments; i++)
        RTK_PUSH(&spec->program, target->arguments.items[i]);
    if (!spec->names_variables)
        rtk_take_recorded_variables(spec->from, &target->variables, is_users_build,
                                    &spec->environment);
    return take_patterns(spec, error);
}

bool rtk_from_load(rtk_spec *spec, rtk_error *error) {
    rtk_strings *operands = &spec->operands;
    if (!spec->from && operands->count == 1 &&
        (rtk_has_suffix(operands->items[0], ".db") || rtk_looks_like_recording(operands->items[0])))
        spec->from = operands->items[--operands->count];
    if (!spec->from)
        return !spec->run || rtk_fail(error, NULL, RTK_NOWHERE, "--run needs --from FILE.db");
    if (operands->count)
        return rtk_fail(error, NULL, RTK_NOWHERE, "'%s' and --from each name a target",
                        operands->items[0]);

    spec->recorded = rtk_alloc(sizeof *spec->recorded);
    bool ok = rtk_recording_read(spec->from, (int64_t)spec->run, spec->recorded, NULL, error);
    const rtk_target *target = &spec->recorded->target;
    return ok && (target->scenario || !target->binary || take_program(spec, error));
}

bool rtk_from_check_play(const char *path, const rtk_run_result *run, rtk_error *error) {
    if (!run || run->play.is_play) return true;
    rtk_fail(error, path, RTK_NOWHERE, "run %" PRId64 " holds no player's input", run->id);
    return rtk_hint(error,
                    "`retake record -- PROGRAM` records some; `retake replay` repeats any run");
}

static uint64_t most_steps_in_a_frame(const rtk_run_result *run) {
    uint64_t most = 0, before = 0;
    for (size_t i = 0; i <= run->play.frames.count; i++) {
        uint64_t steps = i < run->play.frames.count ? run->play.frames.items[i].steps : run->steps;
        if (steps > before && steps - before > most) most = steps - before;
        before = steps;
    }
    return most < INT64_MAX / DEAREST_STEP / 2 ? most : INT64_MAX / DEAREST_STEP / 2;
}

static uint64_t longest_frame_ns(const rtk_play *play) {
    uint64_t longest = 0, before = 0;
    for (size_t i = 0; i <= play->frames.count; i++) {
        uint64_t ns = i < play->frames.count ? play->frames.items[i].time_ns : play->length_ns;
        if (ns > before && ns - before > longest) longest = ns - before;
        before = ns;
    }
    return longest < INT64_MAX / 4 ? longest : INT64_MAX / 4;
}

void rtk_from_plan(const rtk_spec *spec, const rtk_run_result *recorded, rtk_plan *plan) {
    const rtk_play *play = &recorded->play;
    plan->ignored |= recorded->plan.ignored;
    if (!plan->suppressions.count) plan->suppressions = recorded->plan.suppressions;
    for (size_t i = 0; i < RTK_SETTING_COUNT; i++) {
        const rtk_setting *setting = &rtk_run_settings[i];
        if (setting->is_inherited && !(spec->given_settings >> i & 1))
            rtk_setting_set(setting, plan, rtk_setting_get(setting, &recorded->plan));
    }
    if (!play->is_play) return;

    plan->tape = play;
    uint64_t enough = RTK_DEFAULT_MAX_STEPS + most_steps_in_a_frame(recorded) * DEAREST_STEP;
    // A light build's steps leave out its accesses, of which a nanosecond may hold several.
    if (rtk_choices_are_portable(recorded->choices.items, recorded->choices.count))
        enough += longest_frame_ns(play);
    if (!(spec->given_settings & RTK_SETTING_BIT(MAX_STEPS)) && plan->max_steps > enough)
        plan->max_steps = enough;
    uint64_t last = rtk_play_last_frame(play);
    if (last && !spec->plan.frames)
        plan->frames = last + (play->is_cut && !play->last_step ? 0 : FRAMES_PAST_THE_END);
}
