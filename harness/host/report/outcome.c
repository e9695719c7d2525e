// outcome.c: the report that `run`, `explore`, `replay` and `show` end with.
#include "host/report/outcome.h"

#include <assert.h>
#include <inttypes.h>

#include "host/base/words.h"
#include "host/report/finding.h"

enum { TAIL_LINES = 20 };

rtk_outcome rtk_outcome_of(const rtk_run_result *run, const char *recording) {
    bool is_weak = false;
    for (size_t i = 0; i < run->choices.count; i++)
        is_weak |= run->choices.items[i].kind == RTK_CHOICE_WEAK;
    return (rtk_outcome){
        .claim.is_weak = is_weak,
        .verdict = run->verdict,
        .reason = run->reason,
        .runs = 1,
        .first_failing_run = rtk_verdict_is_finding(run->verdict),
        .steps = run->steps,
        .seed = run->plan.seed,
        .limited_runs = run->met_limit,
        .suppressed = rtk_plan_suppressed(&run->plan),
        .recording = recording,
        .recorded = run,
        .recorded_count = 1,
    };
}

static bool is_repeat(const rtk_outcome *outcome, size_t run, const rtk_finding *finding) {
    for (size_t earlier = 0; earlier < run; earlier++)
        if (rtk_run_has_finding(&outcome->recorded[earlier], finding)) return true;
    return false;
}

static void put_output(const rtk_text *output, size_t most_lines, rtk_text *out) {
    if (output->size == 0) return;
    size_t start = output->size - 1;
    for (size_t lines = 0; start > 0; start--)
        if (output->bytes[start - 1] == '\n' && ++lines == most_lines) break;
    if (start)
        rtk_text_printf(out, "output, last %zu lines:\n", most_lines);
    else
        rtk_text_puts(out, "output:\n");
    rtk_put_indented(out, "  ", output->bytes + start, output->size - start);
}

void rtk_output_format(const rtk_text *output, rtk_text *out) {
    put_output(output, TAIL_LINES, out);
}

void rtk_stacks_format(const rtk_run_result *run, rtk_text *out) {
    if (!run->stacks.count || !run->stacks.items->site_count) return;
    rtk_text_puts(out, "the threads, as the run ended");
    if (run->schedule) rtk_text_printf(out, " (schedule %" PRIu64 ")", run->schedule);
    rtk_text_puts(out, ":\n");
    rtk_sites_format(run, run->stacks.items, out);
}

void rtk_picture_format(const char *recording, const rtk_run_result *run, rtk_text *out) {
    const rtk_kept_picture *picture = rtk_play_finding_picture(&run->play);
    if (!picture || !recording || !run->findings.count) return;
    rtk_text_puts(out, "picture: ");
    if (run->play.picture_file) {
        rtk_put_printable(out, run->play.picture_file);
        rtk_text_printf(out, " (frame %" PRIu32 ")\n", picture->frame);
        return;
    }
    rtk_text_puts(out, "retake show ");
    rtk_put_shell_path(out, recording);
    rtk_text_printf(out, " --run %" PRId64 " --format png -o %06" PRIu32 ".png\n", run->id,
                    picture->frame);
}

static void put_reason(const char *reason, bool decisive, bool colour, rtk_text *out) {
    if (!reason) return;
    rtk_put_toned(out, colour, RTK_TONE_DOUBT, decisive ? "inconclusive" : "ended early");
    rtk_text_puts(out, ": ");
    rtk_put_printable(out, reason);
    rtk_text_puts(out, "\n");
}

static void put_note(const char *note, rtk_text *out) {
    rtk_text_puts(out, "note: ");
    rtk_put_printable(out, note);
    rtk_text_puts(out, "\n");
}

static void put_verdict(const rtk_outcome *outcome, bool colour, rtk_text *out) {
    bool doubt = outcome->verdict == RTK_INCONCLUSIVE;
    if (outcome->output && outcome->reason) rtk_output_format(outcome->output, out);
    if (outcome->changed && !doubt) put_note(outcome->changed, out);
    if (outcome->note) put_note(outcome->note, out);
    if (outcome->suppressed) {
        rtk_text_puts(out, "suppressed: ");
        rtk_put_count(out, outcome->suppressed, "finding");
        rtk_text_puts(out, "\n");
    }
    put_reason(outcome->reason, doubt, colour, out);
    rtk_text_puts(out, "verdict: ");
    rtk_tone tone = doubt ? RTK_TONE_DOUBT : outcome->verdict ? RTK_TONE_BAD : RTK_TONE_GOOD;
    rtk_put_toned(out, colour, tone, rtk_verdict_name(outcome->verdict));
    if (outcome->detail) rtk_text_printf(out, " (%s)", outcome->detail);
    rtk_text_puts(out, "\n");
}

