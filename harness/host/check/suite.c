// suite.c: walks the operands, and gives each variant that it finds a golden of its own.
#include "host/check/suite.h"

#include <string.h>
#include <unistd.h>

#include "common/base/suggest.h"
#include "host/base/paths.h"
#include "host/base/words.h"
#include "host/check/folder.h"
#include "host/target/program.h"

#define DEFAULT_OPERAND "scenarios"

typedef struct loader {
    const rtk_check_task *task;
    rtk_suite *suite;
    rtk_error *error;
    char *goldens; // --goldens, absolute; or NULL.
    char *top;     // The operand that is being walked, or its folder; absolute.
    rtk_known_goldens known;
    rtk_suggestion variant;
} loader;

static bool add_test(loader *it, const rtk_scenario_file *file, const char *variant,
                     const char *golden_folder) {
    const char *path = file->scenario->path, *wanted = it->task->spec->variant;
    rtk_text golden = {0};
    rtk_text_printf(&golden, "%s/", golden_folder);
    rtk_put_test_name(&golden, path, variant);
    rtk_text_puts(&golden, RTK_GOLDEN_SUFFIX);
    rtk_test test = {
        .scenario = file->scenario,
        .target = {.path = path,
                   .scenario = rtk_text_string(&file->text),
                   .selection = {.variant = variant}},
        .golden = rtk_path_shorten(golden.bytes),
    };
    bool is_new = rtk_known_goldens_add(&it->known, golden.bytes);
    rtk_known_goldens_add_linked(&it->known, golden.bytes);
    rtk_text_free(&golden);

    if (wanted && variant) rtk_suggest(&it->variant, variant);
    if (wanted && (!variant || strcmp(wanted, variant) != 0)) {
        free(test.golden);
        return true;
    }
    bool ok =
        rtk_scenario_configure(file->scenario, &test.target.selection, &test.config, it->error);
    if (ok && it->task->spec->player && test.config.engine.named) {
        it->suite->left_out++;
        free(test.golden);
        return true;
    }
    RTK_PUSH(&it->suite->tests, test);
    if (!ok || is_new) return ok;
    rtk_fail(it->error, path, test.config.at, "another scenario has the same golden, %s",
             test.golden);
    return rtk_hint(it->error, "rename this file or its variant");
}

static bool add_tests(loader *it, const char *path, const char *golden_folder) {
    rtk_scenario_file file;
    bool ok = rtk_scenario_file_load(path, &file, it->error);
    RTK_PUSH(&it->suite->files, file);
    if (!ok) return false;
    const rtk_name_list *variants = &file.scenario->variants;
    if (variants->count == 0) return add_test(it, &file, NULL, golden_folder);
    for (size_t i = 0; i < variants->count && ok; i++)
        ok = add_test(it, &file, variants->items[i], golden_folder);
    return ok;
}

// Operands may overlap, and a file is still checked once.
static bool add_file(loader *it, const char *path, const char *golden_folder) {
    char *absolute = rtk_path_absolute(path);
    bool is_new = rtk_known_goldens_add(&it->known, absolute);
    free(absolute);
    return !is_new || add_tests(it, path, golden_folder);
}

static bool add_folder(loader *it, const char *path, bool parent_mirrored) {
    char *folder = rtk_path_absolute(path);
    char *golden_folder = rtk_golden_folder(folder, it->top, it->goldens);
    // Where the goldens mirror a tree, one area covers it, and so its deleted folders too.
    bool mirrored = it->goldens || rtk_in_scenarios(folder);
    if (!parent_mirrored || rtk_has_suffix(folder, "/" DEFAULT_OPERAND))
        rtk_known_goldens_watch(&it->known, &(rtk_area){folder, golden_folder, NULL, mirrored});

    rtk_entries entries;
    bool ok = rtk_folder_read(path, &entries, it->error);
    for (size_t i = 0; i < entries.count && ok; i++) {
        const rtk_listed_entry *entry = &entries.items[i];
        if (entry->is_folder)
            ok = add_folder(it, entry->path, mirrored);
        else if (rtk_has_suffix(entry->name, RTK_SCENARIO_SUFFIX))
            ok = add_file(it, entry->path, golden_folder);
    }
    rtk_entries_free(&entries);
    free(golden_folder);
    free(folder);
    return ok;
}

static bool add_named_file(loader *it, const char *path) {
    char *golden_folder = rtk_golden_folder(it->top, it->top, it->goldens);
    rtk_text stem = {0};
    rtk_put_test_name(&stem, path, NULL);
    rtk_known_goldens_watch(&it->known,
                            &(rtk_area){it->top, golden_folder, rtk_text_string(&stem), false});
    bool ok = add_file(it, path, golden_folder);
    rtk_text_free(&stem);
    free(golden_folder);
    return ok;
}

static bool add_operand(loader *it, const char *path) {
    bool is_folder = rtk_is_folder(path);
    char *folder = is_folder ? rtk_strdup(path) : rtk_path_folder(path);
    it->top = rtk_path_absolute(folder);
    bool ok = is_folder ? add_folder(it, path, false) : add_named_file(it, path);
    free(it->top);
    free(folder);
    return ok;
}

