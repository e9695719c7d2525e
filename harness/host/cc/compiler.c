// compiler.c: picks the compiler. One that leads back to retake is passed over for the next.
#include "host/cc/compiler.h"

#include <fcntl.h>
#include <spawn.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/base/text.h"

// The programs that enclosing calls of `retake cc` have run, each between two line ends.
#define TRIED_VARIABLE "RETAKE_CC_TRIED"

static bool is_usable(const char *path, const char *tried) {
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode) || access(path, X_OK) != 0)
        return false;
    rtk_text line = {0};
    rtk_text_printf(&line, "\n%s\n", path);
    bool is_new = !strstr(tried, line.bytes);
    rtk_text_free(&line);
    return is_new;
}

// Replaces the command's first word with the path of a program that hasn't been tried.
static bool resolve(rtk_cc_words *command, const char *tried) {
    const char *name = command->items[0], *folders = getenv("PATH");
    if (strchr(name, '/')) return is_usable(name, tried);
    for (folders = folders ? folders : "/usr/bin:/bin";; folders++) {
        int size = (int)strcspn(folders, ":");
        rtk_text path = {0};
        rtk_text_printf(&path, "%.*s/%s", size ? size : 1, size ? folders : ".", name);
        if (is_usable(path.bytes, tried)) {
            free(command->items[0]);
            command->items[0] = path.bytes;
            return true;
        }
        rtk_text_free(&path);
        folders += size;
        if (!*folders) return false;
    }
}

bool rtk_cc_compiler_find(rtk_cc_compiler *compiler, rtk_error *error) {
    rtk_cc_words *command = &compiler->command;
    const char *chosen = command->count ? NULL : getenv(compiler->variable);
    const char *tried = getenv(TRIED_VARIABLE);
    compiler->nested = tried != NULL;
    if (!tried) tried = "\n";

    if (chosen && strchr(chosen, '/') && access(chosen, X_OK) == 0)
        rtk_cc_add(command, "%s", chosen); // A path may hold spaces.
    else if (chosen)
        rtk_cc_split(command, chosen);
    bool found = command->count && resolve(command, tried);
    if (!found && (!command->count || compiler->nested)) {
        rtk_cc_words_free(command);
        rtk_cc_add(command, "%s", compiler->default_name);
        found = resolve(command, tried);
    }
    if (!found) {
        rtk_fail(error, NULL, RTK_NOWHERE,
                 compiler->nested ? "every '%s' on the PATH is retake itself"
                                  : "can't find the compiler '%s'",
                 command->items[0]);
        return rtk_hint(error, "set %s to gcc or clang", compiler->variable);
    }
    rtk_text list = {0};
    rtk_text_printf(&list, "%s%s\n", tried, command->items[0]);
    setenv(TRIED_VARIABLE, list.bytes, 1);
    rtk_text_free(&list);
    return true;
}

void rtk_cc_read_output(char **argv, bool is_quiet, rtk_text *output) {
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0) return;
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
    if (is_quiet)
        posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
    pid_t child;
    bool started = posix_spawn(&child, argv[0], &actions, NULL, argv, environ) == 0;
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);
    char block[1 << 16];
    for (ssize_t size; (size = read(ends[0], block, sizeof block)) > 0;)
        rtk_text_add(output, block, (size_t)size);
    close(ends[0]);
    if (started) waitpid(child, NULL, 0);
}

// Unlike the text of --version, macros are the same for every vendor and locale.
static void read_macros(const rtk_cc_compiler *compiler, const char *plugin, rtk_text *macros) {
    rtk_cc_words argv = {0};
    for (size_t i = 0; i < compiler->command.count; i++)
        rtk_cc_add(&argv, "%s", compiler->command.items[i]);
    if (plugin) rtk_cc_add(&argv, "-fplugin=%s", plugin);
    rtk_cc_split(&argv, "-w -E -dM -x c /dev/null");
    RTK_PUSH(&argv, NULL);
    rtk_cc_read_output(argv.items, plugin != NULL, macros);
    rtk_cc_words_free(&argv);
}

bool rtk_cc_compiler_identify(const rtk_cc_compiler *compiler, const char *plugin,
                              rtk_cc_kind *kind, rtk_error *error) {
    static const char clang[] = "#define __clang_major__ ", gcc[] = "#define __GNUC__ ";
    rtk_text macros = {0};
    read_macros(compiler, plugin, &macros);
    bool takes_plugins = strstr(rtk_text_string(&macros), gcc);
    if (!takes_plugins) read_macros(compiler, NULL, &macros);
    bool is_clang = strstr(rtk_text_string(&macros), clang);
    const char *macro = is_clang ? clang : gcc, *line = strstr(rtk_text_string(&macros), macro);
    bool known = line != NULL;
    *kind =
        (rtk_cc_kind){is_clang, takes_plugins, known ? strtoul(line + strlen(macro), NULL, 10) : 0};
    rtk_text_free(&macros);
    if (known) return true;
    rtk_fail(error, NULL, RTK_NOWHERE, "'%s' doesn't answer as gcc or clang does",
             compiler->command.items[0]);
    return rtk_hint(error, "set %s to gcc or clang", compiler->variable);
}
