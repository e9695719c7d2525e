// desync.c: `retake desync`: a search that varies one thing at a time, and compares the runs.
#include "host/cli/command.h"
#include "host/cli/searching.h"

static rtk_exit desync(const rtk_options *given, rtk_error *error) {
    rtk_options options = *given;
    rtk_plan *plan = &options.spec.plan;
    if (plan->ignored & RTK_VERDICT_BIT(RTK_DESYNC)) {
        rtk_fail(error, NULL, RTK_NOWHERE, "--ignore desync leaves this command nothing to seek");
        return RTK_EXIT_ERROR;
    }
    if (!plan->causes) plan->causes = RTK_ALL_CAUSES;
    plan->seeks_only_desync = true;
    return rtk_command_explore.run(&options, error);
}

const rtk_command rtk_command_desync = {
    .name = "desync",
    .operands = "FILE.scn",
    .summary = "look for two runs on one input that reach different states",
    .description =
        "Runs one input again and again, and varies one thing at a time: the schedule, the\n"
        "heap's addresses, the clock or unset memory. The state is what rtk_probe_state is\n"
        "given, or else the output and the pictures. If it differs, the report names the\n"
        "cause, the first frame, and the line at which the runs part. Both are recorded.\n",
    .examples = "  retake desync -- ./simulation --turns 500\n"
                "  retake desync --vary schedule,address --runs 200 -- ./physics-test\n"
                "  retake desync --from play.db --time 5m\n",
    .most_operands = 1,
    .options = (RTK_OPTS_TARGET | RTK_OPTS_SEARCHING | RTK_OPTS_FROM) &
               ~(RTK_OPT(EXHAUSTIVE) | RTK_OPT(PREEMPTIONS)),
    .run = desync,
};
