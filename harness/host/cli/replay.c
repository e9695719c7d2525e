// replay.c: `retake replay`: a recorded run again, from the recording alone. It passes only if
// every event and the verdict came back.
#include <inttypes.h>
#include <string.h>

#include "host/base/words.h"
#include "host/cli/command.h"
#include "host/cli/from.h"
#include "host/cli/replay_play.h"
#include "host/cli/terminal.h"
#include "host/engine/confirm.h"
#include "host/report/collect.h"
#include "host/report/finding.h"
#include "host/supervise/interrupt.h"

typedef struct comparison {
    const rtk_run *stored;
    const rtk_trace *trace; // The stored run's.
    size_t matched;
    rtk_text departure;
} comparison;

static bool same_event(const rtk_trace_event *a, const rtk_trace_event *b) {
    return a->frame == b->frame && a->depth == b->depth && strcmp(a->thread, b->thread) == 0 &&
           strcmp(a->event, b->event) == 0 && strcmp(a->object, b->object) == 0 &&
           strcmp(a->detail, b->detail) == 0;
}

static void describe_event(const rtk_trace_event *event, rtk_text *out) {
    if (!event) {
        rtk_text_puts(out, "no more");
        return;
    }
    rtk_text_printf(out, "`%s %s%s%s%s%s` in frame %" PRIu32, event->thread, event->event,
                    event->object[0] ? " " : "", event->object, event->detail[0] ? " " : "",
                    event->detail, event->frame);
}

// Either event is NULL where its run has ended.
static void depart(comparison *it, const rtk_trace_event *recorded, const rtk_trace_event *now) {
    rtk_text_printf(&it->departure, "the replay departs at event %zu: the recording has ",
                    it->matched + 1);
    describe_event(recorded, &it->departure);
    rtk_text_puts(&it->departure, ", and the replay has ");
    describe_event(now, &it->departure);
    if (recorded && now && recorded->depth != now->depth)
        rtk_text_puts(&it->departure, ", at another depth");
}

static bool compare(void *context, const rtk_event *event) {
    comparison *it = context;
    if (it->departure.size) return true;
    rtk_trace_event now = rtk_trace_event_of(event);
    if (it->matched < rtk_trace_count(it->trace)) {
        rtk_trace_event recorded = rtk_trace_at(it->trace, it->matched);
        if (same_event(&recorded, &now))
            it->matched++;
        else
            depart(it, &recorded, &now);
        return true;
    }
    // Past the point where the recorded run was cut short, this would be some other run.
    if (it->stored->verdict == RTK_INCONCLUSIVE) return false;
    depart(it, NULL, &now);
    return true;
}

static void judge(comparison *it, rtk_run *run) {
    const rtk_run *stored = it->stored;
    bool broke_off = run->verdict == RTK_INCONCLUSIVE;
    if (!it->departure.size && it->matched < rtk_trace_count(it->trace)) {
        rtk_trace_event recorded = rtk_trace_at(it->trace, it->matched);
        depart(it, &recorded, NULL);
    }
    if (broke_off && rtk_interrupted) return;
    if (it->departure.size)
        rtk_run_give_up(run, "%s%s%s", it->departure.bytes, broke_off ? "; " : "",
                        broke_off ? run->reason : "");
    else if (stored->verdict == RTK_INCONCLUSIVE)
        rtk_run_give_up(run, "every recorded event came back, but that run was inconclusive: %s",
                        stored->reason ? stored->reason : "it was cut short");
    else if (!broke_off && run->verdict != stored->verdict)
        rtk_run_give_up(run, "the replay departs at its end: the recorded verdict is %s, not %s",
                        rtk_verdict_name(stored->verdict), rtk_verdict_name(run->verdict));
}

// gdb shows where a finding is, but not what it is.
static void introduce(const rtk_run *stored, const rtk_recorded_subject *loaded) {
    rtk_text text = {0};
    for (size_t i = 0; i < stored->findings.count; i++)
        rtk_finding_format_once(stored, &stored->findings.items[i], rtk_wants_colour(stdout),
                                &text);
    if (loaded->changed.size) {
        rtk_text_puts(&text, "note: ");
        rtk_put_printable(&text, loaded->changed.bytes);
        rtk_text_puts(&text, "\n");
    }
    rtk_print(stdout, &text);
    fflush(stdout);
}

static void print_replay(const rtk_options *options, const rtk_recorded_subject *loaded,
                         const comparison *compared, const rtk_run *run) {
    rtk_outcome outcome =
        rtk_outcome_of(run, options->db ? options->db : options->operands.items[0]);
    outcome.always_show_output = true;
    outcome.findings_were_shown = options->gdb;
    outcome.changed = loaded->changed.bytes;
    // With few probes or none, the events say little.
    if (!run->reason && !outcome.changed && !run->target.scenario &&
        run->steps != compared->stored->steps)
        outcome.note = "the run took other steps than the recorded one, so some input has changed";
    rtk_text detail = {0};
    rtk_put_count(&detail, run->event_count, "event");
    rtk_text_printf(&detail, " as recorded, trace hash %s", run->trace_hash);
    bool same = compared->departure.size == 0;
    if (same) outcome.detail = detail.bytes;
    rtk_print_outcome(options->json, same && !options->gdb ? compared->trace : NULL, &outcome);
    rtk_text_free(&detail);
}

