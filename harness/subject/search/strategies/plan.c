// plan.c: a request names one strategy, or a rotation of several. Those that draw on the warm-up's
// profile start with a canonical run, and go on learning for the first few.
#include "subject/search/strategies/plan.h"

#include <string.h>

#include "subject/base/system.h"
#include "subject/run/run.h"
#include "subject/search/strategies/pin.h"
#include "subject/search/strategies/strategies.h"
#include "subject/search/warm_up.h"

enum { LONGEST_ROTATION = 16 };

typedef struct recipe {
    const char *name;
    bool learns;
    size_t length;
    const rtk_strategy *rotation[LONGEST_ROTATION];
} recipe;

#define HOLD (&rtk_strategy_hold)
#define POS (&rtk_strategy_pos)
#define WALK (&rtk_strategy_walk)

static const recipe recipes[] = {
    {RTK_STRATEGY_MIX,
     true,
     16,
     {HOLD, HOLD, HOLD, POS, HOLD, HOLD, WALK, &rtk_strategy_random, HOLD, HOLD, POS, HOLD, WALK,
      HOLD, HOLD, &rtk_strategy_pct}},
    {RTK_STRATEGY_CANONICAL, false, 1, {&rtk_strategy_pinned}},
    {RTK_STRATEGY_FOLLOW, false, 1, {&rtk_strategy_follow}},
    {RTK_STRATEGY_LIVE, false, 1, {&rtk_strategy_live}},
    {RTK_STRATEGY_EXHAUSTIVE, false, 1, {&rtk_strategy_exhaustive}},
    {RTK_STRATEGY_RANDOM, false, 1, {&rtk_strategy_random}},
    {RTK_STRATEGY_POS, false, 1, {POS}},
    {RTK_STRATEGY_PCT, true, 1, {&rtk_strategy_pct}},
    {RTK_STRATEGY_WALK, true, 1, {WALK}},
    {RTK_STRATEGY_HOLD, true, 1, {HOLD}},
};

rtk_strategy_state rtk_strategy_run;

static const rtk_strategy *rotate(const recipe *plan, uint64_t turn) {
    uint64_t rounds = turn / plan->length, place = turn % plan->length;
    const rtk_strategy *strategy = plan->rotation[place];
    for (size_t i = 0; i < plan->length; i++)
        if (plan->rotation[i] == strategy) rtk_strategy_run.earlier_runs += rounds + (i < place);
    return strategy;
}

const rtk_strategy *rtk_plan_run(void) {
    // Apart from the program's random numbers, which come from the same seed.
    rtk_strategy_run.random.state = rtk_hash_mix(rtk_run.seed);
    const rtk_request *request = rtk_run.request;
    uint64_t number = rtk_run.number;
    for (const recipe *plan = recipes; plan < recipes + sizeof recipes / sizeof *recipes; plan++) {
        if (strncmp(plan->name, request->strategy, sizeof request->strategy) != 0) continue;
        if (request->pin) return rtk_pin_from(rotate(plan, 0));
        if (!plan->learns) return rotate(plan, number - 1);
        if (number > RTK_WARM_UP_RUNS) return rotate(plan, number - RTK_WARM_UP_RUNS - 1);
        return rtk_warm_up_observe(number == 1 ? &rtk_strategy_pinned : rotate(plan, number - 2));
    }
    rtk_die("no strategy is named", request->strategy);
}
