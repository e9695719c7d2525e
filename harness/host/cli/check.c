// check.c: `retake check`: tests every variant against its golden and its `expect`.
#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "host/base/pool.h"
#include "host/base/words.h"
#include "host/check/annotate.h"
#include "host/check/expect.h"
#include "host/check/junit.h"
#include "host/cli/command.h"
#include "host/cli/terminal.h"
#include "host/supervise/interrupt.h"
#include "host/target/from.h"

static const struct {
    const char *name, *label;
    rtk_tone tone;
} statuses[] = {
    [RTK_PASSED] = {"passed", "pass", RTK_TONE_GOOD},
    [RTK_UNDECIDED] = {"inconclusive", "FAIL", RTK_TONE_DOUBT},
    [RTK_FAILED] = {"failed", "FAIL", RTK_TONE_BAD},
};

static const char *const golden_statuses[] = {
    [RTK_GOLDEN_UNCHECKED] = "unchecked",   [RTK_GOLDEN_SAME] = "same",
    [RTK_GOLDEN_DIFFERS] = "differs",       [RTK_GOLDEN_MISSING] = "missing",
    [RTK_GOLDEN_UNREADABLE] = "unreadable", [RTK_GOLDEN_WRITTEN] = "written",
};

typedef struct checking {
    rtk_trial_setup setup;
    const rtk_suite *suite;
    rtk_result *results; // One for each test.
    rtk_json json;       // Its file is NULL for text.
    rtk_junit junit;
    FILE *annotations; // May be NULL.
    size_t passed, failed;
    rtk_status worst;
} checking;

// Trials share nothing, so --jobs changes no result.
static void try_test(void *context, size_t index) {
    checking *it = context;
    it->results[index] = rtk_trial_run(&it->setup, &it->suite->tests.items[index]);
}

static void count(checking *it, const char *file, const rtk_config *config,
                  const rtk_result *result) {
    rtk_status status = result->status;
    rtk_test_label label = {file, config->variant ? config->variant : basename(file), file,
                            config->at.line};
    rtk_junit_add(&it->junit, &label, result);
    if (it->annotations && status != RTK_PASSED)
        rtk_annotate(it->annotations, "check", &label, result);
    it->passed += status == RTK_PASSED;
    it->failed += status != RTK_PASSED;
    if (status > it->worst) it->worst = status;
}

static void put_label(const checking *it, rtk_status status, rtk_text *out) {
    rtk_put_toned(out, it->setup.colour, statuses[status].tone, statuses[status].label);
    rtk_text_puts(out, "  ");
}

static void print_result(const checking *it, const rtk_test *test, const rtk_result *result) {
    rtk_text text = {0};
    put_label(it, result->status, &text);
    rtk_test_describe(test, &text);
    if (result->status == RTK_PASSED) {
        rtk_text_puts(&text, "  (");
        rtk_expected_describe(&test->config, NULL, &text);
        rtk_text_puts(&text, "; ");
        rtk_put_count(&text, result->runs, "schedule");
        if (result->suppressed) rtk_text_printf(&text, "; %zu suppressed", result->suppressed);
        rtk_text_puts(&text, ")");
    }
    if (result->golden == RTK_GOLDEN_WRITTEN) {
        rtk_text_puts(&text, "\n      wrote ");
        rtk_put_printable(&text, test->golden);
    }
    rtk_text_puts(&text, "\n");
    for (const char *line = rtk_text_string(&result->report); *line;) {
        const char *end = strchrnul(line, '\n');
        rtk_text_printf(&text, "      %.*s\n", (int)(end - line), line);
        line = end + (*end != '\0');
    }
    rtk_print(stdout, &text);
    fflush(stdout);
}

static void result_json(rtk_json *json, const rtk_test *test, const rtk_result *result) {
    rtk_json_begin_object(json, NULL);
    rtk_json_string(json, "file", test->target.path);
    rtk_json_string(json, "variant", test->config.variant);
    rtk_json_optional_number(json, "line", test->config.at.line, 0);
    rtk_json_string(json, "status", statuses[result->status].name);
    rtk_json_string(json, "report", rtk_text_string(&result->report));
    rtk_json_string(json, "golden", test->golden);
    rtk_json_string(json, "golden_status", golden_statuses[result->golden]);
    rtk_json_string(json, "recording", result->recording);
    rtk_json_number(json, "runs", result->runs);
    rtk_json_number(json, "suppressed", result->suppressed);
    rtk_json_end_object(json);
}

