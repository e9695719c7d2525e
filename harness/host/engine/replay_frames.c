// replay_frames.c: the exact replay of a play passes only if every frame came back. With
// --inputs-only a difference is only noted, since a rebuilt game is meant to differ.
#include <inttypes.h>
#include <string.h>

#include "host/binary/light.h"
#include "host/engine/confirm.h"
#include "host/engine/pictures.h"
#include "host/engine/replay_ways.h"
#include "host/report/play.h"
#include "host/supervise/interrupt.h"

void rtk_replay_add_clause(rtk_text *text, const char *clause) {
    if (clause && *clause) rtk_text_printf(text, "%s%s", text->size ? "; " : "", clause);
}

static bool hashes_state(const rtk_play *play) {
    for (size_t i = 0; i < play->frames.count; i++)
        if (play->frames.items[i].state) return true;
    return false;
}

static void compare_ends(rtk_replayed *it, const rtk_run_result *stored,
                         const rtk_run_result *run) {
    if (run->verdict == RTK_INCONCLUSIVE || stored->verdict == RTK_INCONCLUSIVE) return;
    if (run->verdict != stored->verdict && !rtk_replay_may_lose_verdict(stored, &run->plan))
        rtk_text_printf(&it->departure,
                        "the replay departs at its end: the recorded verdict is %s, not %s",
                        rtk_verdict_name(stored->verdict), rtk_verdict_name(run->verdict));
    else if (strcmp(run->trace_hash, stored->trace_hash) != 0)
        rtk_text_puts(&it->departure, "the replay departs at its end: its last events differ");
}

static bool has_recorded_finding(const rtk_run_result *stored, const rtk_run_result *run) {
    return stored->findings.count && run->verdict == stored->verdict &&
           rtk_run_has_finding(run, stored->findings.items);
}

static void note_cut(rtk_replayed *it, const rtk_run_result *stored) {
    const rtk_play *play = &stored->play;
    if (play->is_cut && stored->reason) {
        rtk_replay_add_clause(&it->note, "the play was cut short: ");
        rtk_text_puts(&it->note, stored->reason);
    }
    if (!play->last_step || !play->frames.count) return;
    const rtk_frame *last = &play->frames.items[play->frames.count - 1];
    rtk_replay_add_clause(&it->note, "it ends ");
    rtk_text_printf(&it->note,
                    "%.1f s after frame %" PRIu32 "; if the game hung, --gdb stops there",
                    (double)(play->length_ns - last->time_ns) / 1e9, last->frame);
}

static void note_lesser_differences(rtk_replayed *it, const rtk_run_result *stored,
                                    const rtk_run_result *run) {
    rtk_replay_add_clause(&it->note, it->causes.bytes);
    rtk_play_changed_settings(&stored->play, &run->play, &it->note);
    note_cut(it, stored);
}

static void judge_exact(rtk_replayed *it, const rtk_run_result *stored, const char *changed,
                        rtk_run_result *run) {
    bool broke_off = run->verdict == RTK_INCONCLUSIVE;
    it->frame = rtk_play_departure(&stored->play, &run->play, !broke_off, &it->departure);
    if (!it->frame) {
        // If the game's state hashes all match, a different count of steps is only worth a note.
        bool is_minor = hashes_state(&stored->play) || has_recorded_finding(stored, run);
        rtk_text detour = {0};
        uint32_t frame = rtk_play_detour(&stored->play, &run->play, true, &detour);
        rtk_replay_add_clause(is_minor ? &it->note : &it->departure, detour.bytes);
        rtk_text_free(&detour);
        if (!is_minor) it->frame = frame;
    }
    if (!it->frame) compare_ends(it, stored, run);
    // With no hashes, nothing shows whether another build or other files led to the same game.
    bool is_unproven = changed && !hashes_state(&stored->play);
    if (!broke_off && !it->departure.size &&
        (!(it->causes.size || is_unproven) || has_recorded_finding(stored, run))) {
        note_lesser_differences(it, stored, run);
        return;
    }
    rtk_text reason = {0};
    rtk_replay_add_clause(&reason, changed);
    rtk_replay_add_clause(&reason, it->causes.bytes);
    rtk_replay_add_clause(&reason, it->departure.bytes);
    if (broke_off) rtk_replay_add_clause(&reason, run->reason);
    rtk_play_changed_settings(&stored->play, &run->play, &reason);
    if (changed) rtk_replay_add_clause(&reason, "--inputs-only plays a rebuilt game");
    rtk_run_make_inconclusive(run, "%s", reason.bytes);
    rtk_text_free(&reason);
}

