// suite.c: `retake suite`: searches each test of a test framework's program apart.
#include <string.h>

#include "common/strategies.h"
#include "host/base/words.h"
#include "host/binary/checks.h"
#include "host/check/annotate.h"
#include "host/check/junit.h"
#include "host/cli/command.h"
#include "host/cli/searching.h"
#include "host/cli/terminal.h"
#include "host/suite/rounds.h"
#include "host/supervise/interrupt.h"
#include "host/target/target.h"

enum { SKIPPED = RTK_FAILED + 1, STATUS_COUNT, WIDEST_NAMES = 60 };

static const struct {
    const char *name, *label;
    rtk_tone tone;
} statuses[STATUS_COUNT] = {
    [RTK_PASSED] = {"passed", "pass", RTK_TONE_GOOD},
    [RTK_UNDECIDED] = {"inconclusive", "FAIL", RTK_TONE_DOUBT},
    [RTK_FAILED] = {"failed", "FAIL", RTK_TONE_BAD},
    [SKIPPED] = {"skipped", "skip", RTK_TONE_DOUBT},
};

typedef struct reporting {
    const char *program;
    bool colour, reports_have_colour;
    size_t name_width;
    rtk_progress_line progress;
    rtk_json json;     // Its file is NULL for text.
    rtk_text failures; // Their reports, which follow the table.
    rtk_junit junit;
    FILE *annotations; // May be NULL.
    size_t counts[STATUS_COUNT], cut_short;
} reporting;

static size_t status_of(const rtk_result *result) {
    return result->is_skipped ? SKIPPED : result->status;
}

static void put_heading(const reporting *it, const rtk_suite_test *test, rtk_text *out) {
    size_t status = status_of(&test->result);
    rtk_put_toned(out, it->colour, statuses[status].tone, statuses[status].label);
    rtk_text_printf(out, "  %s", test->entry->name);
}

static void print_row(const reporting *it, const rtk_suite_test *test) {
    const rtk_outcome *outcome = &test->explored.outcome;
    size_t width = rtk_width_of(test->entry->name);
    rtk_text row = {0};
    put_heading(it, test, &row);
    rtk_text_printf(&row, "%*s  ", (int)(width < it->name_width ? it->name_width - width : 0), "");
    if (test->result.is_skipped) {
        rtk_text_puts(&row, test->result.report.bytes);
    } else if (outcome->verdict != RTK_OK) {
        rtk_text_printf(&row, "%s, after ", rtk_verdict_name(outcome->verdict));
        rtk_put_count(&row, outcome->runs, "schedule");
    } else if (outcome->claim.is_only_schedule) {
        rtk_text_puts(&row, "its only schedule");
    } else {
        rtk_put_count(&row, outcome->runs, "schedule");
        if (outcome->claim.coverage >= RTK_COVERED_BUT_DRAWS) rtk_text_puts(&row, ", which is all");
    }
    if (outcome->suppressed) rtk_text_printf(&row, "; %zu suppressed", outcome->suppressed);
    rtk_text_puts(&row, "\n");
    rtk_print(stdout, &row);
    fflush(stdout);
}

static void keep_failure(reporting *it, const rtk_suite_test *test) {
    rtk_text_puts(&it->failures, "\n");
    put_heading(it, test, &it->failures);
    rtk_text_puts(&it->failures, "\n");
    for (const char *line = rtk_text_string(&test->result.report); *line;) {
        size_t size = strcspn(line, "\n");
        rtk_text_printf(&it->failures, "%s%.*s\n", size ? "      " : "", (int)size, line);
        line += size + (line[size] != '\0');
    }
}

static void begin_test_json(rtk_json *json, const rtk_roster_entry *entry) {
    rtk_json_begin_object(json, NULL);
    rtk_json_string(json, "name", entry->name);
    rtk_json_string(json, "file", entry->listed->file);
    rtk_json_optional_number(json, "line", entry->listed->line, 0);
}

static void result_json(rtk_json *json, const rtk_suite_test *test) {
    const rtk_result *result = &test->result;
    begin_test_json(json, test->entry);
    rtk_json_string(json, "status", statuses[status_of(result)].name);
    rtk_json_string(json, "report", rtk_text_string(&result->report));
    rtk_json_number(json, "spent_ns", result->spent_ns);
    if (result->is_skipped) {
        rtk_json_string(json, "verdict", NULL);
        rtk_json_number(json, "runs", result->runs);
        rtk_json_string(json, "replay", NULL);
        rtk_json_string(json, "reason", result->report.bytes);
    } else {
        rtk_outcome_json(json, &test->explored.outcome);
    }
    rtk_json_end_object(json);
}

