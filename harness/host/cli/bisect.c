// bisect.c: `retake bisect`: checks its input before any build, and leaves no worktree behind.
#include <string.h>

#include "host/bisect/answer.h"
#include "host/cli/command.h"
#include "host/cli/terminal.h"
#include "host/golden/golden.h"
#include "host/store/recorder.h"
#include "host/supervise/interrupt.h"
#include "host/target/from.h"
#include "host/target/program.h"
#include "host/target/target.h"

static bool check_usage(const rtk_options *options, rtk_error *error) {
    if (!options->good || !options->bad) {
        rtk_fail(error, NULL, RTK_NOWHERE, "`retake bisect` needs %s REV",
                 options->good ? "--bad" : "--good");
        return rtk_hint(error, "such as: --good v1.0 --bad HEAD");
    }
    if (!rtk_from_check_play(options->spec.from, options->spec.recorded, error)) return false;
    if (!options->spec.operands.count == !options->spec.program.count)
        return rtk_fail(error, NULL, RTK_NOWHERE, "this command needs FILE.scn or -- PROGRAM%s",
                        options->spec.program.count ? ", not both" : "");
    if (options->spec.operands.count && !options->spec.player) {
        rtk_fail(error, options->spec.operands.items[0], RTK_NOWHERE,
                 "on the built-in loop, a scenario runs the same at every commit");
        return rtk_hint(error, "name your engine's player with --player EXE, and give --build CMD");
    }
    return !options->spec.db || rtk_recorder_can_open(options->spec.db, error);
}

static bool read_inputs(const rtk_options *options, rtk_bisect_goal *goal, rtk_error *error) {
    rtk_config config = {.runs = RTK_DEFAULT_RUNS};
    // Each schedule is the whole play again, so take only a margin over what its finding took.
    if (options->spec.recorded)
        config.runs = 1 + options->spec.recorded->schedule * RTK_BISECT_MARGIN;
    if (options->spec.operands.count) {
        rtk_scenario_file file;
        rtk_selection selection = {options->spec.variant, NULL, options->spec.sets.items,
                                   options->spec.sets.count};
        bool ok = rtk_scenario_file_load(options->spec.operands.items[0], &file, error) &&
                  rtk_scenario_configure(file.scenario, &selection, &config, error);
        rtk_scenario_file_free(&file);
        if (!ok) return false;
    }
    goal->runs = options->runs || options->time_ns ? options->runs : config.runs;
    if (options->golden) goal->golden = rtk_golden_load(options->golden, NULL, error);
    return !options->golden || goal->golden;
}

static bool find_ends(const rtk_options *options, rtk_worktree *tree, rtk_bisection *bisection,
                      rtk_error *error) {
    bisection->good = rtk_worktree_resolve(tree, "--good", options->good, error);
    bisection->bad =
        bisection->good ? rtk_worktree_resolve(tree, "--bad", options->bad, error) : NULL;
    if (!bisection->bad) return false;
    if (strcmp(bisection->good, bisection->bad) == 0) {
        rtk_fail(error, NULL, RTK_NOWHERE, "--bad %s and --good %s are the same commit",
                 options->bad, options->good);
        return rtk_hint(error,
                        "--bad has the fault, and --good is from before it or after its fix");
    }
    bisection->seeks_fix = rtk_worktree_is_ancestor(tree, bisection->bad, bisection->good);
    return true;
}

// A recording that can't be kept takes nothing from the answer.
static const char *keep_recording(const rtk_bisection *bisection) {
    rtk_tester *tester = bisection->goal->tester;
    const rtk_commit_test *bad = &bisection->nearest_bad;
    if (!tester->task->spec->db || !bisection->candidates.count) return NULL;
    rtk_error error;
    if (rtk_tester_keep(tester, bad->found.recording ? bad->found.recording : bad->canonical,
                        &error))
        return tester->task->spec->db;
    rtk_error_print(&error, stderr);
    return NULL;
}

