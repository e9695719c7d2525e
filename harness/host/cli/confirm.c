// confirm.c: keeps the promise that no finding is flaky.
#include "host/cli/confirm.h"

#include "host/binary/symbols.h"
#include "host/report/collect.h"
#include "host/supervise/interrupt.h"

bool rtk_begin_recording(const char *recording, rtk_recorder **out, rtk_error *error) {
    *out = recording ? rtk_recorder_open(recording, &rtk_interrupted, error) : NULL;
    return !recording || *out;
}

bool rtk_end_recording(rtk_recorder *recorder, rtk_run *run, rtk_error *error) {
    rtk_resolve_sites(run);
    return !recorder || rtk_recorder_finish(recorder, run, error);
}

// `judged` is one of the other two.
static void judge_return(const rtk_run *seen, const rtk_run *again, rtk_run *judged) {
    const rtk_finding *lost = rtk_first_lost(seen, again);
    if (!lost) return;
    const char *kind = rtk_verdict_name(lost->kind);
    if (again->verdict == RTK_INCONCLUSIVE)
        rtk_run_give_up(judged, "a finding (%s) couldn't be confirmed: %s", kind, again->reason);
    else
        rtk_run_give_up(judged, "a finding didn't come back in a fresh process (%s: %s)", kind,
                        lost->message);
}

void rtk_confirm_in_place(const rtk_subject *subject, rtk_run *run) {
    if (!run->findings.count) return;
    rtk_subject quiet = *subject;
    quiet.echo = NULL;
    rtk_run again;
    rtk_supervise_once(&quiet, &(rtk_once){.follow = &run->choices}, &again);
    judge_return(run, &again, run);
    rtk_run_free(&again);
}

static bool begin_once(const char *recording, rtk_trace **trace, rtk_once *once, rtk_error *error) {
    if (trace) {
        rtk_trace_free(*trace);
        *trace = rtk_trace_create();
    }
    *once = (rtk_once){.events = rtk_collect_into(trace ? *trace : NULL)};
    return rtk_begin_recording(recording, &once->recorder, error);
}

// Once a run has changed the real files, no other can start from the same ones. So the private run
// comes first. If it changes nothing, it is the run. Otherwise the real run follows, and the
// private one is the fresh process that confirms its findings.
bool rtk_run_and_confirm(const rtk_subject *subject, bool changes_files, const char *recording,
                         rtk_trace **trace, rtk_run *out, rtk_error *error) {
    *out = (rtk_run){0};
    if (trace) *trace = NULL;
    rtk_once once;
    if (!begin_once(recording, trace, &once, error)) return false;
    bool would_change = false;
    once.would_change_files = &would_change;
    rtk_supervise_once(subject, &once, out);
    if (!would_change || !changes_files || rtk_interrupted) {
        rtk_confirm_in_place(subject, out);
        return rtk_end_recording(once.recorder, out, error);
    }

    rtk_run rehearsal = *out;
    *out = (rtk_run){0};
    rtk_recorder_discard(once.recorder);
    bool ok = begin_once(recording, trace, &once, error);
    if (ok) {
        rtk_subject real = *subject;
        real.real_files = true;
        rtk_supervise_once(&real, &once, out);
        judge_return(out, &rehearsal, out);
        ok = rtk_end_recording(once.recorder, out, error);
    }
    rtk_run_free(&rehearsal);
    return ok;
}

bool rtk_confirm(const rtk_subject *subject, const rtk_run *seen, const char *recording,
                 rtk_run *out, rtk_error *error) {
    *out = (rtk_run){0};
    rtk_once once = {.follow = &seen->choices};
    bool can_record = rtk_begin_recording(recording, &once.recorder, error);
    rtk_supervise_once(subject, &once, out);
    // A recorder that fails stops its run, and that must not cost the finding.
    if (once.recorder && rtk_recorder_has_failed(once.recorder)) {
        can_record = rtk_recorder_finish(once.recorder, out, error);
        rtk_run_free(out);
        once = (rtk_once){.follow = &seen->choices};
        rtk_supervise_once(subject, &once, out);
    }
    out->schedule = seen->schedule;
    out->budget = seen->budget;
    // A search passes over findings that it has had before, so its `inconclusive` may hide one.
    bool same_limit = seen->reason && out->reason && out->findings.count;
    if (seen->verdict == RTK_INCONCLUSIVE && !same_limit)
        rtk_run_give_up(out, "%s", seen->reason);
    else
        judge_return(seen, out, out);
    return rtk_end_recording(once.recorder, out, error) && can_record;
}
