// pct.c: probabilistic concurrency testing (Burckhardt and others, 2010). The thread of highest
// priority runs, and at a few steps, drawn in advance, the one that is running drops below all the
// rest.
#include "subject/search/sites.h"
#include "subject/search/strategies/strategies.h"
#include "subject/search/warm_up.h"

enum { MOST_DROPS = 3 };

static struct {
    uint64_t drops[MOST_DROPS]; // The decisions at which they come, from 1. 0: not in this run.
    uint64_t decisions;
} pct;

static void begin(void) {
    rtk_chance_begin();
    uint64_t count = 1 + rtk_below(MOST_DROPS);
    for (uint64_t i = 0; i < count; i++) pct.drops[i] = 1 + rtk_below(rtk_learned->most_decisions);
}

static rtk_thread *rank(const rtk_decision *decision, bool self_can_stay) {
    pct.decisions++;
    for (int i = 0; i < MOST_DROPS; i++)
        if (pct.drops[i] == pct.decisions) decision->self->search.priority = i + 1;
    return rtk_chance_highest(decision, self_can_stay);
}

static rtk_thread *pick(const rtk_decision *decision) {
    return rtk_chance_pick(decision, rank);
}

const rtk_strategy rtk_strategy_pct = {.begin = begin, .pick = pick, RTK_BY_CHANCE};
