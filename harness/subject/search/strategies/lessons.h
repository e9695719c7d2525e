// lessons.h: the runs from which the default search goes on learning after the warm-up.
//
// A run may depend on earlier runs only if every job and shard has made them, or the findings would
// depend on their number. So the search learns from a thin series of runs, its *lessons*, which all
// jobs make; those that don't own a lesson's number make it in silence. Each lesson decides when
// the next is due. Every other run uses what the lessons before it have taught, and teaches
// nothing, so it pays nothing for being watched.
//
// A lesson teaches four things:
//
// - Races, at whose sites and addresses later runs switch (detect/racy.h).
// - Sites that the warm-up never came to, for `hold` (warm_up.h).
// - New behaviour (learning/behaviour.h). The schedule that reached it is kept for `vary`
// (learning/corpus.h).
// - Which strategies reach new behaviour, and so get more of the mix (mix.c).
//
// All of that takes effect as the lesson ends. A worker may abandon a run and make it again, and
// which runs those are differs from job to job.
#ifndef RTK_SEARCH_STRATEGIES_LESSONS_H
#define RTK_SEARCH_STRATEGIES_LESSONS_H

#include "subject/sched/strategy.h"

// Before the first run of a search that is to have lessons.
void rtk_lessons_open(void);
// The number of the next lesson, or of the one under way. 0 if the search has none. The warm-up's
// runs are all lessons.
uint64_t rtk_lesson_due(void);
// For that run: a strategy that does as `inner` does, and learns from it.
const rtk_strategy *rtk_lesson_observe(const rtk_strategy *inner);
// That run is over, however it ended.
void rtk_lesson_close(void);

#endif
