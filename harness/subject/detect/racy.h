// racy.h: the sites and the addresses at which a search has seen races. Past a race, those are the
// plain accesses at which a switch can make a difference.
//
// Sites alone won't do. The detector passes over an access that repeats an earlier one, such as the
// second read in `if (p) p->x`, so it never learns that site. Addresses alone won't do either: in
// another schedule a block may lie elsewhere on the heap.
#ifndef RTK_DETECT_RACY_H
#define RTK_DETECT_RACY_H

#include "subject/run/run.h"

// Set by the search as a run begins.
typedef struct rtk_racy_use {
    bool learning;      // This run adds to the sets, as those of the warm-up do.
    bool defers;        // What it adds takes effect only at rtk_racy_learn_deferred.
    bool is_exhaustive; // The search claims to try every schedule, so no place may be left out.
} rtk_racy_use;

extern rtk_racy_use rtk_racy;

// `site` is from rtk_site_hash.
void rtk_racy_add_site(uint32_t site);
void rtk_racy_add_address(uintptr_t address);
bool rtk_racy_has_site(uint32_t site);
bool rtk_racy_has_address(uintptr_t address);

uint32_t rtk_racy_deferred_count(void);
void rtk_racy_learn_deferred(void);

// Grows whenever either set does.
static inline uint32_t rtk_racy_count(void) {
    return rtk_run.search->racy.site_count + rtk_run.search->racy.address_count;
}

#endif
