// only_schedule.h: ends a search after a few runs, if the program has only one schedule.
//
// A run that starts no thread, takes no signal and draws no random number would go the same way
// every time. Two kinds of choice come up in nearly every program, though, and each gets only the
// runs that it needs:
//
//   run 1       Every one-off choice has its usual outcome.
//   next        One run for each one-off choice that run 1 met, with its rare outcome.
//   then        If a test framework has read the date or drawn a seed, a few runs with other
//               values. Should one take other steps than run 1, the values matter after all.
//
// As soon as a run has any other choice, the search goes on as usual. All this lies within the
// warm-up, so every job does the same.
#ifndef RTK_SEARCH_WORKERS_ONLY_SCHEDULE_H
#define RTK_SEARCH_WORKERS_ONLY_SCHEDULE_H

#include <stdbool.h>

// Call it before a search's first run.
void rtk_only_schedule_open(bool may_stop);
// In the run's own process, just before it. A rerun follows its choices, and counts for nothing.
void rtk_only_schedule_begin_run(bool is_rerun);
// Weighs the run that has ended, and prepares the next. True if there is no other to try.
bool rtk_only_schedule_is_covered(void);

#endif
