// collect.h: gathers events, from a subject or a recording, into a trace.
#ifndef RTK_REPORT_COLLECT_H
#define RTK_REPORT_COLLECT_H

#include "host/golden/trace.h"
#include "host/store/recording.h"

rtk_trace_event rtk_trace_event_of(const rtk_event *event);
// For NULL, a sink that takes nothing.
rtk_event_sink rtk_collect_into(rtk_trace *trace);

// Refuses a live run, which has no events to read.
bool rtk_check_has_events(const char *path, const rtk_run_result *run, rtk_error *error);

// Reads run `id`, or for 0 the newest, with its events. The caller owns the result, which is NULL
// on an error, and frees `run` either way.
rtk_trace *rtk_collect_recorded(const char *path, int64_t id, rtk_run_result *run,
                                rtk_error *error);

#endif
