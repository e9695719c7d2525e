// warm_up.h: the profile that a search learns in its first RTK_WARM_UP_RUNS runs: which sites
// threads come to, and how long a run is. From then on only a lesson (strategies/lessons.h) changes
// it, by adding sites.
//
// A window is a stretch of one thread's code in which shared state is inconsistent, as between a
// check and the use that relies on it. A site's score says how likely a window is to be open there.
#ifndef RTK_SEARCH_WARM_UP_H
#define RTK_SEARCH_WARM_UP_H

#include "subject/sched/strategy.h"

enum { RTK_MAX_LEARNED_SITES = 8192, RTK_LEARNED_THREADS = 1024, RTK_SUSPECT_SCORE = 4 };

typedef struct rtk_learned_site {
    uint32_t site;
    uint32_t visits;   // Over the warm-up so far.
    uint32_t visitor;  // The id of the first thread that came.
    uint16_t previous; // The site of that thread's previous lock or atomic, as an index plus one.
    uint8_t score;     // How likely a window is to be open there.
    uint8_t evidence;  // The least score that a race or a named point gives it.
    bool writes;
    bool is_shared; // Another thread has touched the same address, and one of the two wrote.
    // The thread's last operation on the same address only read it, or took it as a lock. What it
    // saw then may be stale by now.
    bool follows_look;
    bool was_held, was_paired; // In the warm-up.
} rtk_learned_site;

typedef struct rtk_warm_up_profile {
    uint32_t runs;
    bool tries_locks;
    uint64_t canonical_steps, most_decisions; // In one run.
    uint32_t
        decisions[RTK_LEARNED_THREADS]; // The most of each thread, with the threads that it starts.
    uint32_t count, suspect_count, sequel_count;
    rtk_learned_site sites[RTK_MAX_LEARNED_SITES];
    uint16_t suspects[RTK_MAX_LEARNED_SITES];  // Indices of the sites with the highest scores.
    uint16_t sequels[RTK_MAX_LEARNED_SITES];   // Of the suspects that follow a look.
    uint16_t table[RTK_MAX_LEARNED_SITES * 2]; // Indices plus one, by site.
} rtk_warm_up_profile;

extern rtk_warm_up_profile *rtk_learned;

void rtk_warm_up_reserve(void);
// A strategy that does as `inner` does, and learns from it.
const rtk_strategy *rtk_warm_up_observe(const rtk_strategy *inner);
// For each decision of a later lesson that matters, and for its end, which adds the new sites.
void rtk_warm_up_note_late(const rtk_decision *decision);
void rtk_warm_up_learn_late(void);

#endif
