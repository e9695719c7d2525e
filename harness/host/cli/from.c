// from.c: a rebuilt game won't end as the recorded one did, so a run on its input has its own
// bounds.
#include "host/cli/from.h"

#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#include "host/base/paths.h"
#include "host/check/folder.h"
#include "host/cli/preload.h"
#include "host/store/recording.h"

enum {
    FRAMES_PAST_THE_END = 60, // In which a rebuilt game may still quit, or crash.
    DEAREST_STEP = 64,        // Toward --max-steps.
};

static bool take_program(rtk_options *options, rtk_error *error) {
    const rtk_target *target = &options->recorded->target;
    bool is_users_build = options->program.count > 0;
    if (!is_users_build) {
        if (!options->good && access(target->binary, F_OK) != 0) {
            rtk_fail(error, options->from, RTK_NOWHERE, "the recorded program, %s, isn't there",
                     target->binary);
            return rtk_hint(error, "name your own build of it with -- PROGRAM");
        }
        RTK_PUSH(&options->program, target->binary);
        if (target->folder && rtk_is_folder(target->folder)) {
            free(options->folder);
            options->folder = rtk_strdup(target->folder);
        }
    }
    bool has_arguments = options->program.count > 1;
    for (size_t i = 0; i < target->arguments.count && !has_arguments; i++)
        RTK_PUSH(&options->program, target->arguments.items[i]);
    if (!(options->given & RTK_OPT(ENV)))
        rtk_take_recorded_variables(options->from, &target->variables, is_users_build,
                                    &options->environment);
    return true;
}

bool rtk_from_load(rtk_options *options, rtk_error *error) {
    rtk_strings *operands = &options->operands;
    if (!options->from && operands->count == 1 &&
        (rtk_has_suffix(operands->items[0], ".db") || rtk_looks_like_recording(operands->items[0])))
        options->from = operands->items[--operands->count];
    if (!options->from)
        return !options->run || rtk_fail(error, NULL, RTK_NOWHERE, "--run needs --from FILE.db");
    if (operands->count)
        return rtk_fail(error, NULL, RTK_NOWHERE, "'%s' and --from each name a target",
                        operands->items[0]);

    options->recorded = rtk_alloc(sizeof *options->recorded);
    rtk_recording *recording = rtk_recording_open(options->from, error);
    bool ok =
        recording && rtk_recording_run(recording, (int64_t)options->run, options->recorded, error);
    rtk_recording_close(recording);
    const rtk_target *target = &options->recorded->target;
    return ok && (target->scenario || !target->binary || take_program(options, error));
}

bool rtk_from_check_play(const char *path, const rtk_run *run, rtk_error *error) {
    if (!run || run->play.is_play) return true;
    rtk_fail(error, path, RTK_NOWHERE, "run %" PRId64 " holds no player's input", run->id);
    return rtk_hint(error,
                    "`retake record -- PROGRAM` records some; `retake replay` repeats any run");
}

static uint64_t most_steps_in_a_frame(const rtk_run *run) {
    uint64_t most = 0, before = 0;
    for (size_t i = 0; i <= run->play.frames.count; i++) {
        uint64_t steps = i < run->play.frames.count ? run->play.frames.items[i].steps : run->steps;
        if (steps > before && steps - before > most) most = steps - before;
        before = steps;
    }
    return most < INT64_MAX / DEAREST_STEP / 2 ? most : INT64_MAX / DEAREST_STEP / 2;
}

void rtk_from_plan(const rtk_options *options, const rtk_run *recorded, rtk_plan *plan) {
    const rtk_play *play = &recorded->play;
    plan->ignored |= recorded->plan.ignored;
    if (!plan->suppressions.count) plan->suppressions = recorded->plan.suppressions;
    if (!(options->given & RTK_OPT(MAX_MEMORY))) plan->max_memory = recorded->plan.max_memory;
    if (!(options->given & RTK_OPT(MAX_EVENTS))) plan->max_events = recorded->plan.max_events;
    if (!(options->given & RTK_OPT(MAX_STEPS))) plan->max_steps = recorded->plan.max_steps;
    if (!(options->given & RTK_OPT(CORES))) plan->cores = recorded->plan.cores;
    if (!options->frames) plan->frames = recorded->plan.frames;
    if (!play->is_play) return;

    plan->tape = play;
    uint64_t enough = RTK_DEFAULT_MAX_STEPS + most_steps_in_a_frame(recorded) * DEAREST_STEP;
    if (!(options->given & RTK_OPT(MAX_STEPS)) && plan->max_steps > enough)
        plan->max_steps = enough;
    uint64_t last = rtk_play_last_frame(play);
    if (last && !options->frames)
        plan->frames = last + (play->is_cut && !play->last_step ? 0 : FRAMES_PAST_THE_END);
}
