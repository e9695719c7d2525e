// trials.h: tries drafts of a play, on every core, and keeps the best that has the finding.
#ifndef RTK_SHRINK_TRIALS_H
#define RTK_SHRINK_TRIALS_H

#include "host/shrink/draft.h"
#include "host/shrink/shrink.h"

typedef RTK_ARRAY(rtk_draft) rtk_drafts;

typedef struct rtk_trials {
    const rtk_subject *subject;
    const rtk_shrink_task *task;
    const rtk_finding *sought; // With its sites resolved.
    uint64_t until_ns;         // By uv_hrtime. 0: no limit.
    // The schedules to search, for a draft whose canonical one doesn't have the finding. May be 0.
    uint64_t runs;

    rtk_draft best;      // Zero until one has the finding.
    rtk_choices choices; // With which it does.
    rtk_finding found;   // Only its kind, its key and the frame of its tape.
    rtk_keys failed;     // The hash of each draft that hasn't.
    uint64_t count;
} rtk_trials;

// Makes the first of the drafts that has the finding the best, whatever the number of jobs. Returns
// its index, or the count of drafts if none has. It frees them all.
size_t rtk_trials_try(rtk_trials *trials, rtk_drafts *drafts);
// Whether the time is up, or the user has interrupted.
bool rtk_trials_must_stop(const rtk_trials *trials);
// The subject that plays a draft. It borrows the tape.
rtk_subject rtk_trials_subject(const rtk_trials *trials, const rtk_draft *draft,
                               const rtk_play *tape);
void rtk_trials_free(rtk_trials *trials);

#endif
