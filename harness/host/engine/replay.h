// replay.h: makes a recorded run again, and compares the two. An ordinary run is compared event by
// event, and a play frame by frame. A replay that departs is inconclusive, and says where.
#ifndef RTK_ENGINE_REPLAY_H
#define RTK_ENGINE_REPLAY_H

#include "host/golden/trace.h"
#include "host/supervise/supervise.h"

// A recorded run, read whole. The file is closed again, so a replay may be added to it.
typedef struct rtk_stored_run {
    rtk_run_result run;
    rtk_trace *trace; // Empty for a play, which may have millions of events.
} rtk_stored_run;

// Reads run `id`, or for 0 the newest. Whatever this returns, the caller frees `out`.
bool rtk_stored_run_read(const char *path, int64_t id, rtk_stored_run *out, rtk_error *error);
void rtk_stored_run_free(rtk_stored_run *stored);

typedef struct rtk_replay_task {
    const rtk_stored_run *stored;
    const char *changed;        // Says which file isn't the build that was recorded. NULL if none.
    bool inputs_only;           // Give a play's input to the game, and only note how it differs.
    const char *recording;      // Gets the new run. May be NULL.
    rtk_picture_sink *pictures; // May be NULL.
    uint32_t last_frame;        // A play stops after this frame. 0: at its end.
} rtk_replay_task;

typedef struct rtk_replayed {
    rtk_run_result run;
    rtk_text departure; // How it differed from the recorded run, or empty.
    // The rest is only for a play.
    uint32_t frame;         // The first that differs, or 0.
    uint32_t picture_frame; // With `inputs_only`: the first that draws otherwise, or 0.
    rtk_strings files;      // Those that the game read, and that have changed.
    rtk_text causes;        // The same, in words.
    rtk_text note;          // Differences that don't make the replay inconclusive.
} rtk_replayed;

// Catches Ctrl-C while the subject runs. False only if the recording can't be written. Whatever
// this returns, the caller frees `out`.
bool rtk_replay(const rtk_subject *subject, const rtk_replay_task *task, rtk_replayed *out,
                rtk_error *error);
void rtk_replayed_free(rtk_replayed *replayed);

#endif
