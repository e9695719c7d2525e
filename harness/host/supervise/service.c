// service.c: starts a subject on a request, and puts into words how it fell short.
#include "host/supervise/service.h"

#include <errno.h>
#include <string.h>

#include "common/strategies.h"
#include "common/stream/files.h"
#include "host/binary/build.h"
#include "host/supervise/interrupt.h"

// The virtual time at which a run on a play's input is ended. If the play has frames, the limit on
// frames normally comes first, and this only stops a game that has ceased to draw.
static uint64_t end_of(const rtk_play *tape) {
    const uint64_t second_ns = 1000000000;
    return tape->frames.count ? tape->length_ns * 2 + 10 * second_ns : tape->length_ns + second_ns;
}

rtk_request rtk_request_for(rtk_mode mode, const rtk_subject *subject, const char *strategy) {
    const rtk_plan *plan = &subject->plan;
    rtk_request request = {
        .mode = mode,
        .ignored = plan->ignored,
        .has_rules = rtk_plan_has_rules(plan) || plan->muted.count,
        .runs = 1,
        // The built-in player changes no file, and someone who plays a game wants it to save.
        .private_files = subject->target.binary && !subject->real_files &&
                         strcmp(strategy, RTK_STRATEGY_LIVE) != 0,
        .backend = (uint8_t)subject->backend,
        .is_built_in = !subject->target.binary,
        .from_frame = mode == RTK_MODE_ONCE ? 0 : plan->from_frame,
        .may_be_light = subject->may_be_light,
        .last_step = plan->last_step,
        .end_ns = plan->tape ? end_of(plan->tape) : 0,
        .sends_frames =
            mode == RTK_MODE_ONCE && (plan->tape || strcmp(strategy, RTK_STRATEGY_LIVE) == 0),
    };
    rtk_settings_to_request(plan, &request);
    snprintf(request.strategy, sizeof request.strategy, "%s", strategy);
    return request;
}

static bool take(void *intake, const rtk_record *record) {
    return rtk_intake_take(intake, record);
}

// With no file server, the program guards the real files itself. That can't stop what a wrapper
// script does before or after the program.
static void mention_unguarded_script(const rtk_subject *subject, const rtk_launch *launch) {
    static atomic_flag mentioned = ATOMIC_FLAG_INIT;
    if (rtk_file_state_of(launch->stream, launch->stream_size)->guard_size &&
        rtk_build_kind_of(subject->executable) == RTK_BUILD_UNKNOWN &&
        !atomic_flag_test_and_set(&mentioned))
        fprintf(stderr,
                "%s: note: retake got no seccomp listener here, so this script's own changes to "
                "files are real\n",
                subject->target.path);
}

rtk_service rtk_serve_request(const rtk_subject *subject, const rtk_choices *choices,
                              const _Atomic uint64_t *last_run, rtk_intake *intake,
                              rtk_text *output) {
    rtk_service result = {0};
    rtk_launch launch;
    if (rtk_launch_prepare(&launch, subject->executable, &subject->target, intake->request, choices,
                           &subject->plan) &&
        rtk_feed_open(&launch.input, subject->has_own_input ? NULL : &subject->target.input,
                      launch.has_private_files)) {
        intake->progress = &launch.stream->progress;
        if (subject->debugger) rtk_launch_in_gdb(&launch, subject->debugger);
        rtk_skip_scan skips = {.target = &subject->target};
        rtk_watch watch = {
            .timeout_ns = subject->timeout_ns,
            .patient = subject->patient,
            .skips = subject->target.scenario ? NULL : &skips,
            .stops_at_any_skip = subject->is_one_test,
            .progress = subject->progress,
            .handover = intake->request->is_reversible ? subject->handover : NULL,
            .last_run = last_run,
            .is_abandoned = subject->is_abandoned,
            .is_live = intake->open.play.was_live,
            .echo = subject->echo,
            .take = take,
            .context = intake,
        };
        rtk_process_end end = rtk_process_run(&launch, &watch, output);
        if (launch.has_private_files) mention_unguarded_script(subject, &launch);
        const rtk_progress *last = &launch.stream->progress;
        bool has_read = rtk_feed_was_read(&launch.input);
        if (has_read && !skips.reason) skips.reason = launch.input.withheld;
        result = (rtk_service){end,
                               last->attached,
                               last->line,
                               last->finished,
                               last->coverage,
                               last->backend,
                               last->runs,
                               last->steps,
                               skips.reason,
                               has_read && launch.input.withheld,
                               has_read ? launch.input.bytes : (rtk_bytes){0},
                               skips.has_summary,
                               last->is_light};
    } else {
        result.end = (rtk_process_end){.fate = RTK_FATE_NOT_STARTED, .status = errno};
    }
    rtk_launch_free(&launch);
    return result;
}