static rtk_exit replay_run(const rtk_options *options, const rtk_recorded_subject *loaded,
                           comparison *compared, rtk_error *error) {
    const rtk_run *stored = compared->stored;
    rtk_progress_line progress = rtk_progress_begin();
    rtk_subject subject = loaded->subject;
    if (!options->gdb) subject.progress = rtk_progress_of_subject(&progress);
    rtk_once once = {.follow = &stored->choices, .events = {compare, compared}};
    if (!rtk_begin_recording(options->db, &once.recorder, error)) return RTK_EXIT_ERROR;

    rtk_run run;
    rtk_interrupt_catch();
    rtk_supervise_once(&subject, &once, &run);
    bool left_early =
        options->gdb && run.reason && !run.stopped_itself && !compared->departure.size;
    if (!left_early) judge(compared, &run);
    if (loaded->changed.size && run.verdict == RTK_INCONCLUSIVE)
        rtk_run_give_up(&run, "%s; %s", loaded->changed.bytes, run.reason);
    run.id = stored->id;
    run.schedule = stored->schedule;
    run.budget = stored->budget;
    bool ok = rtk_end_recording(once.recorder, &run, error);
    rtk_interrupt_release();
    rtk_progress_clear(&progress);

    if (ok) print_replay(options, loaded, compared, &run);
    rtk_exit status = ok ? rtk_exit_for(run.verdict) : RTK_EXIT_ERROR;
    rtk_run_free(&run);
    return status;
}

static bool check_usage(const rtk_options *options, rtk_error *error) {
    if (options->frame && !options->gdb)
        return rtk_fail(error, NULL, RTK_NOWHERE, "--frame needs --gdb");
    if (!options->gdb || (!options->json && !options->db)) return true;
    return rtk_fail(error, NULL, RTK_NOWHERE, "--gdb can't be used with %s",
                    options->json ? "--json" : "--db");
}

// Read whole and closed first, since --db may name the same file. A play is compared by its frames,
// so its events, of which there may be millions, are left where they are.
static bool load(const rtk_options *options, rtk_run *stored, rtk_trace *trace, rtk_error *error) {
    const char *path = options->operands.items[0];
    rtk_recording *recording = rtk_recording_open(path, error);
    bool ok = recording && rtk_recording_run(recording, (int64_t)options->run, stored, error) &&
              (stored->play.is_play ||
               rtk_recording_events(recording, stored, rtk_collect_into(trace), error));
    rtk_recording_close(recording);
    rtk_trace_set_verdict(trace, stored->verdict);
    return ok && (!options->inputs_only || rtk_from_check_play(path, stored, error));
}

static rtk_exit replay(const rtk_options *options, rtk_error *error) {
    if (!check_usage(options, error)) return RTK_EXIT_ERROR;
    rtk_run stored = {0};
    rtk_trace *trace = rtk_trace_create();
    comparison compared = {.stored = &stored, .trace = trace};
    rtk_recorded_subject loaded = {0};
    rtk_exit status = RTK_EXIT_ERROR;
    if (load(options, &stored, trace, error) &&
        rtk_recorded_subject_load(options, &stored, &loaded, error)) {
        if (options->gdb && !options->inputs_only) introduce(&stored, &loaded);
        status = stored.play.is_play ? rtk_replay_play(options, &loaded, &stored, error)
                                     : replay_run(options, &loaded, &compared, error);
    }
    rtk_recorded_subject_free(&loaded);
    rtk_text_free(&compared.departure);
    rtk_trace_free(trace);
    rtk_run_free(&stored);
    return status;
}

const rtk_command rtk_command_replay = {
    .name = "replay",
    .operands = "FILE.db",
    .summary = "run a recorded schedule again",
    .description =
        "Runs a recorded run again, from its stored target, settings and choices, and\n"
        "compares each event with the recording. A replay that departs says where, and\n"
        "is inconclusive. Nothing is written, unless --db names a file to add it to.\n"
        "`-- PROGRAM` or --player takes the place of the recorded binary.\n"
        "A play from `retake record` needs no display, and doesn't wait for the clock.\n",
    .examples = "  retake replay .retake/loader.racy.db\n"
                "  retake replay ci-failure.db --run 2 --json\n"
                "  retake replay .retake/tests.db --gdb\n"
                "  retake replay ci-failure.db -- build/tests\n"
                "  retake replay play.db --inputs-only -- build/game\n",
    .least_operands = 1,
    .most_operands = 1,
    .options = RTK_OPT(RUN) | RTK_OPT(DB) | RTK_OPT(TIMEOUT) | RTK_OPT(PLAYER) | RTK_OPT(GDB) |
               RTK_OPT(FRAME) | RTK_OPT(BACKEND) | RTK_OPT(INPUTS_ONLY) | RTK_OPT(REAL_FILES) |
               RTK_TAKES_PROGRAM,
    .run = replay,
};
