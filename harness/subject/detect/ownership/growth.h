// growth.h: detects what grows with each repetition of a stretch that should end as it began.
#ifndef RTK_OWNERSHIP_GROWTH_H
#define RTK_OWNERSHIP_GROWTH_H

#include "subject/run/thread.h"

void rtk_growth_begin(rtk_thread *self);
void rtk_growth_round(rtk_thread *self);
// Whether the stretch has anything to report.
bool rtk_growth_is_seen(const rtk_thread *self);
// Ends the run if it reports. `threads` is as for rtk_graph_build, and may be NULL if nothing is
// seen.
void rtk_growth_end(rtk_thread *self, const rtk_thread *const *threads, uintptr_t pc);
// A stretch that is still open was never judged, so the run can't be called clean.
void rtk_growth_require_ended(const rtk_thread *const *threads);

#endif
