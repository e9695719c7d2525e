// strategies.h: the one table of strategies, which the host and the subject both read.
//
// To add a strategy NAME, define `const rtk_strategy rtk_strategy_NAME` in a new file in
// subject/search/strategies/, and add a row here. subject/sched/strategy.h has the interface.
#ifndef RTK_COMMON_STRATEGIES_H
#define RTK_COMMON_STRATEGIES_H

// ROW(name, learns, is_offered, help)
//   name        A bare word. `#name` is what a request, a recording and --strategy call it.
//   learns      The strategy uses the warm-up's profile, so its search starts with the warm-up.
//   is_offered  Users may give it to --strategy, which lists its choices in this order. The host
//               picks the other strategies itself.
#define RTK_STRATEGIES(ROW)                                                                  \
    ROW(mix, true, true, "hold, pos, walk, random and pct in rotation")                      \
    ROW(random, false, true, "switches by chance")                                           \
    ROW(hold, true, true, "parks each thread that reaches a chosen site while others run")   \
    ROW(pct, true, true, "fixed priorities, with a few drops at random steps")               \
    ROW(pos, false, true, "random priorities, drawn again for operations that conflict")     \
    ROW(walk, true, true, "a uniform random walk over the schedules")                        \
    ROW(canonical, false, true, "the canonical schedule, or the scenario's own")             \
    ROW(follow, false, false, "makes the choices that the request gives")                    \
    ROW(exhaustive, false, false, "tries every schedule; only for a search, and in one job") \
    ROW(live, false, false, "runs in real time with the real devices; only for a single run")

#endif
