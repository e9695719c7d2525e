// setups.h: which runs of a campaign have the same set-up (sched/setup.h).
//
// Real tests build a world before they start a thread, and that may be nearly all of a run. If the
// first runs show a long set-up, later runs go through it under a strategy of its own, and get
// theirs only as it ends. What a set-up does then follows from its key alone, so the workers may
// start each run with that key from one snapshot (workers/snapshot.h). Whether they do changes
// nothing but the time.
//
// Most set-ups meet no choice, and all runs have one key. One-off choices would give every few runs
// another, so the runs with each rare outcome are kept together. With one such choice:
//
//   runs  65-72  73-128  129-144  145-256  257-288 ...
//         rare   usual   rare     usual    rare
//
// So a rare outcome has its usual share of one run in eight, and has it no later, while the number
// of set-ups grows only with the logarithm of the runs. Each of these stretches draws its own date.
#ifndef RTK_SEARCH_SETUPS_H
#define RTK_SEARCH_SETUPS_H

#include "subject/sched/strategy.h"

// Before the campaign's first run.
void rtk_setups_open(void);
// In the run's own process, just before a run that has no key: has it measure its set-up. All the
// jobs of a search must measure the same runs.
void rtk_setups_measure(void);
// The steps of a set-up that is long enough to share, and that allows it. Otherwise 0.
uint64_t rtk_setups_shared_steps(void);
// About how long that set-up takes. This differs from job to job, so no key may depend on it.
uint64_t rtk_setups_time_ns(void);

// For the search's run of this number. 0: it shares nothing, and has its strategy from the start.
uint64_t rtk_setups_key(uint64_t number);
// Whether that run shares a set-up in which no choice is made.
bool rtk_setups_is_plain(uint64_t number);
// In the run's own process, just before it: the strategy for the set-up with that key.
const rtk_strategy *rtk_setups_plan(uint64_t key);

#endif
