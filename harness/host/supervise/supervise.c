// supervise.c: has a subject make one run or shrink one, and judges whether it saw that through.
#include "host/supervise/supervise.h"

#include <string.h>
#include <uv.h>

#include "common/strategies.h"
#include "host/binary/build.h"
#include "host/supervise/listing.h"
#include "host/supervise/service.h"
#include "host/supervise/skips.h"
#include "host/supervise/tracing.h"

const char *const rtk_backend_names[] = {[RTK_BACKEND_AUTO] = "auto",
                                         [RTK_BACKEND_THREADS] = "threads",
                                         [RTK_BACKEND_FORK] = "fork",
                                         [RTK_BACKEND_FIBERS] = "fibers",
                                         NULL};

static void note_build(rtk_run_result *run, const char *path) {
    for (size_t i = 0; i < run->builds.count; i++)
        if (strcmp(run->builds.items[i].path, path) == 0) return;
    char hash[RTK_HASH_TEXT];
    if (rtk_build_hash(path, hash))
        RTK_PUSH(&run->builds, (rtk_build){rtk_run_keep(run, path), rtk_run_keep(run, hash)});
}

static void note_builds(const rtk_intake *intake, rtk_run_result *run) {
    if (!run->target.binary) return;
    note_build(run, run->target.binary);
    char *real = realpath(run->target.binary, NULL);
    for (size_t i = 0; i < intake->modules.count; i++) {
        const char *path = intake->modules.items[i].path;
        if ((!real || strcmp(path, real) != 0) && rtk_build_is_instrumented(path))
            note_build(run, path);
    }
    free(real);
}

static void leave_unfinished(rtk_run_result *run) {
    run->reason = RTK_REASON_LEFT_GDB;
    run->verdict =
        run->findings.count ? run->findings.items[run->findings.count - 1].kind : RTK_INCONCLUSIVE;
}

// The program exits with 0 once its run has ended. A script that started it goes on from there.
static void judge_script(const rtk_subject *subject, const rtk_service *served,
                         rtk_run_result *run) {
    rtk_text reason = {0};
    if (served->end.fate == RTK_FATE_STUCK) {
        rtk_text_printf(&reason, "made no progress for %s", served->end.stall.bytes);
    } else if (served->end.fate == RTK_FATE_ENDED && served->end.status != 0) {
        rtk_describe_death(served->end.status, &reason);
    }
    if (reason.size)
        rtk_run_make_inconclusive(run, "the program's run had no finding, but then %s %s",
                                  subject->target.path, reason.bytes);
    rtk_text_free(&reason);
}

// A program that finds its input empty may well fail, through no fault of its own.
static bool may_be_for_lack_of_input(const rtk_service *served, const rtk_run_result *run) {
    return served->lacked_input && run->findings.count == 1 && !run->play.was_live &&
           (run->verdict == RTK_ASSERTION || run->verdict == RTK_CRASH);
}

