// plan.c: finds the request's strategy in the table, and gives each run its own from that. A
// strategy that learns starts with a canonical run, and is watched by warm_up.h for the first few
// runs.
#include "subject/search/strategies/plan.h"

#include <string.h>

#include "subject/base/assert.h"
#include "subject/run/run.h"
#include "subject/search/strategies/pin.h"
#include "subject/search/strategies/portable.h"
#include "subject/search/strategies/strategies.h"
#include "subject/search/warm_up.h"

typedef struct row {
    const char *name;
    bool learns;
    const rtk_strategy *strategy;
} row;

#define ROW(name, learns, ...) {#name, learns, &rtk_strategy_##name},
static const row rows[] = {RTK_STRATEGIES(ROW)};

#define FITS(name, ...) \
    _Static_assert(sizeof #name <= sizeof rtk_run.request->strategy, "the name is too long");
RTK_STRATEGIES(FITS)

rtk_strategy_state rtk_strategy_run;

// The strategy for this turn, from 0. It also works out how many earlier turns that strategy had.
static const rtk_strategy *rotate(const row *plan, uint64_t turn) {
    const rtk_strategy *named = plan->strategy;
    const rtk_strategy *const *rotation = named->rotation ? named->rotation : &named;
    size_t length = named->rotation ? named->rotation_length : 1;
    uint64_t rounds = turn / length, place = turn % length;
    const rtk_strategy *strategy = rotation[place];
    RTK_ASSERT(strategy->pick);
    for (size_t i = 0; i < length; i++)
        if (rotation[i] == strategy) rtk_strategy_run.earlier_runs += rounds + (i < place);
    return strategy;
}

const rtk_strategy *rtk_plan_run(void) {
    // Apart from the program's random numbers, which come from the same seed.
    rtk_strategy_run.random.state = rtk_hash_mix(rtk_run.seed);
    const rtk_strategy *portable = rtk_portable_strategy();
    if (portable) return portable;
    const rtk_request *request = rtk_run.request;
    uint64_t number = rtk_run.number;
    for (const row *plan = rows; plan < rows + sizeof rows / sizeof *rows; plan++) {
        if (strncmp(plan->name, request->strategy, sizeof request->strategy) != 0) continue;
        if (request->pin) return rtk_pin_from(rotate(plan, 0));
        if (!plan->learns) return rotate(plan, number - 1);
        if (number > RTK_WARM_UP_RUNS) return rotate(plan, number - RTK_WARM_UP_RUNS - 1);
        return rtk_warm_up_observe(number == 1 ? &rtk_strategy_canonical
                                               : rotate(plan, number - 2));
    }
    rtk_die("no strategy is named", request->strategy);
}
