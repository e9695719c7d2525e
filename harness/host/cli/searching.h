// searching.h: what `explore` and `suite` share: the options of a search.
#ifndef RTK_CLI_SEARCHING_H
#define RTK_CLI_SEARCHING_H

#include "host/cli/options.h"

#define RTK_OPTS_SEARCHING                                                                \
    (RTK_OPTS_RUNNING | RTK_OPT(WRITE_SUPPRESSIONS) | RTK_OPT(RUNS) | RTK_OPT(TIME) |     \
     RTK_OPT(STRATEGY) | RTK_OPT(KEEP_GOING) | RTK_OPT(EVERY_RUN) | RTK_OPT(EXHAUSTIVE) | \
     RTK_OPT(PREEMPTIONS) | RTK_OPT(JOBS) | RTK_OPT(SHARD) | RTK_OPT(NO_SHRINK) | RTK_OPT(VARY))

// Refuses options that contradict each other.
bool rtk_check_search_usage(const rtk_options *options, rtk_error *error);
// For one job, and with no shards. `runs` holds if the options set no limit.
rtk_budget rtk_budget_of(const rtk_options *options, uint64_t runs);

#endif
