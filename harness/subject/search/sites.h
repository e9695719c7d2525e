// sites.h: names the site of a decision, and says which decisions a strategy should look at.
//
// A decision's site is a 32-bit hash of where the thread stands and of the point's kind. It is
// finer than the sites that findings show (run/site.h), and is never described to the user.
#ifndef RTK_SEARCH_SITES_H
#define RTK_SEARCH_SITES_H

#include "subject/sched/strategy.h"

// Whether the search goes on after a data race. Only then is it worth switching at plain accesses,
// since such a switch makes no difference unless the access races.
bool rtk_looks_past_races(void);
// For a decision at a plain access.
bool rtk_access_is_racy(const rtk_decision *decision);
bool rtk_sites_access_matters(const rtk_decision *decision);
uint64_t rtk_sites_next_stop(const rtk_thread *thread);

// For this run, the accesses that matter are all those between these of its steps, and no others.
void rtk_sites_go_blind(uint64_t first_step, uint64_t end_step);

// In a search that has lessons, an access also matters if no lesson has come to its site: it lies
// on a rare path, whose races can't be known yet. These are for before the first run, for each
// access of a lesson, and for that lesson's end.
void rtk_sites_open(void);
void rtk_sites_note_access(const rtk_decision *decision);
void rtk_sites_learn(void);

static inline bool rtk_sites_matter(const rtk_decision *decision) {
    if (decision->point.kind == RTK_POINT_ACCESS) return rtk_sites_access_matters(decision);
    decision->self->search.accessed_at = 0;
    return true;
}

// The decision's site, which is odd and the same in every run. Call it for each decision that
// matters, since a scenario's sites depend on the thread's earlier decisions.
uint32_t rtk_sites_at(const rtk_decision *decision);
// The same, except that a plain access gets an even number, which depends on no earlier call.
uint32_t rtk_sites_place(const rtk_decision *decision);

static inline bool rtk_sites_is_access(uint32_t place) {
    return place && place % 2 == 0;
}

#endif
