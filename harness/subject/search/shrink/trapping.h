// trapping.h: looks for a failing run's finding anew, with traps at the places where that run left
// a thread waiting. In a long run each early switch changes all that follows, so few of them can be
// edited out; but the window that the finding needs is at the same place in every run.
#ifndef RTK_SEARCH_SHRINK_TRAPPING_H
#define RTK_SEARCH_SHRINK_TRAPPING_H

#include "subject/search/shrink/slices.h"
#include "subject/search/shrink/trap.h"

enum { RTK_MOST_TRAPPED_PLACES = 8 };

typedef struct rtk_trapping {
    rtk_trap trap; // For the next run.
    uint32_t places[RTK_MOST_TRAPPED_PLACES], place_count;
    uint32_t attempts;
    bool is_pruning;
    // Holding the visits from `first` to before `end` gives the finding. Holding only those from
    // `too_late` on doesn't.
    uint64_t first, end, too_late;
} rtk_trapping;

// Each of these sets `trap`, and is false if there is none left to try.
bool rtk_trapping_begin(rtk_trapping *it, const rtk_slices *failing);
bool rtk_trapping_next(rtk_trapping *it, bool last_has_failed);

#endif