void rtk_supervise_once(const rtk_subject *subject, const rtk_once_task *once,
                        rtk_run_result *out) {
    const char *strategy = once->follow ? RTK_STRATEGY_FOLLOW : subject->plan.strategy;
    rtk_request request = rtk_request_for(RTK_MODE_ONCE, subject, strategy);
    request.events = once->recorder || once->events.take || once->hashes;
    request.asks_host = once->is_known.test != NULL;
    request.is_reversible = subject->handover && !subject->handover->process;
    if (request.is_reversible) request.kinds_not_to_stop_at = subject->handover->passed_kinds;
    request.pin = once->pin != NULL;
    request.sends_frames |= once->keeps_frames || once->pictures;
    if (once->pictures) request.pictures = once->pictures->wish;
    if (once->why) snprintf(request.why, sizeof request.why, "%s", once->why);
    bool is_live = strcmp(strategy, RTK_STRATEGY_LIVE) == 0;
    request.sends_turns = once->recorder && !is_live;
    rtk_elf started = rtk_elf_open(subject->executable);
    char *started_path = realpath(subject->executable, NULL);
    rtk_intake intake = {
        .request = &request,
        .started = &started,
        .started_path = started_path,
        .path = subject->target.path,
        .folder = subject->target.folder,
        .recorder = is_live ? NULL : once->recorder,
        .saver = is_live ? once->recorder : NULL,
        .open = {.target = subject->target,
                 .plan = subject->plan,
                 .play = {.is_play = is_live || subject->plan.tape, .was_live = is_live}},
        .hash = request.events ? rtk_trace_hash_begin() : NULL,
        .events = once->events,
        .pin = once->pin,
        .is_known = once->is_known,
        .pictures = once->pictures,
    };
    // The binary may be rebuilt before a long play ends.
    if (is_live) note_builds(&intake, &intake.open);
    if (intake.saver) rtk_intake_save(&intake);
    rtk_text output = {0};
    rtk_service served = rtk_serve_request(subject, once->follow, NULL, &intake, &output);

    bool ended = intake.ended.count > 0;
    rtk_run_result *run = ended ? &intake.ended.items[0] : &intake.open;
    *out = *run;
    *run = (rtk_run_result){0};
    out->output = output;
    out->is_light = served.is_light;
    out->target.input = served.input;
    if (once->would_change_files) *once->would_change_files = served.end.would_change_files;
    if (once->recorder) note_builds(&intake, out);
    for (size_t i = 0; out->findings.count && i < intake.modules.count; i++)
        RTK_PUSH(&out->modules, rtk_run_keep(out, intake.modules.items[i].path));
    if (ended && out->verdict == RTK_OK && !served.skipped && !served.has_summary && !is_live)
        served.skipped = rtk_find_silent_skip(subject);
    bool is_cut = is_live && !ended;
    char unused[RTK_HASH_TEXT];
    if (intake.hash) rtk_trace_hash_end(intake.hash, is_cut ? unused : out->trace_hash);
    if (is_cut)
        rtk_intake_cut(&intake, out);
    else if (!ended)
        out->steps = served.steps;
    if (!ended && subject->debugger && served.end.fate == RTK_FATE_ENDED) {
        leave_unfinished(out);
    } else if (is_cut && served.end.fate == RTK_FATE_INTERRUPTED && !served.end.stall.size) {
        // Ctrl-C is how a play is meant to end.
        out->verdict = out->findings.count ? out->findings.items[0].kind : RTK_OK;
    } else if (!ended || !rtk_stream_was_whole(&served) ||
               served.end.fate == RTK_FATE_NOT_PRIVATE) {
        rtk_text reason = {0};
        rtk_explain_service(subject, &served, intake.fault, out, &reason);
        rtk_run_make_inconclusive(out, "%s", reason.bytes);
        rtk_text_free(&reason);
    } else if (served.skipped &&
               (out->verdict == RTK_OK || rtk_skip_explains(served.skipped, out) ||
                may_be_for_lack_of_input(&served, out))) {
        rtk_run_make_inconclusive(out, "%s", served.skipped);
    } else if (out->verdict == RTK_OK && !subject->debugger) {
        judge_script(subject, &served, out);
    }
    for (size_t i = 1; i < intake.modules.count; i++) // The first is the program.
        rtk_tracing_judge_module(intake.modules.items[i].path, out);
    rtk_text_free(&served.end.stall);
    rtk_intake_free(&intake);
    rtk_elf_close(&started);
    free(started_path);
}

bool rtk_supervise_shrink(const rtk_subject *subject, const rtk_choices *choices, uint64_t sought,
                          rtk_choices *out) {
    rtk_request request = rtk_request_for(RTK_MODE_SHRINK, subject, RTK_STRATEGY_FOLLOW);
    request.runs = 0;
    request.sought = sought;
    uint64_t now_ns = uv_hrtime(), until_ns = subject->shrink_until_ns;
    if (until_ns && now_ns >= until_ns) return false;
    request.time_ns = until_ns ? until_ns - now_ns : 0;
    rtk_intake intake = {.request = &request, .path = subject->target.path};
    rtk_subject shrinking = *subject;
    shrinking.progress = subject->shrink_progress;
    rtk_text output = {0};
    rtk_service served = rtk_serve_request(&shrinking, choices, NULL, &intake, &output);

    rtk_run_result *best = intake.ended.count ? intake.ended.items : NULL;
    bool ok = best && !best->reason && rtk_stream_was_whole(&served);
    *out = ok ? best->choices : (rtk_choices){0};
    if (ok) best->choices = (rtk_choices){0};
    rtk_text_free(&output);
    rtk_text_free(&served.end.stall);
    rtk_intake_free(&intake);
    return ok;
}
