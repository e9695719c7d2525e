// program.c: a program that would run outside control is refused before it can do anything.
#include "host/target/program.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "host/base/paths.h"
#include "host/binary/build.h"
#include "host/binary/light.h"
#include "host/supervise/launch.h"
#include "host/supervise/tracing.h"

// 0, or an errno.
static int why_not_runnable(const char *path) {
    struct stat status;
    if (stat(path, &status) != 0) return errno;
    if (S_ISDIR(status.st_mode)) return EISDIR;
    return S_ISREG(status.st_mode) && access(path, X_OK) == 0 ? 0 : EACCES;
}

static char *search_path(const char *name, rtk_error *error) {
    const char *variable = getenv("PATH");
    char *folders = rtk_strdup(variable ? variable : "/usr/bin:/bin"), *rest = folders;
    char *found = NULL;
    for (const char *folder; !found && (folder = strsep(&rest, ":")) != NULL;) {
        char *path = rtk_path_join(folder[0] ? folder : ".", name);
        if (!why_not_runnable(path)) found = rtk_path_absolute(path);
        free(path);
    }
    free(folders);
    if (found) return found;
    rtk_fail(error, NULL, RTK_NOWHERE, "no program in PATH is named '%s'", name);
    if (!why_not_runnable(name)) rtk_hint(error, "did you mean './%s'?", name);
    return NULL;
}

char *rtk_command_find(const char *name, rtk_error *error) {
    if (rtk_has_suffix(name, RTK_SCENARIO_SUFFIX)) {
        rtk_fail(error, name, RTK_NOWHERE, "this is a scenario, not a program");
        rtk_hint(error, "give a scenario as an operand, with no `--` before it");
        return NULL;
    }
    if (!strchr(name, '/')) return search_path(name, error);
    int cause = why_not_runnable(name);
    if (!cause) return rtk_path_absolute(name);
    rtk_fail(error, name, RTK_NOWHERE, "can't run this: %s", strerror(cause));
    return NULL;
}

static bool check_build(const char *name, const char *path, rtk_error *error) {
    rtk_build_kind kind = rtk_build_kind_of(path);
    if (kind == RTK_BUILD_PLAIN) {
        rtk_fail(error, name, RTK_NOWHERE, "this program " RTK_NOT_BUILT);
        return rtk_hint(error, "compile and link it again, with CC=\"retake cc\" and "
                               "CXX=\"retake c++\"");
    }
    if (kind == RTK_BUILD_ONLY_LINKED) {
        rtk_fail(error, name, RTK_NOWHERE,
                 "this program was linked with `retake cc`, but none of it was compiled with that");
        return rtk_hint(error, "delete its object files, and build it again");
    }
    rtk_elf file = rtk_elf_open(path);
    bool is_mixed = rtk_has_light_code(&file) && !rtk_is_linked_light(&file);
    rtk_elf_close(&file);
    if (is_mixed) {
        rtk_fail(
            error, name, RTK_NOWHERE,
            "some of this program was compiled with --retake-light, but it was linked without");
        return rtk_hint(error, "build all of it with that option, or none of it");
    }
    if (kind == RTK_BUILD_ONLY_LIBRARIES)
        fprintf(stderr,
                "%s: warning: none of this file was compiled with `retake cc`; races are found "
                "only in libraries that were\n",
                name);
    return true;
}

char *rtk_program_find(const char *name, rtk_error *error) {
    char *path = rtk_command_find(name, error);
    if (!path || check_build(name, path, error)) return path;
    free(path);
    return NULL;
}

char *rtk_player_find(const rtk_spec *spec, rtk_error *error) {
    if (!spec->player) return rtk_find_builtin_player(error);
    // It is the value of an option, where people expect a file's name to do.
    char *here = why_not_runnable(spec->player) ? NULL : rtk_path_absolute(spec->player);
    char *path = rtk_program_find(here && !strchr(spec->player, '/') ? here : spec->player, error);
    free(here);
    return path;
}

bool rtk_program_load(const rtk_spec *spec, rtk_program *out, rtk_error *error) {
    const rtk_strings *words = &spec->program;
    *out = (rtk_program){0};
    if (spec->operands.count) {
        rtk_fail(error, NULL, RTK_NOWHERE, "'%s' stands before `--`, which names the target",
                 spec->operands.items[0]);
        return rtk_hint(error, "give a scenario or a program, not both");
    }
    out->binary = rtk_program_find(words->items[0], error);
    out->config.runs = RTK_DEFAULT_RUNS;
    out->target = (rtk_target){
        .path = words->items[0],
        .binary = out->binary,
        .folder = spec->folder,
        .arguments = {.items = words->items + 1, .count = words->count - 1},
        .variables = spec->environment,
    };
    return out->binary && rtk_tracing_check(&out->target, &spec->plan, error);
}
