// trap.h: a schedule as a rule: it is the canonical one, but for some visits to a site or two, at
// which the thread waits while the others run on. Unlike a list of slices, it fits any run of the
// program.
#ifndef RTK_SEARCH_SHRINK_TRAP_H
#define RTK_SEARCH_SHRINK_TRAP_H

#include "subject/sched/strategy.h"

enum { RTK_MOST_SINGLE_VISITS = 4 };

typedef struct rtk_trap {
    uint32_t places[2]; // From rtk_sites_place. The second may be 0.
    // Visits count from 0, over both places and all threads. It holds these, and all from `from`.
    uint32_t single_count;
    uint64_t singles[RTK_MOST_SINGLE_VISITS], from;
    // A hold ends after this long, or once each thread could have had so many turns.
    uint64_t hold_ns, hold_rounds;
    uint64_t most_steps, most_visits; // Past either the run ends, if it has found nothing.
    uint64_t visits;                  // Set by the run: how many came before the finding.
} rtk_trap;

// The rule is borrowed for the run.
const rtk_strategy *rtk_trap_set(rtk_trap *rule);

#endif
