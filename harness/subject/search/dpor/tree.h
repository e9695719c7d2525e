// tree.h: the path of an exhaustive search through its tree of schedules. It outlives each run.
#ifndef RTK_SEARCH_DPOR_TREE_H
#define RTK_SEARCH_DPOR_TREE_H

#include "common/stream/stream.h"
#include "subject/run/site.h"

enum { RTK_TREE_THREADS = 64, RTK_SLEEP_SET_SIZE = 8, RTK_TREE_DEPTH = 1 << 20 };

// What a thread touched between two decisions, as a bit for each hash of a key. The two halves of
// a key's 8 bytes are kept apart.
typedef struct rtk_footprint {
    uint64_t reads[2], writes[2];
} rtk_footprint;

// A member of a sleep set: a thread whose next transition has been explored, and needn't be again
// until a dependent transition has run.
typedef struct rtk_sleeping_transition {
    uint32_t thread;
    rtk_footprint footprint;
} rtk_sleeping_transition;

// One decision on the path. Sets of threads have a bit for each id.
typedef struct rtk_dpor_node {
    uint32_t chosen;
    uint32_t outcomes;       // Of a call or a draw. 0 for a choice of thread.
    uint64_t enabled;        // The threads that can go on here.
    uint64_t wanted;         // The backtrack set: those of them that must be explored.
    uint64_t done;           // Those that have been explored, or are in the sleep set.
    rtk_footprint footprint; // Of the chosen thread's transition, over all its outcomes so far.
    uint32_t sleep_count;
    uint32_t idle_since; // If the deciding thread was halted here (waits.h), its round's start.
    rtk_sleeping_transition sleep_set[RTK_SLEEP_SET_SIZE];
} rtk_dpor_node;

// Whether threads are halted at a site before it has had its trial (waits.h).
typedef enum rtk_presumption {
    RTK_NOT_PRESUMED,
    RTK_PRESUMED,
    RTK_NEVER_PRESUMED, // The search came to its end with no trial there, and started again.
} rtk_presumption;

typedef struct rtk_tree {
    uint32_t depth; // The nodes that the next run must follow.
    // One more than the preemptions that a run may have. 0: no bound, and DPOR instead.
    uint32_t preemption_limit;
    uint32_t racy_count; // rtk_racy_count, as the search began.
    bool was_bounded, missed_draws;
    bool missed_rounds; // The scheduler has parked a loop that may have had more to do.
    bool is_plain;      // For shrinking: no run has a spurious wake-up or a weak outcome.
    // What a run asks for in place of the next branch, once it has learnt something of a loop.
    bool must_repeat, must_restart;
    uint64_t runs;                     // Since the latest start from the root.
    uint8_t loops[1 << RTK_SITE_BITS]; // What waits.c knows of each site.
    bool is_still[1 << RTK_SITE_BITS]; // A loop there has been shown to change no memory at all.
    uint8_t presumptions[1 << RTK_SITE_BITS]; // An rtk_presumption for each site.
    bool has_presumed;
    rtk_dpor_node nodes[RTK_TREE_DEPTH];
} rtk_tree;

extern rtk_tree *rtk_schedules;

// Starts from the root.
void rtk_tree_open(uint32_t preemption_limit);
// Sets the path for the next run. False if none is left.
bool rtk_tree_advance(void);
rtk_coverage rtk_tree_coverage(void);

#endif