static rtk_exit bisect_in_worktree(const rtk_options *options, rtk_bisect_goal *goal,
                                   rtk_text *answer, rtk_error *error) {
    rtk_worktree tree;
    rtk_bisect_task task = {
        .spec = &options->spec,
        .good = options->good,
        .bad = options->bad,
        .build = options->build,
        .carried = options->carried,
        .patches = options->patches,
        .golden = options->golden,
        .time_ns = options->time_ns,
        .jobs = options->jobs,
        .json = options->json,
        .colour = rtk_wants_colour(stdout),
    };
    rtk_tester tester = {.task = &task, .tree = &tree};
    rtk_bisection bisection = {.goal = goal,
                               .judge = options->golden ? rtk_judge_trace : rtk_judge_finding};
    goal->tester = &tester;
    bool ready = rtk_worktree_find(&tree, error) && find_ends(options, &tree, &bisection, error) &&
                 rtk_worktree_create(&tree, bisection.bad, error) &&
                 rtk_tester_open(&tester, &task, &tree, error);
    if (!ready && rtk_interrupted) bisection.reason = "interrupted";
    rtk_exit status = bisection.reason ? RTK_EXIT_INCONCLUSIVE : RTK_EXIT_ERROR;
    if (ready) status = rtk_bisection_run(&bisection, error);
    if (status != RTK_EXIT_ERROR) rtk_answer_format(&bisection, keep_recording(&bisection), answer);
    free(bisection.steps.items);
    free(bisection.candidates.items);
    rtk_worktree_close(&tree);
    goal->tester = NULL;
    return status;
}

static rtk_exit bisect(const rtk_options *options, rtk_error *error) {
    rtk_bisect_goal goal = {0};
    if (!check_usage(options, error) || !read_inputs(options, &goal, error)) return RTK_EXIT_ERROR;
    rtk_text answer = {0};
    rtk_children_catch_signals();
    rtk_exit status = bisect_in_worktree(options, &goal, &answer, error);
    rtk_children_release_signals();
    rtk_print(stdout, &answer);
    free(goal.ends.items);
    free(goal.others.items);
    rtk_trace_free(goal.golden);
    return status;
}

const rtk_command rtk_command_bisect = {
    .name = "bisect",
    .operands = "FILE.scn",
    .summary = "name the commit that brought or fixed a finding or a change of trace",
    .description =
        "Runs git's bisect in a temporary worktree, and leaves your checkout alone. It seeks\n"
        "the first finding that --bad has and --good lacks, or with --golden the first change\n"
        "of trace. A commit that doesn't build, or can't be judged, is skipped; if that leaves\n"
        "several candidates, they are listed and the exit status is 3.\n"
        "If --bad is the older end, it names the commit that fixed the finding.\n",
    .examples = "  retake bisect --good v1 --bad HEAD --build 'make CC=\"retake cc\"' -- ./test\n"
                "  retake bisect --good v1 --bad HEAD --build ./build.sh --carry tests -- ./test\n"
                "  retake bisect --bad v1 --good HEAD --build make --patch cc.patch -- ./test\n"
                "  retake bisect --good v1 --bad HEAD --build make loader.scn --player ./player\n"
                "  retake bisect --good v1 --bad HEAD --build make --golden a.golden -- ./game\n"
                "  retake bisect --good v1 --bad HEAD --build make --from crash.db -- ./game\n",
    .most_operands = 1,
    .options = RTK_OPT(GOOD) | RTK_OPT(BAD) | RTK_OPT(BUILD) | RTK_OPT(CARRY) | RTK_OPT(PATCH) |
               RTK_OPT(GOLDEN) | (RTK_OPTS_TARGET & ~RTK_OPT(ENGINE)) | RTK_OPTS_RUNNING |
               RTK_OPT(RUNS) | RTK_OPT(TIME) | RTK_OPT(STRATEGY) | RTK_OPT(VARY) | RTK_OPT(JOBS) |
               RTK_OPTS_FROM | RTK_OPT(ONLY),
    .run = bisect,
};
