// examine.h: finds out whether unset memory decides anything in one schedule, and what memory.
//
// A read of unset memory is no fault by itself: programs copy padding all the time, and libraries
// write where no hook sees it. But a run is deterministic. So its schedule is run again, in silent
// reruns, with another fill in fresh heap blocks and frames (run/fill.h). If the trail of accesses,
// calls and output (detect/unset/trail.h) changes, unset memory has decided something.
//
//   REFERENCE  The usual pattern. Later reruns are compared with this one.
//   VARYING    Other fills, until a rerun parts from the reference. Mostly none does, and that is
//   all. CHECKING   The pattern again. If that parts too, the program has some input that retake
//   doesn't
//              control, and nothing can be learnt. It comes again after each FOCUSING.
//   RAISING    Bisects for the shortest run of fresh bytes, from the first, that still makes the
//              rerun part. Its last byte is the culprit.
//   NARROWING  Looks for a few bytes up to the culprit that do so by themselves.
//   AIMING     A new reference, which keeps more of the ticks just before the parting.
//   FOCUSING   Those few bytes again. This gives the very tick, and the reads that saw them.
//   REHEARSING Follows the story (detect/unset/story.h), to learn whether the finding is
//   suppressed.
//              If so its bytes are spared from then on, and the examination starts again.
//   TELLING    The same, but not in silence. It raises the finding.
//
// The workers make the runs, so this is a state machine in shared memory.
#ifndef RTK_SEARCH_UNSET_EXAMINE_H
#define RTK_SEARCH_UNSET_EXAMINE_H

#include "subject/sched/strategy.h"

// False if this request can't be served, or doesn't ask for it. Then call nothing else here.
bool rtk_examination_open(void);
// Keeps a copy of the schedule, as far as there is room.
void rtk_examination_take(const rtk_choice *choices, uint32_t count);

typedef struct rtk_examination_task {
    uint64_t cost;    // Of the schedule's run. No rerun takes much more.
    bool is_thorough; // Also tries the small numbers that a program may compare with.
    bool learns;      // What it learns of suppressed findings holds for later examinations.
    bool notes_setup; // Its reruns learn what the set-up leaves unset (setup_bytes.h).
    // It may use that: the reruns start from the snapshot, until one parts.
    bool may_share_setup;
} rtk_examination_task;

// Sets up the first rerun of the schedule that was taken.
void rtk_examination_begin(rtk_examination_task task);
bool rtk_examination_is_under_way(void);
// Whether the rerun has the set-up of the examined run, and is planned only as that ends.
bool rtk_examination_shares_setup(void);
// Weighs the rerun that has ended. False if there is no next; the search's state is then as it was
// at the beginning, but for what TELLING did.
bool rtk_examination_next(void);
// Between reruns, once the search's time is up. Whether the schedule has been tried with the usual
// fills, and whether one of those has made it part.
bool rtk_examination_has_tried_usual_fills(void);
bool rtk_examination_has_parted(void);
// Ends it there, with the search's state as it was at the beginning.
void rtk_examination_abandon(void);
const rtk_strategy *rtk_examination_plan(void);

#endif