// An annotation is of most use at the fault, and GoogleTest's listing has no places at all.
static void place_at_fault(const rtk_outcome *outcome, rtk_test_label *label) {
    if (!outcome->recorded_count || !outcome->recorded->findings.count) return;
    const rtk_finding *finding = outcome->recorded->findings.items;
    for (const rtk_site *site = finding->sites; site < finding->sites + finding->site_count;
         site++) {
        if (!site->native.file || rtk_site_is_of_schedule(site)) continue;
        label->file = site->native.file;
        label->line = site->native.line;
    }
}

static void take(void *context, rtk_suite_test *test) {
    reporting *it = context;
    const rtk_result *result = &test->result;
    const rtk_listed_test *listed = test->entry->listed;
    rtk_suite_test_describe(test, it->reports_have_colour);
    it->counts[status_of(result)]++;
    rtk_progress_clear(&it->progress);
    rtk_test_label label = {it->program, test->entry->name, listed->file, listed->line};
    rtk_junit_add(&it->junit, &label, result);
    if (it->json.out) {
        result_json(&it->json, test);
    } else if (rtk_interrupted && result->status == RTK_UNDECIDED) {
        it->cut_short++;
    } else {
        print_row(it, test);
        if (result->status != RTK_PASSED) keep_failure(it, test);
    }
    if (!it->annotations || result->status == RTK_PASSED) return;
    place_at_fault(&test->explored.outcome, &label);
    rtk_annotate(it->annotations, "suite", &label, result);
}

static void show_progress(void *context, size_t settled, size_t total) {
    reporting *it = context;
    rtk_progress_show(&it->progress, "searching: %zu of %zu tests done", settled, total);
}

static rtk_status worst_of(const size_t *counts) {
    if (counts[RTK_FAILED]) return RTK_FAILED;
    return counts[RTK_UNDECIDED] || !counts[RTK_PASSED] ? RTK_UNDECIDED : RTK_PASSED;
}

static void end_json(reporting *it, const rtk_roster *roster) {
    rtk_json *json = &it->json;
    rtk_json_end_array(json);
    rtk_json_string(json, "framework", roster->framework->name);
    rtk_json_string(json, "note", rtk_note_on_checks(roster->program->executable));
    rtk_json_string(json, "status", statuses[worst_of(it->counts)].name);
    for (size_t i = 0; i < STATUS_COUNT; i++)
        rtk_json_number(json, statuses[i].name, it->counts[i]);
    rtk_json_end_object(json);
}

static void say_why_empty(const rtk_options *options, const rtk_roster *roster, FILE *out) {
    if (!roster->chosen.tests.count)
        fputs("no test ran: the program has none, or its own filter matches none\n", out);
    else if (options->shards > 1)
        fputs("no test ran: none is left for this shard\n", out);
    else
        fputs("no test ran: none matches --filter; --list prints their names\n", out);
}

static void end_text(reporting *it, const rtk_options *options, const rtk_roster *roster) {
    const size_t *counts = it->counts;
    if (it->failures.size) rtk_text_puts(&it->failures, "\n");
    rtk_print(stdout, &it->failures);
    if (it->cut_short)
        printf("interrupted, with %zu of %zu still to search\n", it->cut_short,
               roster->entries.count);
    if (!roster->entries.count)
        say_why_empty(options, roster, stdout);
    else if (counts[SKIPPED] == roster->entries.count)
        puts("no test ran: each was skipped");
    const char *note = counts[RTK_PASSED] ? rtk_note_on_checks(roster->program->executable) : NULL;
    if (note) printf("note: %s\n", note);
    printf("%zu passed, %zu failed, %zu skipped", counts[RTK_PASSED], counts[RTK_FAILED],
           counts[SKIPPED]);
    if (counts[RTK_UNDECIDED]) printf(", %zu inconclusive", counts[RTK_UNDECIDED]);
    putchar('\n');
}

static reporting begin_report(const rtk_options *options, const rtk_roster *roster) {
    reporting it = {.program = roster->program->target.path,
                    .colour = rtk_wants_colour(stdout),
                    .progress = rtk_progress_begin()};
    if (rtk_wants_annotations()) it.annotations = options->json ? stderr : stdout;
    it.reports_have_colour = it.colour && !options->json && !options->junit && !it.annotations;
    for (size_t i = 0; i < roster->entries.count; i++) {
        size_t width = rtk_width_of(roster->entries.items[i].name);
        if (width > it.name_width && width <= WIDEST_NAMES) it.name_width = width;
    }
    return it;
}

