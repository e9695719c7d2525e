// slices.h: a schedule as slices, in each of which one thread runs. Unlike a list of choices, it
// still means something when a slice is left out: that thread catches up in its next one.
#ifndef RTK_SEARCH_SHRINK_SLICES_H
#define RTK_SEARCH_SHRINK_SLICES_H

#include "subject/sched/strategy.h"

enum { RTK_MOST_SLICES = 1 << 18 };

typedef struct rtk_slice {
    uint32_t thread;
    // The slice ends with no preemption: after `until` the thread runs on to the end of its
    // canonical turn.
    bool is_polite;
    // The slice lasts until the thread has made `until` visits to `site`. Edits to other slices
    // change that count less than they change the thread's steps. A slice that ends at a plain
    // access has no site, and `until` then counts the thread's steps other than waits.
    uint32_t site;
    uint64_t until; // If it is 0, a polite slice is one canonical turn.
    uint32_t place; // Where it ended, from rtk_sites_place. 0 if the thread couldn't have gone on.
} rtk_slice;

// What an `ordinal` counts depends on the kind.
typedef enum rtk_drawn_kind {
    RTK_DRAWN_NUMBER,  // A random number: its thread's draws.
    RTK_DRAWN_OUTCOME, // One of a call's outcomes: the thread's steps other than waits.
    RTK_DRAWN_RARE,    // A spurious wake-up, or the reuse of freed blocks: the same.
    // A weak outcome. The high half is its site, and the low half the thread's visits to that.
    RTK_DRAWN_WEAK,
} rtk_drawn_kind;

typedef struct rtk_drawn_value {
    uint32_t thread;
    rtk_drawn_kind kind;
    uint64_t ordinal, value;
} rtk_drawn_value;

typedef struct rtk_slices {
    uint32_t count, outcome_count, choice_count;
    uint32_t preemptions, switches; // The second counts all that leave the canonical schedule.
    uint32_t rare_count;            // Of the outcomes that are rare or weak.
    // Of the last preemption, or if there is none, of the last switch.
    uint32_t last_slice, last_choice;
    uint32_t found_in; // The slice in which the finding came.
    uint64_t steps_to_find;
    bool overflowed;
    rtk_slice slices[RTK_MOST_SLICES];
    rtk_drawn_value outcomes[RTK_MOST_SLICES];
    rtk_choice choices[RTK_MOST_SLICES];
} rtk_slices;

// A strategy that does as `inner` does, and writes that down. If `draws` isn't NULL, random numbers
// come from there. If `inner` chooses no weak outcomes, each site where `draws` had one has that at
// every visit.
const rtk_strategy *rtk_slices_from(const rtk_strategy *inner, const rtk_slices *draws,
                                    rtk_slices *out);
// A strategy that keeps to the slices and outcomes as far as it can, and is canonical after
// them.
const rtk_strategy *rtk_slices_follow(const rtk_slices *schedule);

#endif