static bool add_operands(loader *it) {
    const rtk_check_task *task = it->task;
    for (size_t i = 0; i < task->spec->operands.count; i++)
        if (!add_operand(it, task->spec->operands.items[i])) return false;
    if (task->spec->operands.count) return true;
    if (access(DEFAULT_OPERAND, F_OK) == 0) return add_operand(it, DEFAULT_OPERAND);
    rtk_fail(it->error, NULL, RTK_NOWHERE, "there is no folder named '" DEFAULT_OPERAND "' here");
    return rtk_hint(it->error, "name a .scn file, or a folder that holds some");
}

static bool check_not_empty(const loader *it) {
    if (it->suite->tests.count) return true;
    if (it->suite->left_out) {
        rtk_fail(it->error, NULL, RTK_NOWHERE, "every variant names an engine of its own");
        return rtk_hint(it->error, "--player runs only the variants that name none");
    }
    if (it->suite->files.count == 0) {
        const rtk_check_task *task = it->task;
        const char *path =
            task->spec->operands.count ? task->spec->operands.items[0] : DEFAULT_OPERAND;
        rtk_fail(it->error, path, RTK_NOWHERE, "the folder holds no scenario");
        return rtk_hint(it->error, "a scenario's name ends in " RTK_SCENARIO_SUFFIX);
    }
    rtk_fail(it->error, NULL, RTK_NOWHERE, "no variant is named '%s'", it->variant.word);
    if (it->variant.best) return rtk_hint(it->error, "did you mean '%s'?", it->variant.best);
    return rtk_hint(it->error, "`retake list` names the variants");
}

static bool load_program(const rtk_check_task *task, rtk_suite *out, rtk_error *error) {
    if (!task->golden) {
        rtk_fail(error, NULL, RTK_NOWHERE, "to check a program, give --golden FILE");
        return rtk_hint(error, "--update writes that file; `retake explore` needs none");
    }
    rtk_program program;
    bool ok = rtk_program_load(task->spec, &program, error);
    out->executable = program.binary;
    if (task->spec->recorded) program.config.runs = 1; // Each schedule is the whole play again.
    RTK_PUSH(&out->tests,
             (rtk_test){NULL, program.target, program.config, rtk_strdup(task->golden)});
    return ok;
}

bool rtk_suite_load(const rtk_check_task *task, rtk_suite *out, rtk_error *error) {
    *out = (rtk_suite){0};
    if (task->spec->program.count) return load_program(task, out, error);
    loader it = {
        .task = task,
        .suite = out,
        .error = error,
        .goldens = task->goldens ? rtk_path_absolute(task->goldens) : NULL,
        .variant = {.word = task->spec->variant},
    };
    bool ok =
        add_operands(&it) && check_not_empty(&it) &&
        (task->spec->variant || rtk_known_goldens_find_orphans(&it.known, &out->orphans, error));
    rtk_known_goldens_free(&it.known);
    free(it.goldens);
    return ok;
}

void rtk_suite_keep_shard(const rtk_check_task *task, rtk_suite *suite) {
    size_t kept = 0;
    for (size_t i = 0; i < suite->tests.count; i++)
        if (i % task->shards == task->shard)
            suite->tests.items[kept++] = suite->tests.items[i];
        else
            free(suite->tests.items[i].golden);
    suite->tests.count = kept;
    while (task->shard > 0 && suite->orphans.count)
        free(suite->orphans.items[--suite->orphans.count]);
}

bool rtk_suite_find_player(const rtk_check_task *task, rtk_suite *suite, rtk_error *error) {
    if (suite->executable) return true;
    suite->executable = rtk_player_find(task->spec, error);
    for (size_t i = 0; i < suite->tests.count; i++)
        rtk_target_use_player(task->spec, suite->executable, &suite->tests.items[i].target);
    return suite->executable != NULL;
}

void rtk_suite_free(rtk_suite *suite) {
    free(suite->executable);
    for (size_t i = 0; i < suite->files.count; i++) rtk_scenario_file_free(&suite->files.items[i]);
    for (size_t i = 0; i < suite->tests.count; i++) free(suite->tests.items[i].golden);
    for (size_t i = 0; i < suite->orphans.count; i++) free(suite->orphans.items[i]);
    free(suite->files.items);
    free(suite->tests.items);
    free(suite->orphans.items);
}

void rtk_test_describe(const rtk_test *test, rtk_text *out) {
    if (!test->scenario) rtk_text_puts(out, "-- ");
    rtk_put_shell_path(out, test->target.path);
    for (size_t i = 0; i < test->target.arguments.count; i++) {
        rtk_text_puts(out, " ");
        rtk_put_shell_word(out, test->target.arguments.items[i]);
    }
    if (!test->config.variant) return;
    rtk_text_puts(out, " --variant ");
    rtk_put_shell_word(out, test->config.variant);
}
