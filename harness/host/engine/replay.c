// replay.c: what every replay does, whichever way it is compared.
#include "host/engine/replay.h"

#include <assert.h>

#include "host/engine/confirm.h"
#include "host/engine/pictures.h"
#include "host/engine/replay_ways.h"
#include "host/report/collect.h"
#include "host/supervise/interrupt.h"

bool rtk_stored_run_read(const char *path, int64_t id, rtk_stored_run *out, rtk_error *error) {
    out->trace = rtk_trace_create();
    rtk_recording *recording;
    bool ok = rtk_recording_read(path, id, &out->run, &recording, error) &&
              (out->run.play.is_play ||
               rtk_recording_events(recording, &out->run, rtk_collect_into(out->trace), error));
    rtk_recording_close(recording);
    rtk_trace_set_verdict(out->trace, out->run.verdict);
    return ok;
}

void rtk_stored_run_free(rtk_stored_run *stored) {
    rtk_trace_free(stored->trace);
    rtk_run_free(&stored->run);
}

bool rtk_replay_may_lose_verdict(const rtk_run_result *stored, const rtk_plan *plan) {
    if (!rtk_verdict_is_finding(stored->verdict)) return false;
    bool has_new_rules = plan->suppressions.count > stored->plan.suppressions.count;
    return (plan->ignored & RTK_VERDICT_BIT(stored->verdict)) ||
           (has_new_rules && rtk_plan_suppressed(plan) &&
            rtk_kind_aftermath(stored->verdict) != RTK_ALWAYS_ENDS);
}

// A replay that went as recorded has the recorded pictures, and needs no run to draw them.
static void add_pictures(const rtk_subject *subject, const rtk_replay_task *task,
                         rtk_replayed *it) {
    const rtk_run_result *stored = &task->stored->run;
    bool is_same = !task->inputs_only && !task->changed && !task->last_frame &&
                   it->run.verdict == stored->verdict;
    for (size_t i = 0; is_same && i < stored->play.pictures.count; i++)
        rtk_play_add_picture(&it->run.play, stored->play.pictures.items[i]);
    if (task->recording && !it->run.play.pictures.count) rtk_illustrate(subject, &it->run);
}

bool rtk_replay(const rtk_subject *subject, const rtk_replay_task *task, rtk_replayed *out,
                rtk_error *error) {
    bool is_play = task->stored->run.play.is_play;
    assert(is_play || !task->inputs_only);
    *out = (rtk_replayed){0};
    rtk_recorder *recorder;
    if (!rtk_begin_recording(task->recording, &recorder, error)) return false;
    rtk_interrupt_catch();
    (is_play ? rtk_replay_frames : rtk_replay_events)(subject, task, recorder, out);
    if (!task->inputs_only) out->run.id = task->stored->run.id;
    add_pictures(subject, task, out);
    bool ok = rtk_end_recording(recorder, &out->run, error);
    const rtk_choices *choices = &task->stored->run.choices;
    if (!task->inputs_only && rtk_choices_are_portable(choices->items, choices->count))
        rtk_replay_tell_parting(out);
    rtk_interrupt_release();
    return ok;
}

void rtk_replayed_free(rtk_replayed *replayed) {
    free(replayed->files.items);
    rtk_text_free(&replayed->causes);
    rtk_text_free(&replayed->departure);
    rtk_text_free(&replayed->note);
    rtk_run_free(&replayed->run);
}