static void report_tests(checking *it, rtk_pool *pool) {
    size_t total = it->suite->tests.count, cut_short = 0;
    rtk_progress_line progress = rtk_progress_begin();
    for (size_t i = 0; i < total; i++) {
        const rtk_result *result = &it->results[i];
        while (!rtk_pool_poll(pool, i))
            rtk_progress_show(&progress, "checking: %zu of %zu done", rtk_pool_done(pool), total);
        rtk_progress_clear(&progress);
        const rtk_test *test = &it->suite->tests.items[i];
        count(it, test->target.path, &test->config, result);
        if (it->json.out)
            result_json(&it->json, test, result);
        else if (rtk_interrupted && result->status == RTK_UNDECIDED)
            cut_short++;
        else
            print_result(it, test, result);
    }
    if (cut_short) printf("interrupted, with %zu of %zu still to check\n", cut_short, total);
}

static void report_orphan(checking *it, const char *path) {
    bool attempt = it->setup.task->update && !rtk_interrupted;
    bool deleted = attempt && rtk_orphan_remove(path);
    int cause = errno;
    rtk_text report = {0};
    rtk_put_printable(&report, path);
    rtk_text_puts(&report, ": no scenario has this golden; ");
    if (deleted)
        rtk_text_puts(&report, "deleted it, and kept a copy in " RTK_ORPHANS_FOLDER "\n");
    else if (attempt)
        rtk_text_printf(&report, "can't delete it: %s\n", strerror(cause));
    else
        rtk_text_puts(&report, "--update deletes it\n");
    if (!deleted)
        count(it, path, &(rtk_config){0}, &(rtk_result){.status = RTK_FAILED, .report = report});

    if (it->json.out) {
        rtk_json_begin_object(&it->json, NULL);
        rtk_json_string(&it->json, "golden", path);
        rtk_json_bool(&it->json, "deleted", deleted);
        rtk_json_string(&it->json, "report", report.bytes);
        rtk_json_end_object(&it->json);
    } else {
        rtk_text label = {0};
        if (!deleted) put_label(it, RTK_FAILED, &label);
        printf("%-6s%s", rtk_text_string(&label), report.bytes);
        rtk_text_free(&label);
    }
    rtk_text_free(&report);
}

static void report_orphans(checking *it) {
    for (size_t i = 0; i < it->suite->orphans.count; i++)
        report_orphan(it, it->suite->orphans.items[i]);
}

static void report_json(checking *it, rtk_pool *pool) {
    rtk_json *json = &it->json;
    rtk_json_begin_object(json, NULL);
    rtk_json_begin_array(json, "results");
    report_tests(it, pool);
    rtk_json_end_array(json);
    rtk_json_begin_array(json, "orphans");
    report_orphans(it);
    rtk_json_end_array(json);
    rtk_json_string(json, "status", statuses[it->worst].name);
    rtk_json_number(json, "passed", it->passed);
    rtk_json_number(json, "failed", it->failed);
    rtk_json_number(json, "left_out", it->suite->left_out);
    rtk_json_end_object(json);
}

static void report_text(checking *it, rtk_pool *pool) {
    report_tests(it, pool);
    report_orphans(it);
    if (it->suite->left_out) printf("left out %zu that name an engine\n", it->suite->left_out);
    printf("%zu passed, %zu failed\n", it->passed, it->failed);
}