static rtk_exit search_roster(const rtk_options *options, const rtk_named_target *target,
                              rtk_roster *roster, rtk_error *error) {
    reporting it = begin_report(options, roster);
    // JSON is held back, since an error must leave standard output empty.
    char *held = NULL;
    size_t held_size = 0;
    if (options->json) {
        if ((it.json.out = open_memstream(&held, &held_size)) == NULL) abort();
        rtk_json_begin_object(&it.json, NULL);
        rtk_json_begin_array(&it.json, "results");
    }
    rtk_suite_task task = {
        .each = {.budget = rtk_budget_of(options, target->config.runs),
                 .no_shrink = options->no_shrink,
                 .recording = target->recording},
        .jobs = options->jobs,
        .show_progress = show_progress,
        .take = take,
        .context = &it,
    };
    bool ok = rtk_suite_search(roster, &task, error);
    if (options->json) {
        end_json(&it, roster);
        fclose(it.json.out);
    } else if (ok) {
        end_text(&it, options, roster);
    }
    ok = ok && (!options->junit || rtk_junit_save(&it.junit, options->junit, error));
    rtk_interrupt_release();
    if (ok && held) fwrite(held, 1, held_size, stdout);
    free(held);
    rtk_text_free(&it.failures);
    rtk_junit_free(&it.junit);
    if (!ok) return RTK_EXIT_ERROR;
    rtk_status worst = worst_of(it.counts);
    return worst == RTK_PASSED   ? RTK_EXIT_OK
           : worst == RTK_FAILED ? RTK_EXIT_FOUND
                                 : RTK_EXIT_INCONCLUSIVE;
}

static rtk_exit list_roster(const rtk_options *options, const rtk_roster *roster) {
    rtk_interrupt_release();
    rtk_json json = {.out = stdout};
    if (options->json) {
        rtk_json_begin_object(&json, NULL);
        rtk_json_string(&json, "framework", roster->framework->name);
        rtk_json_begin_array(&json, "tests");
    }
    for (size_t i = 0; i < roster->entries.count; i++) {
        const rtk_roster_entry *entry = &roster->entries.items[i];
        if (!options->json) {
            puts(entry->name);
            continue;
        }
        begin_test_json(&json, entry);
        rtk_json_string(&json, "reason", entry->listed->why_skipped);
        rtk_json_end_object(&json);
    }
    if (options->json) {
        rtk_json_end_array(&json);
        rtk_json_end_object(&json);
    } else if (!roster->entries.count) {
        say_why_empty(options, roster, stderr);
    }
    return roster->entries.count ? RTK_EXIT_OK : RTK_EXIT_INCONCLUSIVE;
}

static bool check_usage(const rtk_options *options, rtk_error *error) {
    if (options->spec.program.count)
        return rtk_check_search_usage(options, error) &&
               rtk_junit_may_replace(options->junit, error) &&
               (!options->spec.db || rtk_recorder_can_open(options->spec.db, error));
    rtk_fail(error, NULL, RTK_NOWHERE, "`retake suite` needs -- PROGRAM");
    return rtk_hint(
        error,
        "name a test program that was built with `retake cc`, as in `retake suite -- ./tests`");
}

static rtk_exit suite(const rtk_options *options, rtk_error *error) {
    if (!check_usage(options, error)) return RTK_EXIT_ERROR;
    rtk_named_target target;
    rtk_roster roster = {0};
    rtk_exit status = RTK_EXIT_ERROR;
    rtk_interrupt_catch();
    if (rtk_named_target_load(&options->spec, &target, error) &&
        rtk_roster_load(&target.subject, &roster, error)) {
        if (options->exhaustive) target.subject.plan.strategy = RTK_STRATEGY_EXHAUSTIVE;
        rtk_roster_filter(&roster, &options->filters);
        rtk_roster_keep_shard(&roster, options->shard, options->shards);
        status = options->list ? list_roster(options, &roster)
                               : search_roster(options, &target, &roster, error);
    }
    rtk_interrupt_release();
    rtk_roster_free(&roster);
    rtk_named_target_free(&target);
    return status;
}

const rtk_command rtk_command_suite = {
    .name = "suite",
    .operands = "",
    .summary = "search each test of a test program apart",
    .description =
        "Lists the tests of a GoogleTest, Catch2, doctest or Criterion program, and\n"
        "searches each as `explore` would, on every core. --runs is for each test, and\n"
        "--time for all together. A test with one schedule takes only a few runs, and a\n"
        "death test is skipped. Failures are recorded under .retake/.\n",
    .examples = "  retake suite -- ./tests\n"
                "  retake suite --filter 'Loader.*' --runs 10000 -- ./tests\n"
                "  retake suite --time 5m --shard 2/4 --junit results.xml -- ./tests\n"
                "  retake suite --write-suppressions known.txt -- ./tests\n"
                "  retake suite --list -- ./tests\n",
    .most_operands = SIZE_MAX,
    .options = RTK_OPTS_SEARCHING | RTK_OPT(ENV) | RTK_OPT(FILTER) | RTK_OPT(LIST) |
               RTK_OPT(JUNIT) | RTK_TAKES_PROGRAM,
    .run = suite,
};
