// crowd.h: picks among many ready threads in logarithmic time.
//
// To look at each ready thread at each decision is fastest while they are few. With hundreds, it
// would make a run's time grow with the square of their number. The picks here have the same odds
// as such a look, and pass over held threads too.
#ifndef RTK_STRATEGIES_CROWD_H
#define RTK_STRATEGIES_CROWD_H

#include "subject/run/thread_table.h"

// Once true, it stays so for the rest of the run.
static inline bool rtk_is_crowded(void) {
    enum { MOST_LOOKED_AT = 24 };
    return rtk_thread_table_size() > MOST_LOOKED_AT;
}

// Never 0. It is asked when a thread has become ready, and the answer holds while it stays so.
typedef uint64_t rtk_weigher(rtk_thread *thread);

// The ready thread of the greatest weight, or NULL.
rtk_thread *rtk_crowd_heaviest(rtk_weigher *weigh);
// A ready thread, with odds that follow the weights. NULL has the odds of `weight_of_none`.
rtk_thread *rtk_crowd_draw(rtk_weigher *weigh, uint64_t weight_of_none);
// After one of those, if the weight of a ready thread has changed.
void rtk_crowd_weigh_again(rtk_thread *thread);
// Any thread that is ready, held or not, or now and then NULL.
rtk_thread *rtk_crowd_sample(void);

#endif