static void put_findings(const rtk_outcome *outcome, size_t index, bool colour, rtk_text *out) {
    const rtk_run_result *run = &outcome->recorded[index];
    for (size_t i = 0; i < run->findings.count && !outcome->findings_were_shown; i++) {
        const rtk_finding *finding = &run->findings.items[i];
        if (is_repeat(outcome, index, finding)) continue;
        if (!rtk_finding_format_once(run, finding, colour, out)) continue;
        rtk_finding_hint_why(outcome->recording, run, finding, out);
    }
    rtk_picture_format(outcome->recording, run, out);
    if (outcome->pictures) rtk_text_puts(out, outcome->pictures);
    if (run->verdict == RTK_INCONCLUSIVE) rtk_stacks_format(run, out);
    if (outcome->output_was_shown) return;
    if (outcome->always_show_output)
        put_output(&run->output, SIZE_MAX, out);
    else if (run->verdict != RTK_OK)
        rtk_output_format(&run->output, out);
}

static void put_replay(const rtk_outcome *outcome, size_t index, rtk_text *out) {
    if (!outcome->recording) return;
    rtk_text_puts(out, "replay: ");
    rtk_replay_command(outcome->recording, &outcome->recorded[index], out);
    rtk_text_puts(out, "\n");
}

void rtk_outcome_format(const rtk_outcome *outcome, bool colour, rtk_text *out) {
    if (outcome->recorded_count == 1) {
        put_findings(outcome, 0, colour, out);
        put_verdict(outcome, colour, out);
        put_replay(outcome, 0, out);
        return;
    }
    // With several runs the verdict leads, so that each run's findings end with its own command.
    put_verdict(outcome, colour, out);
    for (size_t i = 0; i < outcome->recorded_count; i++) {
        const rtk_run_result *run = &outcome->recorded[i];
        rtk_text_puts(out, "\n");
        put_findings(outcome, i, colour, out);
        put_reason(run->reason, run->verdict == RTK_INCONCLUSIVE, colour, out);
        put_replay(outcome, i, out);
    }
}

static void play_json(rtk_json *json, const rtk_outcome *outcome, const rtk_play *play) {
    rtk_json_number(json, "frames", play->frames.count);
    rtk_json_number(json, "time_ns", play->length_ns);
    rtk_json_bool(json, "cut_short", play->is_cut);
    rtk_json_optional_number(json, "departed_frame", outcome->departed_frame, 0);
    rtk_json_string(json, "note", outcome->note);
    rtk_json_string(json, "picture", play->picture_file);
    rtk_json_begin_array(json, "changed_files");
    for (size_t i = 0; i < outcome->changed_files.count; i++)
        rtk_json_string(json, NULL, outcome->changed_files.items[i]);
    rtk_json_end_array(json);
}

static void stacks_json(rtk_json *json, const rtk_outcome *outcome) {
    for (size_t i = 0; i < outcome->recorded_count; i++) {
        const rtk_run_result *run = &outcome->recorded[i];
        if (!run->stacks.count) continue;
        rtk_json_begin_object(json, "stacks");
        rtk_sites_json(json, run, run->stacks.items);
        rtk_json_end_object(json);
        return;
    }
    rtk_json_string(json, "stacks", NULL);
}

void rtk_outcome_json(rtk_json *json, const rtk_outcome *outcome) {
    assert(outcome->recorded || outcome->recorded_count == 0);
    const rtk_run_result *first = outcome->recorded_count ? outcome->recorded : NULL;
    const char *recording = first ? outcome->recording : NULL;
    rtk_json_string(json, "verdict", rtk_verdict_name(outcome->verdict));
    rtk_json_number(json, "runs", outcome->runs);
    rtk_json_optional_number(json, "first_failing_run", outcome->first_failing_run, 0);
    rtk_json_number(json, "steps", outcome->steps);
    rtk_json_number(json, "seed", outcome->seed);
    rtk_claim_json(json, &outcome->claim);
    rtk_json_string(json, "backend", outcome->backend);
    rtk_json_string(json, "trace_hash", first ? first->trace_hash : NULL);
    rtk_json_string(json, "recording", recording);
    rtk_json_optional_number(json, "run", first ? (uint64_t)first->id : 0, 0);
    rtk_replay_json(json, recording, first);
    rtk_json_string(json, "reason", outcome->reason);
    rtk_json_number(json, "limited_runs", outcome->limited_runs);
    stacks_json(json, outcome);
    rtk_json_number(json, "suppressed", outcome->suppressed);
    rtk_json_bool(json, "binary_changed", outcome->changed != NULL);
    if (first && first->play.is_play) play_json(json, outcome, &first->play);
    const rtk_text *output = first ? &first->output : outcome->output;
    rtk_json_bytes(json, "output", output ? rtk_text_string(output) : "",
                   output ? output->size : 0);

    rtk_json_begin_array(json, "findings");
    for (size_t index = 0; index < outcome->recorded_count; index++) {
        const rtk_run_result *run = &outcome->recorded[index];
        for (size_t i = 0; i < run->findings.count; i++)
            if (!is_repeat(outcome, index, &run->findings.items[i]))
                rtk_finding_json(json, recording, run, &run->findings.items[i]);
    }
    rtk_json_end_array(json);
}
