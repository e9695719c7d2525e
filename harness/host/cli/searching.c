// searching.c: turns a search's options into its budget.
#include "host/cli/searching.h"

bool rtk_check_search_usage(const rtk_options *options, rtk_error *error) {
    if (!options->exhaustive)
        return !(options->given & RTK_OPT(PREEMPTIONS)) ||
               rtk_fail(error, NULL, RTK_NOWHERE, "--preemptions needs --exhaustive");
    if (options->spec.plan.causes)
        return rtk_fail(error, NULL, RTK_NOWHERE, "--exhaustive can't be used with --vary");
    if (options->spec.plan.no_spurious_wakes)
        return rtk_fail(error, NULL, RTK_NOWHERE,
                        "--exhaustive can't be used with --spurious-wakes off");
    return !(options->given & RTK_OPT(STRATEGY)) ||
           rtk_fail(error, NULL, RTK_NOWHERE, "--exhaustive can't be used with --strategy");
}

rtk_budget rtk_budget_of(const rtk_options *options, uint64_t runs) {
    rtk_budget budget = {
        .runs = options->runs,
        .time_ns = options->time_ns,
        .keep_going = options->keep_going,
        .stop_if_only_one = !options->every_run,
    };
    if (options->given & RTK_OPT(PREEMPTIONS))
        budget.preemption_limit = (uint32_t)options->preemptions + 1;
    if (!options->exhaustive && !budget.runs && !budget.time_ns) budget.runs = runs;
    return budget;
}
