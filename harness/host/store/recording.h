// recording.h: reads the runs of a recording. It never makes a file, and trusts nothing in one.
#ifndef RTK_STORE_RECORDING_H
#define RTK_STORE_RECORDING_H

#include "host/model/turns.h"
#include "host/store/events.h"

typedef struct rtk_recording rtk_recording;

// Whether the file starts as every SQLite file does.
bool rtk_looks_like_recording(const char *path);

// Writers wait until it is closed. NULL on an error.
rtk_recording *rtk_recording_open(const char *path, rtk_error *error);
// Accepts NULL.
void rtk_recording_close(rtk_recording *recording);

// Reads run `id`, or for 0 the newest. Whatever this returns, the caller frees `out`.
bool rtk_recording_run(rtk_recording *recording, int64_t id, rtk_run_result *out, rtk_error *error);
// Opens the file, and reads one run in the same way. To read that run's events or objects too, give
// `kept_open`, and close it whatever this returns. With NULL, the file is closed here.
bool rtk_recording_read(const char *path, int64_t id, rtk_run_result *out,
                        rtk_recording **kept_open, rtk_error *error);
// An event's strings last only until this returns.
bool rtk_recording_events(rtk_recording *recording, const rtk_run_result *run, rtk_event_sink sink,
                          rtk_error *error);

// Also gives the run its stops, and its sites their cells. Whatever this returns, the caller frees
// `out`. Recordings before version 3 have none of these.
bool rtk_recording_turns(rtk_recording *recording, rtk_run_result *run, rtk_turns *out,
                         rtk_error *error);

// One that a probe announced. Its strings last only for the call that it is passed to.
typedef struct rtk_recorded_object {
    const char *name, *kind;
    uint64_t created_seq; // Of one of the run's events.
} rtk_recorded_object;

// Visits the run's objects, in the order of their making.
bool rtk_recording_objects(rtk_recording *recording, const rtk_run_result *run,
                           void (*visit)(void *context, const rtk_recorded_object *object),
                           void *context, rtk_error *error);

#endif
