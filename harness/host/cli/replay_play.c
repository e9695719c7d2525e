// replay_play.c: an exact replay passes only if every frame came back. With --inputs-only a
// difference is only noted, since a rebuilt game is meant to differ.
#include "host/cli/replay_play.h"

#include <inttypes.h>
#include <string.h>

#include "host/cli/terminal.h"
#include "host/engine/confirm.h"
#include "host/report/play.h"
#include "host/supervise/interrupt.h"

typedef struct comparison {
    const rtk_run *stored;
    uint32_t frame; // The first that differs, or 0.
    rtk_strings files;
    rtk_text causes, departure; // What has changed, and how that showed.
    rtk_text note;
} comparison;

static void add_clause(rtk_text *text, const char *clause) {
    if (clause && *clause) rtk_text_printf(text, "%s%s", text->size ? "; " : "", clause);
}

static bool hashes_state(const rtk_play *play) {
    for (size_t i = 0; i < play->frames.count; i++)
        if (play->frames.items[i].state) return true;
    return false;
}

static void compare_ends(comparison *it, const rtk_run *run) {
    const rtk_run *stored = it->stored;
    if (run->verdict == RTK_INCONCLUSIVE || stored->verdict == RTK_INCONCLUSIVE) return;
    if (run->verdict != stored->verdict)
        rtk_text_printf(&it->departure,
                        "the replay departs at its end: the recorded verdict is %s, not %s",
                        rtk_verdict_name(stored->verdict), rtk_verdict_name(run->verdict));
    else if (strcmp(run->trace_hash, stored->trace_hash) != 0)
        rtk_text_puts(&it->departure, "the replay departs at its end: its last events differ");
}

static bool has_recorded_finding(const rtk_run *stored, const rtk_run *run) {
    return stored->findings.count && run->verdict == stored->verdict &&
           rtk_run_has_finding(run, stored->findings.items);
}

static void note_cut(comparison *it) {
    const rtk_run *stored = it->stored;
    const rtk_play *play = &stored->play;
    if (play->is_cut && stored->reason) {
        add_clause(&it->note, "the play was cut short: ");
        rtk_text_puts(&it->note, stored->reason);
    }
    if (!play->last_step || !play->frames.count) return;
    const rtk_frame *last = &play->frames.items[play->frames.count - 1];
    add_clause(&it->note, "it ends ");
    rtk_text_printf(&it->note,
                    "%.1f s after frame %" PRIu32 "; if the game hung, --gdb stops there",
                    (double)(play->length_ns - last->time_ns) / 1e9, last->frame);
}

static void judge_exact(comparison *it, const rtk_recorded_subject *loaded, rtk_run *run) {
    const rtk_run *stored = it->stored;
    bool broke_off = run->verdict == RTK_INCONCLUSIVE;
    it->frame = rtk_play_departure(&stored->play, &run->play, !broke_off, &it->departure);
    if (!it->frame) {
        // Hashes that all match say more than steps do.
        bool is_minor = hashes_state(&stored->play) || has_recorded_finding(stored, run);
        uint32_t frame =
            rtk_play_detour(&stored->play, &run->play, true, is_minor ? &it->note : &it->departure);
        if (!is_minor) it->frame = frame;
    }
    if (!it->frame) compare_ends(it, run);
    // With no hashes, nothing shows whether another build or other files led to the same game.
    bool is_unproven = loaded->changed.size && !hashes_state(&stored->play);
    if (!broke_off && !it->departure.size &&
        (!(it->causes.size || is_unproven) || has_recorded_finding(stored, run))) {
        add_clause(&it->note, it->causes.bytes);
        rtk_play_changed_settings(&stored->play, &run->play, &it->note);
        note_cut(it);
        return;
    }
    rtk_text reason = {0};
    add_clause(&reason, loaded->changed.bytes);
    add_clause(&reason, it->causes.bytes);
    add_clause(&reason, it->departure.bytes);
    if (broke_off) add_clause(&reason, run->reason);
    rtk_play_changed_settings(&stored->play, &run->play, &reason);
    if (loaded->changed.size) add_clause(&reason, "--inputs-only plays a rebuilt game");
    rtk_run_give_up(run, "%s", reason.bytes);
    rtk_text_free(&reason);
}

