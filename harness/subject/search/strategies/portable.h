// portable.h: the two strategies for a portable schedule (sched/portable.h). One makes such a
// schedule, in a light build. The other follows one, in any build.
#ifndef RTK_STRATEGIES_PORTABLE_H
#define RTK_STRATEGIES_PORTABLE_H

#include "subject/sched/portable.h"

// The one that this run needs in place of the request's, or NULL.
const rtk_strategy *rtk_portable_strategy(void);

extern const rtk_strategy rtk_strategy_portable_lead, rtk_strategy_portable_follow;

// The request's choices.
const rtk_choice *rtk_portable_given(size_t *count);
rtk_weight rtk_portable_weigh(const rtk_point *point);

#endif
