// confirm.c: keeps the promise that no finding is flaky.
#include "host/engine/confirm.h"

#include "host/engine/desync.h"
#include "host/engine/pictures.h"
#include "host/names/names.h"
#include "host/report/collect.h"
#include "host/supervise/interrupt.h"

bool rtk_begin_recording(const char *recording, rtk_recorder **out, rtk_error *error) {
    *out = recording ? rtk_recorder_open(recording, &rtk_interrupted, error) : NULL;
    return !recording || *out;
}

bool rtk_end_recording(rtk_recorder *recorder, rtk_run_result *run, rtk_error *error) {
    rtk_resolve_and_name(run);
    if (!recorder) return true;
    const char *path = rtk_run_keep(run, rtk_recorder_path(recorder));
    if (!rtk_recorder_finish(recorder, run, error)) return false;
    rtk_write_finding_picture(path, run);
    return true;
}

// Makes `judged`, which is `seen` or `again`, inconclusive if a finding of `seen` didn't come back.
static void judge_return(const rtk_run_result *seen, const rtk_run_result *again,
                         rtk_run_result *judged) {
    const rtk_finding *lost = rtk_first_lost(seen, again);
    if (!lost) return;
    const char *kind = rtk_verdict_name(lost->kind);
    if (again->verdict == RTK_INCONCLUSIVE)
        rtk_run_make_inconclusive(judged, "a finding (%s) couldn't be confirmed: %s", kind,
                                  again->reason);
    else
        rtk_run_make_inconclusive(judged, "a finding didn't come back in a fresh process (%s: %s)",
                                  kind, lost->message);
}

void rtk_confirm_in_place(const rtk_subject *subject, rtk_run_result *run) {
    if (!run->findings.count) return;
    rtk_subject quiet = *subject;
    quiet.echo = NULL;
    rtk_run_result again;
    rtk_supervise_once(&quiet, &(rtk_once_task){.follow = &run->choices}, &again);
    judge_return(run, &again, run);
    rtk_run_free(&again);
}

void rtk_confirm_and_illustrate(const rtk_subject *subject, rtk_run_result *run) {
    if (!run->findings.count) return;
    bool has_returned = false;
    if (rtk_can_illustrate(subject, run)) {
        rtk_subject quiet = *subject;
        quiet.echo = NULL;
        rtk_run_result again;
        rtk_illustrate_by(&quiet, run, &again);
        has_returned = !rtk_first_lost(run, &again);
        rtk_run_free(&again);
    }
    // A fault of the driver that draws must not cost a finding.
    if (!has_returned) rtk_confirm_in_place(subject, run);
}

static void run_traced(const rtk_subject *subject, rtk_once_task *once, rtk_trace **trace,
                       rtk_run_result *out) {
    if (trace) {
        rtk_trace_free(*trace);
        *trace = rtk_trace_create();
        once->events = rtk_collect_into(*trace);
    }
    rtk_supervise_once(subject, once, out);
}

// Makes the run whether or not it can be recorded, and is false if it can't. Leaves the recorder
// open in `once`, or NULL.
static bool run_recorded(const rtk_subject *subject, rtk_once_task *once, const char *recording,
                         rtk_trace **trace, rtk_run_result *out, rtk_error *error) {
    bool can_record = rtk_begin_recording(recording, &once->recorder, error);
    run_traced(subject, once, trace, out);
    if (!once->recorder || !rtk_recorder_has_failed(once->recorder)) return can_record;
    can_record = rtk_recorder_finish(once->recorder, out, error);
    once->recorder = NULL;
    // A recorder that fails stops its run, and that must not cost a finding. But the one run that
    // is meant to change the user's files is never repeated.
    if (once->follow || !subject->real_files) {
        rtk_run_free(out);
        run_traced(subject, once, trace, out);
    }
    return can_record;
}

// Once a run has changed the real files, no later run can start from the same files. So a rehearsal
// with private files comes first. If the rehearsal changes nothing, it is the run that counts.
// Otherwise the real run follows, and the rehearsal serves as the fresh process that confirms it.
bool rtk_run_and_confirm(const rtk_subject *subject, bool changes_files, const char *recording,
                         rtk_trace **trace, rtk_run_result *out, rtk_error *error) {
    if (trace) *trace = NULL;
    bool would_change = false;
    rtk_once_task once = {.would_change_files = &would_change};
    bool can_record = run_recorded(subject, &once, recording, trace, out, error);
    // With no recording and no finding the command only fails, so it had better change nothing.
    bool is_in_vain = !can_record && !out->findings.count;
    if (!would_change || !changes_files || is_in_vain || rtk_interrupted) {
        (once.recorder ? rtk_confirm_and_illustrate : rtk_confirm_in_place)(subject, out);
        return rtk_end_recording(once.recorder, out, error) && can_record;
    }

    rtk_run_result rehearsal = *out;
    if (once.recorder) rtk_recorder_discard(once.recorder);
    rtk_subject real = *subject;
    real.real_files = true;
    once = (rtk_once_task){0};
    can_record &= run_recorded(&real, &once, can_record ? recording : NULL, trace, out, error);
    judge_return(out, &rehearsal, out);
    rtk_run_free(&rehearsal);
    return rtk_end_recording(once.recorder, out, error) && can_record;
}

// Returns the run's id, or 0. A recording that can't be written shows as the varied run is
// recorded.
static int64_t record_reference(const rtk_subject *subject, const rtk_run_result *varied,
                                const char *recording) {
    rtk_choices choices = rtk_reference_choices(varied);
    rtk_once_task once = {.follow = &choices};
    rtk_run_result run;
    rtk_error unused;
    run_recorded(subject, &once, recording, NULL, &run, &unused);
    int64_t id = rtk_end_recording(once.recorder, &run, &unused) ? run.id : 0;
    rtk_run_free(&run);
    free(choices.items);
    return id;
}

bool rtk_confirm(const rtk_subject *subject, const rtk_run_result *seen, const char *recording,
                 rtk_run_result *out, rtk_error *error) {
    // It goes first, so that the newest run is the one with the finding.
    int64_t reference_id =
        recording && seen->verdict == RTK_DESYNC ? record_reference(subject, seen, recording) : 0;
    rtk_once_task once = {.follow = &seen->choices};
    bool can_record = run_recorded(subject, &once, recording, NULL, out, error);
    out->reference_id = reference_id;
    out->schedule = seen->schedule;
    out->budget = seen->budget;
    // A search doesn't report a finding twice, so a run that it calls inconclusive may really have
    // a finding. If the new run ends early too, and has findings, those stand.
    bool same_limit = seen->reason && out->reason && out->findings.count;
    if (seen->verdict == RTK_INCONCLUSIVE && !same_limit)
        rtk_run_make_inconclusive(out, "%s", seen->reason);
    else
        judge_return(seen, out, out);
    if (once.recorder && out->findings.count) rtk_illustrate(subject, out);
    return rtk_end_recording(once.recorder, out, error) && can_record;
}
