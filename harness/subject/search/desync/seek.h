// seek.h: the search for a desync, which is two runs on one input that pass through different
// states (detect/desync/states.h).
//
// The reference has the canonical schedule and varies nothing. Every other run varies one cause
// (run/variation.h), and is compared with it (compare.h). So a difference has a known cause. What
// is left is to find the line, in silent reruns:
//
//   REFERENCE  It comes first, as a part of the search's run 1.
//   OPENING    So do a few runs for each cause but the schedule. Another schedule also moves blocks
//              and shifts times, so those causes must be ruled out first.
//   SEARCHING  The numbered runs. Most vary the schedule, by the search's strategy.
//   CHECKING   A run has differed. This is the reference again. If that differs too, the program
//              has some input that retake doesn't control, and the search is inconclusive.
//   REPEATING  The varied run again.
//   RAISING    Bisects for the shortest start of the variation that still makes the difference: the
//              fewest choices, moved blocks or fresh bytes.
//   NARROWING  Bisects for the latest point from which it does. For the clock, that is the read
//              that decides.
//   LEARNING   The reference once more, and
//   TRACING    what is left of the variation, to follow the difference back (detect/desync/flow.h).
//   TELLING    The same, but not in silence. It raises the finding.
//   DOUBTING   A run that only ends as inconclusive, and says why.
//
// No run starts from a snapshot, since a variation may begin with the program's first block. The
// workers make the runs, so this is a state machine in shared memory.
#ifndef RTK_SEARCH_DESYNC_SEEK_H
#define RTK_SEARCH_DESYNC_SEEK_H

#include "subject/sched/strategy.h"

// Call these only in a search whose request has `causes`.
void rtk_seek_open(void);
// Weighs the run that has ended. True if another with the same number comes next. Once time is
// up, the opening still varies each cause once, and a difference is still followed to its line.
bool rtk_seek_goes_on(bool has_time);
// Whether no further run could be compared, or could add a finding.
bool rtk_seek_is_over(void);
const rtk_strategy *rtk_seek_plan(void);

#endif
