// reversible.h: a single run that the host can copy at any tick, and so go back in.
#ifndef RTK_SEARCH_WORKERS_REVERSIBLE_H
#define RTK_SEARCH_WORKERS_REVERSIBLE_H

#include "subject/sched/strategy.h"

// Returns in a fork of this process, once the host traces that.
void rtk_reversible_begin(void);
// A strategy that picks as `inner` does, and ticks.
const rtk_strategy *rtk_reversible_strategy(const rtk_strategy *inner);

#endif
