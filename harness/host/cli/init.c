// init.c: `retake init`: writes a first scenario, and has `check` write its goldens. It replaces
// nothing, and after a failure it leaves none of its files.
#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "host/base/paths.h"
#include "host/base/words.h"
#include "host/bisect/child.h"
#include "host/cli/command.h"
#include "host/cli/terminal.h"
#include "host/store/folders.h"

static const char scenario[] =
    "# A manager removes and frees another component in the middle of a frame.\n"
    "#\n"
    "# The frame has already copied its list, so a careless engine still updates the victim.\n"
    "kind Manager {\n"
    "    order -1\n"
    "    on update { if frame == 2 { remove victim; free victim } }\n"
    "}\n"
    "\n"
    "main {\n"
    "    add manager = new Manager\n"
    "    add victim = new Component\n"
    "    run 3\n"
    "    remove manager; free manager\n"
    "}\n"
    "\n"
    "# Each variant is a test: its trace must match its golden, and a search must meet `expect`.\n"
    "variant buggy { engine cna-racy; expect use-after-free }\n"
    "variant fixed { expect ok }\n";

static const char *const names[] = {"scenarios/first.scn", "goldens/first.buggy.golden",
                                    "goldens/first.fixed.golden"};
enum { FILE_COUNT = RTK_COUNT(names) };

static bool are_free(char *const *paths, rtk_error *error) {
    struct stat status;
    for (size_t i = 0; i < FILE_COUNT; i++) {
        if (lstat(paths[i], &status) != 0) continue;
        rtk_fail(error, paths[i], RTK_NOWHERE, "this is there already, and init replaces nothing");
        return rtk_hint(error, "move it away, or name another folder: retake init FOLDER");
    }
    return true;
}

static bool write_scenario(const char *path, rtk_error *error) {
    if (!rtk_make_folders_for(path, error)) return false;
    FILE *file = fopen(path, "wxe");
    if (file) fputs(scenario, file);
    if (file && fclose(file) == 0) return true;
    rtk_fail(error, path, RTK_NOWHERE, "can't write this: %s", strerror(errno));
    if (file) unlink(path);
    return false;
}

// A variant at a time, since `check --update` on the whole file would delete orphaned goldens.
static bool write_goldens(const char *path, rtk_error *error) {
    static const char *const variants[] = {"buggy", "fixed"};
    unsetenv("CI"); // `check --update` refuses to run under CI, but these goldens are new.
    char *absolute = rtk_path_absolute(path);
    rtk_child check = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < RTK_COUNT(variants); i++)
        ok = rtk_child_run(&check, (const char *[]){"/proc/self/exe", "check", "--update", absolute,
                                                    "--variant", variants[i], NULL}) ||
             rtk_child_fail(&check, "write the goldens", error);
    rtk_child_free(&check);
    free(absolute);
    return ok;
}

static void print_json(char *const *paths) {
    rtk_json json = {.out = stdout};
    rtk_json_begin_object(&json, NULL);
    rtk_json_begin_array(&json, "files");
    for (size_t i = 0; i < FILE_COUNT; i++) rtk_json_string(&json, NULL, paths[i]);
    rtk_json_end_array(&json);
    rtk_json_end_object(&json);
}

static void print_text(char *const *paths) {
    rtk_text out = {0};
    for (size_t i = 0; i < FILE_COUNT; i++) {
        rtk_text_puts(&out, "wrote ");
        rtk_put_printable(&out, paths[i]);
        rtk_text_puts(&out, "\n");
    }
    rtk_text_puts(&out, "\nsee the bug:  retake explore ");
    rtk_put_shell_path(&out, paths[0]);
    rtk_text_puts(&out, " --variant buggy\ntest both:    retake check ");
    rtk_put_shell_path(&out, paths[0]);
    rtk_text_puts(&out, "\n\nCommit these files, and add .retake/ to your .gitignore.\n");
    rtk_print(stdout, &out);
}

static rtk_exit init(const rtk_options *options, rtk_error *error) {
    const char *folder = options->spec.operands.count ? options->spec.operands.items[0] : ".";
    char *paths[FILE_COUNT];
    for (size_t i = 0; i < FILE_COUNT; i++) paths[i] = rtk_path_join(folder, names[i]);

    rtk_children_catch_signals();
    bool began = are_free(paths, error) && write_scenario(paths[0], error);
    bool ok = began && write_goldens(paths[0], error);
    for (size_t i = 0; began && !ok && i < FILE_COUNT; i++) unlink(paths[i]);
    rtk_children_release_signals();

    if (ok) (options->json ? print_json : print_text)(paths);
    for (size_t i = 0; i < FILE_COUNT; i++) free(paths[i]);
    return ok ? RTK_EXIT_OK : RTK_EXIT_ERROR;
}

const rtk_command rtk_command_init = {
    .name = "init",
    .operands = "[FOLDER]",
    .summary = "write a first scenario and its goldens",
    .description = "Writes scenarios/first.scn, which has a buggy and a fixed variant, and their\n"
                   "goldens. If one of these files is there already, it writes nothing.\n",
    .examples = "  retake init && retake check\n"
                "  retake init tests\n",
    .most_operands = 1,
    .run = init,
};
