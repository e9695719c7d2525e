// collect.c: the step from a recorded event to a golden's, which leaves its time behind.
#include "host/report/collect.h"

#include <inttypes.h>

#include "host/report/finding.h"

rtk_trace_event rtk_trace_event_of(const rtk_event *event) {
    return (rtk_trace_event){event->frame, event->depth,  event->thread,
                             event->event, event->object, event->detail};
}

static bool collect(void *trace, const rtk_event *event) {
    rtk_trace_event kept = rtk_trace_event_of(event);
    rtk_trace_add(trace, &kept);
    if (event->kind) rtk_trace_note_kind(trace, event->object, event->kind);
    return true;
}

rtk_event_sink rtk_collect_into(rtk_trace *trace) {
    return (rtk_event_sink){trace ? collect : NULL, trace};
}

bool rtk_check_has_events(const char *path, const rtk_run_result *run, rtk_error *error) {
    if (!run->play.was_live) return true;
    rtk_fail(error, path, RTK_NOWHERE, "run %" PRId64 " is a live play, which keeps no events",
             run->id);
    rtk_text command = {0};
    rtk_replay_command(path, run, &command);
    rtk_hint(error, "a replay fills them in: %s --db events.db", command.bytes);
    rtk_text_free(&command);
    return false;
}

static void note_kind(void *trace, const rtk_recorded_object *object) {
    rtk_trace_note_kind(trace, object->name, object->kind);
}

rtk_trace *rtk_collect_recorded(const char *path, int64_t id, rtk_run_result *run,
                                rtk_error *error) {
    rtk_trace *trace = rtk_trace_create();
    rtk_recording *recording;
    bool ok = rtk_recording_read(path, id, run, &recording, error) &&
              rtk_check_has_events(path, run, error) &&
              rtk_recording_events(recording, run, rtk_collect_into(trace), error) &&
              rtk_recording_objects(recording, run, note_kind, trace, error);
    rtk_recording_close(recording);
    rtk_trace_set_verdict(trace, run->verdict);
    if (ok) return trace;
    rtk_trace_free(trace);
    return NULL;
}
