// bisect.c: `retake bisect`: checks its input before any build, and leaves no worktree behind.
#include "host/bisect/answer.h"
#include "host/cli/command.h"
#include "host/cli/from.h"
#include "host/cli/program.h"
#include "host/cli/target.h"
#include "host/cli/terminal.h"
#include "host/golden/golden.h"
#include "host/store/recorder.h"
#include "host/supervise/interrupt.h"

static bool check_usage(const rtk_options *options, rtk_error *error) {
    if (!options->good || !options->bad) {
        rtk_fail(error, NULL, RTK_NOWHERE, "`retake bisect` needs %s REV",
                 options->good ? "--bad" : "--good");
        return rtk_hint(error, "such as: --good v1.0 --bad HEAD");
    }
    if (!rtk_from_check_play(options->from, options->recorded, error)) return false;
    if (!options->operands.count == !options->program.count)
        return rtk_fail(error, NULL, RTK_NOWHERE, "this command needs FILE.scn or -- PROGRAM%s",
                        options->program.count ? ", not both" : "");
    if (options->operands.count && !options->player) {
        rtk_fail(error, options->operands.items[0], RTK_NOWHERE,
                 "on the built-in loop, a scenario runs the same at every commit");
        return rtk_hint(error, "name your engine's player with --player EXE, and give --build CMD");
    }
    return !options->db || rtk_recorder_can_open(options->db, error);
}

static bool read_inputs(const rtk_options *options, rtk_quarry *quarry, rtk_error *error) {
    rtk_config config = {.runs = RTK_DEFAULT_RUNS};
    // Each schedule is the whole play again, so take only a margin over what its finding took.
    if (options->recorded) config.runs = 1 + options->recorded->schedule * RTK_BISECT_MARGIN;
    if (options->operands.count) {
        rtk_scenario_file file;
        rtk_selection selection = {options->variant, NULL, options->sets.items,
                                   options->sets.count};
        bool ok = rtk_scenario_file_load(options->operands.items[0], &file, error) &&
                  rtk_scenario_configure(file.scenario, &selection, &config, error);
        rtk_scenario_file_free(&file);
        if (!ok) return false;
    }
    quarry->runs = options->runs || options->time_ns ? options->runs : config.runs;
    if (options->golden) quarry->golden = rtk_golden_load(options->golden, NULL, error);
    return !options->golden || quarry->golden;
}

static bool find_ends(const rtk_options *options, rtk_tree *tree, rtk_hunt *hunt,
                      rtk_error *error) {
    hunt->good = rtk_tree_resolve(tree, "--good", options->good, error);
    hunt->bad = hunt->good ? rtk_tree_resolve(tree, "--bad", options->bad, error) : NULL;
    if (!hunt->bad) return false;
    rtk_child git = {0};
    bool backwards = RTK_GIT(&git, "--git-dir", tree->git_dir, "merge-base", "--is-ancestor",
                             hunt->bad, hunt->good);
    rtk_child_free(&git);
    if (!backwards) return true;
    rtk_fail(error, NULL, RTK_NOWHERE, "--bad %s is no later than --good %s", options->bad,
             options->good);
    return rtk_hint(error, "--good is the older commit, from before the fault");
}

// A recording that can't be kept takes nothing from the answer.
static const char *keep_recording(const rtk_hunt *hunt) {
    rtk_prober *prober = hunt->quarry->prober;
    const rtk_step *bad = &hunt->after;
    if (!prober->options->db || !hunt->candidates.count) return NULL;
    rtk_error error;
    if (rtk_probe_keep(prober, bad->found.recording ? bad->found.recording : bad->canonical,
                       &error))
        return prober->options->db;
    rtk_error_print(&error, stderr);
    return NULL;
}

static rtk_exit hunt_in_worktree(const rtk_options *options, rtk_quarry *quarry, rtk_text *answer,
                                 rtk_error *error) {
    rtk_tree tree;
    rtk_prober prober = {.options = options, .tree = &tree};
    rtk_hunt hunt = {.quarry = quarry,
                     .judge = options->golden ? rtk_judge_trace : rtk_judge_finding};
    quarry->prober = &prober;
    bool ready = rtk_tree_find(&tree, error) && find_ends(options, &tree, &hunt, error) &&
                 rtk_tree_create(&tree, hunt.bad, error) &&
                 rtk_prober_open(&prober, options, &tree, error);
    if (!ready && rtk_interrupted) hunt.reason = "interrupted";
    rtk_exit status = hunt.reason ? RTK_EXIT_INCONCLUSIVE : RTK_EXIT_ERROR;
    if (ready) status = rtk_hunt_run(&hunt, error);
    if (status != RTK_EXIT_ERROR) rtk_answer_format(&hunt, keep_recording(&hunt), answer);
    free(hunt.steps.items);
    free(hunt.candidates.items);
    rtk_tree_close(&tree);
    quarry->prober = NULL;
    return status;
}

static rtk_exit bisect(const rtk_options *options, rtk_error *error) {
    rtk_quarry quarry = {0};
    if (!check_usage(options, error) || !read_inputs(options, &quarry, error))
        return RTK_EXIT_ERROR;
    rtk_text answer = {0};
    rtk_children_catch_signals();
    rtk_exit status = hunt_in_worktree(options, &quarry, &answer, error);
    rtk_children_release_signals();
    rtk_print(stdout, &answer);
    free(quarry.ends.items);
    free(quarry.others.items);
    rtk_trace_free(quarry.golden);
    return status;
}

const rtk_command rtk_command_bisect = {
    .name = "bisect",
    .operands = "FILE.scn",
    .summary = "name the commit that brought a finding or a change of trace",
    .description =
        "Runs git's bisect in a temporary worktree, and leaves your checkout alone. It seeks\n"
        "the first finding that --bad has and --good lacks, or with --golden the first change\n"
        "of trace. A commit that doesn't build, or can't be judged, is skipped; if that leaves\n"
        "several candidates, they are listed and the exit status is 3.\n",
    .examples = "  retake bisect --good v1 --bad HEAD --build 'make CC=\"retake cc\"' -- ./test\n"
                "  retake bisect --good v1 --bad HEAD --build ./build.sh --carry tests -- ./test\n"
                "  retake bisect --good v1 --bad HEAD --build make loader.scn --player ./player\n"
                "  retake bisect --good v1 --bad HEAD --build make --golden a.golden -- ./game\n"
                "  retake bisect --good v1 --bad HEAD --build make --from crash.db -- ./game\n",
    .most_operands = 1,
    .options = RTK_OPT(GOOD) | RTK_OPT(BAD) | RTK_OPT(BUILD) | RTK_OPT(CARRY) | RTK_OPT(GOLDEN) |
               (RTK_OPTS_TARGET & ~RTK_OPT(ENGINE)) | RTK_OPTS_RUNNING | RTK_OPT(RUNS) |
               RTK_OPT(TIME) | RTK_OPT(STRATEGY) | RTK_OPT(JOBS) | RTK_OPTS_FROM,
    .run = bisect,
};
