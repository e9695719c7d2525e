// sample.h: decides which runs of a search are examined for unset memory (examine.h).
//
// The first is, and a few later ones. So is any run with a suspect read (detect/suspects.h)
// at a place where the warm-up had none. After the warm-up nothing more is learnt, so whether run N
// is examined doesn't depend on which job makes it.
#ifndef RTK_SEARCH_UNSET_SAMPLE_H
#define RTK_SEARCH_UNSET_SAMPLE_H

#include <stdbool.h>

void rtk_sample_open(void);
// In the run's own process, just before one of the search's own runs.
void rtk_sample_begin_run(void);

typedef enum rtk_time_left {
    RTK_TIME_IS_LEFT,
    // A run that calls for an examination still gets its three usual reruns, or a short search
    // would check no run at all. If one parts, the examination goes on.
    RTK_TIME_IS_UP,
    // No longer. It is then known that unset memory decides something, but not what memory, so the
    // search is inconclusive.
    RTK_OVERTIME_IS_UP,
} rtk_time_left;

// After any run. True if the next is a rerun.
bool rtk_sample_goes_on(rtk_time_left time);

#endif
