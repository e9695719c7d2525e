// weak_chance.c: which weak outcomes the random strategies give, and how often.
#include "common/base/hash.h"
#include "subject/run/run.h"
#include "subject/search/strategies/strategies.h"

#define STALE_LOADS ((RTK_WEAK_BIT(RTK_WEAK_DEPTH) - 1) << RTK_WEAK_STALE)
#define OVERTAKEN_WRITES ((RTK_WEAK_BIT(RTK_WEAK_DEPTH) - 1) << RTK_WEAK_OVERTAKEN)

static struct {
    // Apart from the strategy's, so that a program with only seq_cst atomics and locks gets the
    // same schedules under either memory model.
    rtk_random random;
    uint64_t outcomes; // Those that this run may have.
    uint64_t odds;     // One in so many operations has one, of those that could.
} weak;

static uint64_t below(uint64_t bound) {
    return rtk_random_below(&weak.random, bound);
}

// Half of the runs are sequentially consistent, since to keep histories takes time. In the others a
// bug mostly needs one load to be stale and an earlier one not, for which even odds are best. Long
// odds serve a bug that needs many loads to be fresh.
void rtk_weak_chance_begin(void) {
    weak.random.state = rtk_hash_pair(rtk_run.seed, RTK_CHOICE_WEAK);
    rtk_stops.at_atomics = false;
    if (rtk_run.request->memory_model == RTK_MEMORY_C11 && below(2)) rtk_weak_chance_insist();
}

void rtk_weak_chance_insist(void) {
    static const uint64_t odds[] = {2, 2, 3, 10};
    rtk_stops.at_atomics = true;
    weak.odds = odds[below(sizeof odds / sizeof *odds)];
    weak.outcomes = STALE_LOADS | (below(3) ? 0 : OVERTAKEN_WRITES) |
                    (below(3) ? 0 : RTK_WEAK_BIT(RTK_WEAK_FAILED_SWAP));
}

uint32_t rtk_weak_chance_outcome(rtk_thread *self, uint64_t outcomes) {
    (void)self;
    outcomes &= weak.outcomes;
    if (!outcomes || below(weak.odds)) return 0;
    return rtk_weak_outcome_at(outcomes, below((uint64_t)__builtin_popcountl(outcomes)));
}
