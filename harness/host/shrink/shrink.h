// shrink.h: cuts a play down to the fewest actions and frames that give its finding.
#ifndef RTK_SHRINK_SHRINK_H
#define RTK_SHRINK_SHRINK_H

#include "host/model/actions.h"
#include "host/supervise/supervise.h"

// The counts are of the best draft so far. Before there is one, `actions` is SIZE_MAX.
typedef struct rtk_shrink_progress {
    void (*show)(void *context, uint64_t trials, size_t actions, uint32_t frames); // May be NULL.
    void *context;
} rtk_shrink_progress;

typedef struct rtk_shrink_task {
    const rtk_run_result *stored;
    const char *path;      // Of its recording, for messages.
    bool is_other_build;   // The subject isn't the build that was recorded.
    const char *recording; // Gets the shrunk play.
    size_t jobs;           // 0: one a core.
    uint64_t time_ns;      // 0: no limit.
    uint64_t runs; // The schedules for each draft, if the finding needs a search. 0: a default.
    rtk_shrink_progress progress;
} rtk_shrink_task;

typedef struct rtk_shrunk {
    rtk_run_result run; // Inconclusive, and not recorded, if the finding didn't come back.
    rtk_play tape;      // Which the run borrows.
    rtk_actions actions;
    size_t actions_before;
    uint64_t trials;
    const char *note; // May be NULL.
} rtk_shrunk;

// `subject` is as for the play's replay. This catches Ctrl-C, and then records the best so far.
// False if the play has no finding, or the recording can't be written. Whatever it returns, the
// caller frees `out`.
bool rtk_shrink_play(const rtk_subject *subject, const rtk_shrink_task *task, rtk_shrunk *out,
                     rtk_error *error);
void rtk_shrunk_free(rtk_shrunk *shrunk);

#endif
