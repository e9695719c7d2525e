// plan.c: finds the request's strategy in the table, and gives each run its own from that. A
// strategy that learns starts with a canonical run, and is watched by warm_up.h for the first few
// runs. The default goes on learning, from its lessons.
#include "subject/search/strategies/plan.h"

#include <string.h>

#include "subject/base/assert.h"
#include "subject/run/run.h"
#include "subject/search/strategies/lessons.h"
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

static const rtk_strategy *plan_learner(const rtk_strategy *named) {
    uint64_t number = rtk_run.number;
    if (number > RTK_WARM_UP_RUNS) rtk_strategy_run.earlier_runs = number - RTK_WARM_UP_RUNS - 1;
    const rtk_strategy *strategy = number == 1       ? &rtk_strategy_canonical
                                   : named->delegate ? named->delegate()
                                                     : named;
    RTK_ASSERT(strategy->pick);
    if (number <= RTK_WARM_UP_RUNS) strategy = rtk_warm_up_observe(strategy);
    return number == rtk_lesson_due() ? rtk_lesson_observe(strategy) : strategy;
}

const rtk_strategy *rtk_plan_run(void) {
    // Apart from the program's random numbers, which come from the same seed.
    rtk_strategy_run.random.state = rtk_hash_mix(rtk_run.seed);
    const rtk_strategy *portable = rtk_portable_strategy();
    if (portable) return portable;
    const rtk_request *request = rtk_run.request;
    for (const row *plan = rows; plan < rows + sizeof rows / sizeof *rows; plan++) {
        if (strncmp(plan->name, request->strategy, sizeof request->strategy) != 0) continue;
        if (request->pin) return rtk_pin_from(plan->strategy);
        return plan->learns ? plan_learner(plan->strategy) : plan->strategy;
    }
    rtk_die("no strategy is named", request->strategy);
}
