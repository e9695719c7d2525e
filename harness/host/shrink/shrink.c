// shrink.c: finds what to look for, has the passes look, and records their best in a fresh process.
#include "host/shrink/shrink.h"

#include <uv.h>

#include "common/strategies.h"
#include "host/binary/symbols.h"
#include "host/engine/confirm.h"
#include "host/engine/pictures.h"
#include "host/engine/shrink.h"
#include "host/shrink/passes.h"
#include "host/supervise/interrupt.h"

enum { FEWEST_RUNS = 100, TIMES_THE_RUNS_THAT_FOUND_IT = 5 };

static bool is_portable(const rtk_run_result *run) {
    return rtk_choices_are_portable(run->choices.items, run->choices.count);
}

// A finding's key holds for one build, so another must first play it all and show its own.
static void play_in_other_build(const rtk_subject *subject, const rtk_run_result *stored,
                                rtk_run_result *out) {
    rtk_subject other = *subject;
    if (!is_portable(stored)) {
        other.plan.strategy = RTK_STRATEGY_CANONICAL;
        other.plan.last_step = 0;
    }
    rtk_supervise_once(
        &other, &(rtk_once_task){.follow = is_portable(stored) ? &stored->choices : NULL}, out);
    rtk_resolve_sites(out);
}

static bool refuse(const rtk_shrink_task *task, const rtk_run_result *seen, rtk_error *error) {
    if (task->is_other_build)
        return rtk_fail(error, task->path, RTK_NOWHERE,
                        "this build has no finding on the play's input%s%s",
                        seen->reason ? ": " : "", seen->reason ? seen->reason : "");
    rtk_fail(error, task->path, RTK_NOWHERE, "the play has no finding to keep");
    return rtk_hint(error,
                    is_portable(seen)
                        ? "a build without --retake-light sees more; name one with -- PROGRAM"
                        : "`retake explore --from` searches a play for one");
}

static bool needs_search(const rtk_run_result *seen) {
    return seen->schedule > 1 || seen->verdict == RTK_UNINITIALIZED_READ;
}

static bool look(rtk_trials *trials, const rtk_original *original, const rtk_run_result *seen) {
    uint64_t runs = seen->schedule * TIMES_THE_RUNS_THAT_FOUND_IT;
    runs = trials->task->runs ? trials->task->runs : runs > FEWEST_RUNS ? runs : FEWEST_RUNS;
    if (!needs_search(seen) && rtk_shrink_guess(trials, original)) return true;
    // The finding may rest on a switch that real time caused.
    trials->runs = runs;
    trials->failed.count = 0;
    return rtk_shrink_guess(trials, original);
}

// The run is recorded only if it has the finding again.
static bool record(const rtk_trials *trials, const rtk_subject *subject, const rtk_choices *choices,
                   rtk_run_result *out, rtk_error *error) {
    rtk_once_task once = {.follow = choices};
    if (!rtk_begin_recording(trials->task->recording, &once.recorder, error)) return false;
    rtk_supervise_once(subject, &once, out);
    if (out->verdict == trials->found.kind && rtk_run_has_finding(out, &trials->found)) {
        rtk_illustrate(subject, out);
        return rtk_end_recording(once.recorder, out, error);
    }
    rtk_recorder_discard(once.recorder);
    rtk_run_make_inconclusive(out, "the %s didn't come back in a fresh process%s%s",
                              rtk_verdict_name(trials->sought->kind), out->reason ? ": " : "",
                              out->reason ? out->reason : "");
    return true;
}

static bool record_best(rtk_trials *trials, rtk_shrunk *out, rtk_error *error) {
    rtk_draft_tape(&trials->best, &out->tape);
    out->actions = rtk_play_actions(&out->tape);
    rtk_subject subject = rtk_trials_subject(trials, &trials->best, &out->tape);
    rtk_run_result found = {.choices = trials->choices, .verdict = trials->sought->kind}, simpler;
    bool is_simpler =
        trials->runs && !out->note && rtk_shrink(&subject, &found, &trials->found, &simpler);
    if (trials->runs) subject.plan.strategy = RTK_STRATEGY_FOLLOW;
    bool ok = record(trials, &subject, is_simpler ? &simpler.choices : &trials->choices, &out->run,
                     error);
    if (is_simpler) rtk_run_free(&simpler);
    return ok;
}

static bool record_as_it_was(const rtk_trials *trials, const rtk_run_result *seen, rtk_shrunk *out,
                             rtk_error *error) {
    out->actions = rtk_play_actions(&trials->task->stored->play);
    out->note = "nothing could be left out, since only the recorded schedule has the finding; "
                "--runs tries more schedules";
    return record(trials, trials->subject, &seen->choices, &out->run, error);
}

static bool shrink_seen(const rtk_subject *subject, const rtk_shrink_task *task,
                        const rtk_run_result *seen, rtk_shrunk *out, rtk_error *error) {
    rtk_trials trials = {subject, task, seen->findings.items, .found = seen->findings.items[0],
                         .until_ns = task->time_ns ? uv_hrtime() + task->time_ns : 0};
    const rtk_play *play = &task->stored->play;
    // Another build may get a little further than the recorded one.
    uint32_t furthest = (uint32_t)(play->frames.count + seen->play.frames.count) + 1;
    rtk_original original;
    rtk_original_read(play, trials.sought->frame < furthest ? trials.sought->frame : furthest,
                      &original);
    out->actions_before = original.actions.count;
    bool is_found = look(&trials, &original, seen), ok = true;
    if (is_found) rtk_shrink_reduce(&trials);
    out->trials = trials.count;
    if (rtk_trials_must_stop(&trials)) out->note = "shrinking was cut short, so less may do too";
    rtk_interrupted = 0;
    if (is_found)
        ok = record_best(&trials, out, error);
    else if (out->note)
        rtk_run_make_inconclusive(&out->run, "shrinking was cut short before any trial had the %s",
                                  rtk_verdict_name(trials.sought->kind));
    else
        ok = record_as_it_was(&trials, seen, out, error);
    if (out->run.verdict == RTK_INCONCLUSIVE) out->note = NULL;
    rtk_trials_free(&trials);
    rtk_original_free(&original);
    return ok;
}

bool rtk_shrink_play(const rtk_subject *subject, const rtk_shrink_task *task, rtk_shrunk *out,
                     rtk_error *error) {
    *out = (rtk_shrunk){0};
    rtk_interrupt_catch();
    rtk_run_result other = {0};
    if (task->is_other_build) play_in_other_build(subject, task->stored, &other);
    const rtk_run_result *seen = task->is_other_build ? &other : task->stored;
    bool ok = rtk_verdict_is_finding(seen->verdict) && seen->findings.count
                  ? shrink_seen(subject, task, seen, out, error)
                  : refuse(task, seen, error);
    rtk_run_free(&other);
    rtk_interrupt_release();
    return ok;
}

void rtk_shrunk_free(rtk_shrunk *shrunk) {
    rtk_run_free(&shrunk->run);
    rtk_play_free(&shrunk->tape);
    free(shrunk->actions.items);
}
