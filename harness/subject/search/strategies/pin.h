// pin.h: tells the host a run's schedule, in the words of its trace.
#ifndef RTK_SEARCH_STRATEGIES_PIN_H
#define RTK_SEARCH_STRATEGIES_PIN_H

#include "subject/sched/strategy.h"

// A strategy that does as `inner` does, and sends the lines of a `schedule` block that would too.
const rtk_strategy *rtk_pin_from(const rtk_strategy *inner);

#endif
