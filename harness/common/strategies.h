// strategies.h: the one table of strategies, which the host and the subject both read.
//
// To add a strategy NAME, define `const rtk_strategy rtk_strategy_NAME` in a new file in
// subject/search/strategies/, and add a row here. subject/sched/strategy.h has the interface.
#ifndef RTK_COMMON_STRATEGIES_H
#define RTK_COMMON_STRATEGIES_H

// ROW(name, learns, is_offered)
//   name        A bare word of up to 15 characters, as in a request, a recording and --strategy.
//   learns      The strategy uses the warm-up's profile, so its search starts with the warm-up.
//   is_offered  Users may give it to --strategy, which lists its choices in this order. The host
//               picks the other strategies itself.
#define RTK_STRATEGIES(ROW)       \
    ROW(mix, true, true)          \
    ROW(random, false, true)      \
    ROW(hold, true, true)         \
    ROW(pair, true, true)         \
    ROW(pct, true, true)          \
    ROW(pos, false, true)         \
    ROW(walk, true, true)         \
    ROW(canonical, false, true)   \
    ROW(follow, false, false)     \
    ROW(exhaustive, false, false) \
    ROW(live, false, false)

// The rows that commands ask for by name. A new strategy needs no line here.
#define RTK_STRATEGY_MIX "mix"
#define RTK_STRATEGY_RANDOM "random"
#define RTK_STRATEGY_CANONICAL "canonical"   // Follows the scenario's schedule, if it has one.
#define RTK_STRATEGY_FOLLOW "follow"         // Makes the choices that the request gives.
#define RTK_STRATEGY_EXHAUSTIVE "exhaustive" // Only for a search, and in one job.
#define RTK_STRATEGY_LIVE "live" // Only for a single run: in real time, with the real devices.

#endif