bool rtk_stream_was_whole(const rtk_service *served) {
    return served->end.fate != RTK_FATE_CORRUPT && served->end.fate != RTK_FATE_REFUSED;
}

// Begins a sentence about what the subject did.
static void put_subject(const rtk_subject *subject, const rtk_service *served, rtk_text *out) {
    const rtk_target *target = &subject->target;
    rtk_describe_line(target->path, served->line, out);
    if (!served->attached && target->binary &&
        rtk_build_kind_of(target->binary) == RTK_BUILD_UNKNOWN)
        rtk_text_printf(out, "%s " RTK_NOT_BUILT ", and started no program that was: it ",
                        target->binary);
    else
        rtk_text_puts(out, target->scenario ? "the subject " : "the program ");
}

static void explain_death(const rtk_subject *subject, const rtk_service *served, rtk_text *out) {
    if (served->attached && served->attached != RTK_STREAM_VERSION) {
        rtk_text_printf(out,
                        "%s was linked by another version of retake; link it again with this "
                        "one's `retake cc`",
                        subject->executable);
        return;
    }
    put_subject(subject, served, out);
    rtk_describe_death(served->end.status, out);
    rtk_text_puts(out, served->attached ? " before its run ended"
                                        : " and never attached to retake's stream");
}

static void explain(const rtk_subject *subject, const rtk_service *served, const char *fault,
                    rtk_text *out) {
    switch (served->end.fate) {
    case RTK_FATE_ENDED: explain_death(subject, served, out); break;
    case RTK_FATE_NOT_STARTED:
        rtk_text_printf(out, "can't start %s: %s", subject->executable,
                        strerror(served->end.status));
        break;
    case RTK_FATE_STUCK:
        put_subject(subject, served, out);
        rtk_text_printf(out, "%s %s; --timeout allows longer",
                        served->attached ? "made no progress for"
                                         : "never attached to retake's stream in",
                        served->end.stall.bytes);
        break;
    case RTK_FATE_INTERRUPTED:
        rtk_text_printf(out, "interrupted by SIG%s", sigabbrev_np(rtk_interrupted));
        if (served->end.stall.size)
            rtk_text_printf(out, ", and the game didn't respond%s", served->end.stall.bytes);
        break;
    case RTK_FATE_NOT_PRIVATE: rtk_text_puts(out, served->end.stall.bytes); break;
    case RTK_FATE_OVERTAKEN: rtk_text_puts(out, "the run was stopped"); break;
    case RTK_FATE_CORRUPT:
        rtk_text_puts(out, "the subject's stream is corrupt: a record is malformed");
        break;
    case RTK_FATE_REFUSED:
        if (fault)
            rtk_text_printf(out, "the subject's stream is corrupt: %s", fault);
        else
            rtk_text_puts(out, "the run was stopped");
        break;
    }
}

void rtk_explain_service(const rtk_subject *subject, const rtk_service *served, const char *fault,
                         const rtk_run_result *open, rtk_text *out) {
    explain(subject, served, fault, out);
    // Nothing can confirm a finding in a run that broke off, but the user should hear of it.
    if (open->findings.count == 0) return;
    rtk_text_printf(out, " (after an unconfirmed %s)",
                    rtk_verdict_name(open->findings.items[0].kind));
}