static void note_differences(comparison *it, const rtk_run *run) {
    it->frame = rtk_play_departure(&it->stored->play, &run->play, false, &it->departure);
    if (!it->frame && !hashes_state(&it->stored->play))
        it->frame = rtk_play_detour(&it->stored->play, &run->play, false, &it->departure);
    add_clause(&it->note, it->causes.bytes);
    rtk_play_changed_settings(&it->stored->play, &run->play, &it->note);
    add_clause(&it->note, it->departure.bytes);
    if (run->verdict != RTK_OK || run->play.frames.count >= it->stored->play.frames.count) return;
    add_clause(&it->note, "the game ended before ");
    rtk_text_printf(&it->note, "the input did, which has %zu frames",
                    it->stored->play.frames.count);
}

static void print_replay(const rtk_options *options, const rtk_recorded_subject *loaded,
                         const comparison *compared, const rtk_run *run) {
    bool is_recorded = options->db || !options->inputs_only;
    const char *recording = options->db ? options->db : options->operands.items[0];
    rtk_outcome outcome = rtk_outcome_of(run, is_recorded ? recording : NULL);
    outcome.findings_were_shown = options->gdb && !options->inputs_only;
    outcome.output_was_shown = true;
    if (!options->inputs_only || options->json) outcome.changed = loaded->changed.bytes;
    outcome.note = compared->note.bytes;
    outcome.departed_frame = compared->frame;
    outcome.changed_files = compared->files;
    rtk_text detail = {0};
    rtk_play_describe(&run->play, &detail);
    rtk_text_printf(&detail, "%s, trace hash %s",
                    options->inputs_only ? " on the recorded input" : " as recorded",
                    run->trace_hash);
    if (run->verdict != RTK_INCONCLUSIVE) outcome.detail = detail.bytes;
    rtk_print_outcome(options->json, NULL, &outcome);
    rtk_text_free(&detail);
}

rtk_exit rtk_replay_play(const rtk_options *options, const rtk_recorded_subject *loaded,
                         const rtk_run *stored, rtk_error *error) {
    rtk_subject subject = loaded->subject;
    subject.echo = options->json ? NULL : stdout;
    rtk_once once = {.follow = options->inputs_only ? NULL : &stored->choices, .hashes = true};
    if (!rtk_begin_recording(options->db, &once.recorder, error)) return RTK_EXIT_ERROR;

    rtk_run run;
    comparison compared = {.stored = stored};
    rtk_interrupt_catch();
    rtk_supervise_once(&subject, &once, &run);
    rtk_play_changed_files(&stored->play, &run.play, &compared.files, &compared.causes);
    bool left_early = options->gdb && run.reason && !run.stopped_itself;
    subject.debugger = NULL;
    if (options->inputs_only) {
        if (!left_early) rtk_confirm_in_place(&subject, &run);
        note_differences(&compared, &run);
    } else if (!left_early && !rtk_interrupted) {
        judge_exact(&compared, loaded, &run);
        run.schedule = stored->schedule;
        run.budget = stored->budget;
    }
    if (!options->inputs_only) run.id = stored->id;
    bool ok = rtk_end_recording(once.recorder, &run, error);
    rtk_interrupt_release();

    if (ok) print_replay(options, loaded, &compared, &run);
    rtk_exit status = ok ? rtk_exit_for(run.verdict) : RTK_EXIT_ERROR;
    free(compared.files.items);
    rtk_text_free(&compared.causes);
    rtk_text_free(&compared.departure);
    rtk_text_free(&compared.note);
    rtk_run_free(&run);
    return status;
}
