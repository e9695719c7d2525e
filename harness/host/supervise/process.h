// process.h: runs a subject to its end, draining its stream and watching that it makes progress.
#ifndef RTK_SUPERVISE_PROCESS_H
#define RTK_SUPERVISE_PROCESS_H

#include <stdio.h>
#include <sys/types.h>

#include "host/supervise/launch.h"
#include "host/supervise/skips.h"

enum { RTK_MAX_OUTPUT = 64 * 1024 };

// Told often how far the subject is. `show` may be NULL.
typedef struct rtk_progress_sink {
    void (*show)(void *context, uint64_t runs, uint64_t steps);
    void *context;
} rtk_progress_sink;

// Tells a tracer, on another thread, which process makes a reversible run.
typedef struct rtk_handover {
    uint32_t
        passed_kinds; // RTK_VERDICT_BIT of each kind of finding at which the run needn't pause.
    rtk_landmarks landmarks;
    _Atomic pid_t process;   // 0 until the landmarks are set.
    _Atomic bool is_refused; // By the tracer, which has no use for the run.
} rtk_handover;

typedef struct rtk_watch {
    uint64_t timeout_ns;
    bool patient;         // Wait for the whole timeout, even if every thread sleeps.
    bool is_live;         // It may wait for its player for ever, and is asked before it is killed.
    FILE *echo;           // Gets the output as it comes. May be NULL.
    rtk_skip_scan *skips; // Gets all the output. May be NULL.
    bool stops_at_any_skip; // A search ends with a first run that skips a test, even beside others.
    rtk_progress_sink progress;
    rtk_handover *handover;           // May be NULL.
    const _Atomic uint64_t *last_run; // Unless NULL or 0, no later run matters. It may change.
    const _Atomic bool *is_abandoned; // May be NULL. Once it is set, no run matters.
    bool (*take)(void *context, const rtk_record *record); // False: kill the subject.
    void *context;
} rtk_watch;

typedef enum rtk_fate {
    RTK_FATE_ENDED, // By itself, or by another process's signal.
    RTK_FATE_NOT_STARTED,
    RTK_FATE_STUCK,
    RTK_FATE_INTERRUPTED,
    RTK_FATE_OVERTAKEN,   // It was in a run past `last_run`, or was abandoned.
    RTK_FATE_CORRUPT,     // The stream's framing.
    RTK_FATE_REFUSED,     // By `take`.
    RTK_FATE_NOT_PRIVATE, // It was about to make a change to files that can't be kept private.
} rtk_fate;

typedef struct rtk_process_end {
    rtk_fate fate;
    int status; // As from waitpid; for NOT_STARTED, an errno.
    // For STUCK: how long, and where if that is known. For a live game that was INTERRUPTED: where,
    // if it wasn't just waiting. The caller frees it.
    // For NOT_PRIVATE: the whole reason.
    rtk_text stall;
    bool would_change_files; // It had private files, and with real ones it would have.
} rtk_process_end;

// No process of the subject's outlives this call. `output` gets the last RTK_MAX_OUTPUT bytes of
// what it printed.
rtk_process_end rtk_process_run(rtk_launch *launch, const rtk_watch *watch, rtk_text *output);

#endif
