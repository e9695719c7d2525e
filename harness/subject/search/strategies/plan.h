// plan.h: which strategy makes which run.
#ifndef RTK_SEARCH_STRATEGIES_PLAN_H
#define RTK_SEARCH_STRATEGIES_PLAN_H

#include "subject/sched/strategy.h"

// The strategy for the run that is about to start, from the request and the run's number.
const rtk_strategy *rtk_plan_run(void);

#endif