static void note_differences(rtk_replayed *it, const rtk_run_result *stored,
                             const rtk_run_result *run) {
    it->frame = rtk_play_departure(&stored->play, &run->play, false, &it->departure);
    rtk_text drawn = {0};
    it->picture_frame = rtk_play_detour(&stored->play, &run->play, false, &drawn);
    rtk_replay_add_clause(&it->departure, drawn.bytes);
    rtk_text_free(&drawn);
    if (it->picture_frame && (!it->frame || it->picture_frame < it->frame))
        it->frame = it->picture_frame;
    rtk_replay_add_clause(&it->note, it->causes.bytes);
    rtk_play_changed_settings(&stored->play, &run->play, &it->note);
    rtk_replay_add_clause(&it->note, it->departure.bytes);
    if (run->verdict != RTK_OK || run->play.frames.count >= stored->play.frames.count) return;
    rtk_replay_add_clause(&it->note, "the game ended before ");
    rtk_text_printf(&it->note, "the input did, which has %zu frames", stored->play.frames.count);
}

// The recorded run up to the end of a frame, borrowing all that it has. Nothing is known of how
// such a part ends, so that is taken from the replay.
static rtk_run_result part_up_to(uint32_t frame, const rtk_run_result *stored,
                                 const rtk_run_result *run) {
    rtk_run_result part = *stored;
    while (rtk_play_last_frame(&part.play) > frame) part.play.frames.count--;
    part.play.last_step = 0;
    part.reason = NULL;
    part.verdict = run->verdict;
    memcpy(part.trace_hash, run->trace_hash, sizeof part.trace_hash);
    return part;
}

void rtk_replay_frames(const rtk_subject *subject, const rtk_replay_task *task,
                       rtk_recorder *recorder, rtk_replayed *out) {
    const rtk_run_result *stored = &task->stored->run;
    rtk_run_result *run = &out->run;
    rtk_once_task once = {.follow = task->inputs_only ? NULL : &stored->choices,
                          .recorder = recorder,
                          .hashes = true,
                          .pictures = task->pictures};
    uint32_t last = rtk_play_last_frame(&stored->play);
    bool is_part = task->last_frame && task->last_frame <= last;
    rtk_subject bounded = *subject;
    if (is_part) bounded.plan.frames = task->last_frame;
    subject = &bounded;
    rtk_run_with_pictures(subject, &once, run);
    rtk_stored_run part = {.run = part_up_to(is_part ? task->last_frame : last, stored, run)};
    rtk_replay_task part_task = *task;
    if (is_part) {
        stored = &part.run;
        part_task.stored = &part;
        task = &part_task;
        rtk_text_printf(&out->note, "--frames ends the replay after frame %" PRIu32 " of %" PRIu32,
                        task->last_frame, last);
    }
    rtk_play_changed_files(&stored->play, &run->play, &out->files, &out->causes);
    bool left_gdb_early = subject->debugger && run->reason && !run->stopped_itself;
    if (task->inputs_only) {
        rtk_subject without_gdb = *subject;
        without_gdb.debugger = NULL;
        if (!left_gdb_early) rtk_confirm_in_place(&without_gdb, run);
        note_differences(out, stored, run);
    } else if (!left_gdb_early && !rtk_interrupted) {
        if (!rtk_choices_are_portable(stored->choices.items, stored->choices.count))
            judge_exact(out, stored, task->changed, run);
        else if (rtk_replay_judge_portable(out, subject, task))
            note_lesser_differences(out, stored, run);
        run->schedule = stored->schedule;
        run->budget = stored->budget;
    }
    if (run->verdict != RTK_INCONCLUSIVE && run->is_light)
        rtk_replay_add_clause(&out->note, RTK_NOTE_ON_LIGHT);
}