static rtk_exit check_suite(const rtk_options *options, const rtk_check_task *task,
                            const rtk_suite *suite, rtk_error *error) {
    bool annotated = rtk_wants_annotations(),
         for_machine = options->json || options->junit || annotated;
    checking it = {
        .setup = {task, suite->executable, !for_machine && rtk_wants_colour(stdout)},
        .suite = suite,
    };
    if (annotated) it.annotations = options->json ? stderr : stdout;
    rtk_interrupt_catch();
    it.results = rtk_alloc((suite->tests.count + 1) * sizeof *it.results);
    rtk_pool *pool =
        rtk_pool_start(&(rtk_pool_task){try_test, &it, suite->tests.count, task->jobs}, error);
    if (!pool) {
        free(it.results);
        return RTK_EXIT_ERROR;
    }
    // JSON is held back, since an error must leave standard output empty.
    char *held = NULL;
    size_t held_size = 0;
    if (options->json && (it.json.out = open_memstream(&held, &held_size)) == NULL) abort();
    (options->json ? report_json : report_text)(&it, pool);
    if (it.json.out) fclose(it.json.out);
    rtk_pool_free(pool);
    for (size_t i = 0; i < suite->tests.count; i++) rtk_result_free(&it.results[i]);
    free(it.results);
    bool saved = !options->junit || rtk_junit_save(&it.junit, options->junit, error);
    rtk_interrupt_release();
    if (saved && held) fwrite(held, 1, held_size, stdout);
    free(held);
    rtk_junit_free(&it.junit);
    if (!saved) return RTK_EXIT_ERROR;
    if (it.worst == RTK_UNDECIDED) return RTK_EXIT_INCONCLUSIVE;
    return it.worst == RTK_PASSED ? RTK_EXIT_OK : RTK_EXIT_FOUND;
}

// A pipeline that could rewrite its own goldens would always pass.
static bool check_update(const rtk_options *options, rtk_error *error) {
    const char *ci = getenv("CI");
    if (!options->update || !ci || !ci[0]) return true;
    rtk_fail(error, NULL, RTK_NOWHERE, "--update writes no golden while CI is set");
    return rtk_hint(error, "update the goldens on your own machine, review them and commit them");
}

static rtk_exit check(const rtk_options *options, rtk_error *error) {
    rtk_check_task task = rtk_options_check_task(options);
    rtk_suite suite = {0};
    bool ready = check_update(options, error) && rtk_junit_may_replace(options->junit, error) &&
                 rtk_from_check_play(options->spec.from, options->spec.recorded, error) &&
                 rtk_suite_load(&task, &suite, error) &&
                 (!options->spec.db || rtk_recorder_can_open(options->spec.db, error)) &&
                 rtk_suite_find_player(&task, &suite, error);
    if (ready) rtk_suite_keep_shard(&task, &suite);
    rtk_exit status = ready ? check_suite(options, &task, &suite, error) : RTK_EXIT_ERROR;
    rtk_suite_free(&suite);
    return status;
}

const rtk_command rtk_command_check = {
    .name = "check",
    .operands = "[PATH...]",
    .summary = "test scenarios or a program against goldens and `expect`",
    .description = "For each variant under the paths (default: scenarios), compares its canonical\n"
                   "or pinned run with its golden, searches from seed 1, and compares the\n"
                   "findings with `expect`. A failure is recorded under .retake/. A program is\n"
                   "compared with --golden, and must have no finding.\n",
    .examples = "  retake check\n"
                "  retake check scenarios/loader.scn --variant fixed --runs 10000\n"
                "  retake check --update   # accept the traces that changed\n"
                "  retake check --player ./my-engine\n"
                "  retake check --shard 2/4 --junit results.xml\n"
                "  retake check --golden level2.golden -- ./game --level 2\n"
                "  retake check --golden play.golden --from play.db -- ./game\n",
    .most_operands = SIZE_MAX,
    .options = RTK_OPT(VARIANT) | RTK_OPT(GOLDENS) | RTK_OPT(UPDATE) | RTK_OPT(JOBS) |
               RTK_OPT(RUNS) | RTK_OPT(SHARD) | RTK_OPT(JUNIT) | RTK_OPT(NO_SHRINK) |
               RTK_OPT(VARY) | RTK_OPTS_RUNNING | RTK_OPT(WRITE_SUPPRESSIONS) | RTK_OPT(PLAYER) |
               RTK_OPT(GOLDEN) | RTK_OPT(ONLY) | RTK_OPT(ENV) | RTK_OPTS_FROM | RTK_TAKES_PROGRAM,
    .run = check,
};
