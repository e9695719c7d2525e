// attempt.c: does what `run`, `replay` and `explore` do, but prints no report.
#include "host/bisect/attempt.h"

#include "host/base/paths.h"
#include "host/engine/confirm.h"
#include "host/engine/mute.h"
#include "host/engine/pictures.h"
#include "host/engine/replay.h"
#include "host/picture/png.h"
#include "host/supervise/interrupt.h"
#include "host/target/recorded.h"
#include "host/target/target.h"

static rtk_exit conclude(bool is_recorded, rtk_verdict verdict, const char *reason) {
    if (!is_recorded && !rtk_verdict_is_finding(verdict)) return RTK_EXIT_ERROR;
    if (reason) fputs(reason, stdout);
    return rtk_exit_for(verdict);
}

static rtk_exit run_canonical(rtk_named_target *target, rtk_error *error) {
    rtk_subject_make_canonical(&target->subject);
    rtk_mute_run(&target->subject, NULL);
    rtk_run_result run;
    bool ok = rtk_run_and_confirm(&target->subject, false, target->recording, NULL, &run, error);
    rtk_exit status = conclude(ok, run.verdict, run.reason);
    rtk_run_free(&run);
    return status;
}

static rtk_exit take_picture(rtk_named_target *target, const rtk_attempt *attempt,
                             rtk_error *error) {
    rtk_subject_make_canonical(&target->subject);
    rtk_image image = rtk_picture_of(&target->subject, NULL, attempt->frame, 0);
    if (!image.pixels) return RTK_EXIT_INCONCLUSIVE;
    bool ok = rtk_png_save(attempt->picture, &image, error);
    rtk_image_free(&image);
    return ok ? RTK_EXIT_OK : RTK_EXIT_ERROR;
}

static bool has_mostly_ended(const rtk_exploration *explored) {
    const rtk_search *search = &explored->search;
    for (size_t i = 0; i < search->reported.count; i++)
        if (!search->reported.items[i].met_limit || search->reported.items[i].findings.count)
            return false;
    return !search->reason.size && !rtk_interrupted &&
           explored->outcome.limited_runs * 2 < search->runs;
}

static rtk_exit search(rtk_named_target *target, const rtk_attempt *attempt, rtk_error *error) {
    // A dozen commits may each have the finding, and only one's is shown.
    const uint64_t shrinking_ns = UINT64_C(2000000000);
    for (size_t i = 0; i < attempt->muted.count; i++)
        RTK_PUSH(&target->subject.plan.muted, attempt->muted.items[i]);
    rtk_explore_task task = {.budget = attempt->budget,
                             .shrinking_ns = shrinking_ns,
                             .stops_at_leaks = true,
                             .recording = target->recording};
    rtk_exploration explored;
    bool ok = rtk_explore(&target->subject, &task, &explored, error);
    rtk_exit status = ok && has_mostly_ended(&explored)
                          ? RTK_EXIT_OK
                          : conclude(ok, explored.outcome.verdict, explored.outcome.reason);
    rtk_exploration_free(&explored);
    return status;
}

static rtk_exit run_or_search(const rtk_attempt *attempt, rtk_error *error) {
    rtk_named_target target;
    rtk_exit status = RTK_EXIT_ERROR;
    if (rtk_named_target_load(&attempt->spec, &target, error)) {
        target.subject.keeps_no_pictures = true;
        rtk_interrupt_catch();
        status = attempt->kind == RTK_ATTEMPT_SEARCH    ? search(&target, attempt, error)
                 : attempt->kind == RTK_ATTEMPT_PICTURE ? take_picture(&target, attempt, error)
                                                        : run_canonical(&target, error);
        rtk_interrupt_release();
    }
    rtk_named_target_free(&target);
    return status;
}

static rtk_exit replay(const rtk_spec *spec, rtk_error *error) {
    rtk_stored_run stored;
    rtk_recorded_subject loaded = {0};
    rtk_exit status = RTK_EXIT_ERROR;
    if (rtk_stored_run_read(spec->from, (int64_t)spec->run, &stored, error) &&
        rtk_recorded_subject_load(spec, &stored.run, &loaded, error)) {
        rtk_replay_task task = {
            .stored = &stored, .changed = loaded.changed.bytes, .recording = spec->db};
        loaded.subject.keeps_no_pictures = true;
        rtk_replayed replayed;
        if (rtk_replay(&loaded.subject, &task, &replayed, error))
            status = conclude(true, replayed.run.verdict, replayed.run.reason);
        rtk_replayed_free(&replayed);
    }
    rtk_recorded_subject_free(&loaded);
    rtk_stored_run_free(&stored);
    return status;
}

int rtk_attempt_make(void *context) {
    rtk_attempt attempt = *(const rtk_attempt *)context;
    attempt.spec.folder = rtk_path_absolute(".");
    rtk_error error;
    rtk_exit status = attempt.kind == RTK_ATTEMPT_REPLAY ? replay(&attempt.spec, &error)
                                                         : run_or_search(&attempt, &error);
    if (status == RTK_EXIT_ERROR) rtk_error_print(&error, stderr);
    free(attempt.spec.folder);
    return (int)status;
}
