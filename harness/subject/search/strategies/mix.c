// mix.c: the default, which gives each run to another strategy in a fixed rotation.
// docs/benchmarks.md has the grounds for the shares.
#include "subject/search/strategies/strategies.h"

static const rtk_strategy *const rotation[] = {
    &rtk_strategy_hold, &rtk_strategy_hold, &rtk_strategy_hold, &rtk_strategy_pos,
    &rtk_strategy_hold, &rtk_strategy_hold, &rtk_strategy_walk, &rtk_strategy_random,
    &rtk_strategy_hold, &rtk_strategy_hold, &rtk_strategy_pos,  &rtk_strategy_hold,
    &rtk_strategy_walk, &rtk_strategy_hold, &rtk_strategy_hold, &rtk_strategy_pct,
};

const rtk_strategy rtk_strategy_mix = {.rotation = rotation,
                                       .rotation_length = sizeof rotation / sizeof(void *)};
