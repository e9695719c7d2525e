// sites.h: names the place of a decision, and says which decisions are worth a strategy's while.
#ifndef RTK_SEARCH_SITES_H
#define RTK_SEARCH_SITES_H

#include "subject/sched/strategy.h"

// A switch at a plain access can only do what a race allows, and most searches end at the first
// race.
bool rtk_looks_past_races(void);
// For a decision at a plain access.
bool rtk_access_is_racy(const rtk_decision *decision);
bool rtk_sites_access_matters(const rtk_decision *decision);
uint64_t rtk_sites_next_stop(const rtk_thread *thread);

static inline bool rtk_sites_matter(const rtk_decision *decision) {
    if (decision->point.kind == RTK_POINT_ACCESS) return rtk_sites_access_matters(decision);
    decision->self->accessed_at = 0;
    return true;
}

// Non-zero, and the same in every run. Call it for each decision that matters, as it follows the
// thread.
uint32_t rtk_sites_at(const rtk_decision *decision);
// The same, but for a plain access, which needn't be followed and has a number of its own kind.
uint32_t rtk_sites_place(const rtk_decision *decision);

static inline bool rtk_sites_is_access(uint32_t place) {
    return place && place % 2 == 0;
}

#endif
