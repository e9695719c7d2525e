// environment.c: people send recordings around, and an environment holds their tokens. So a
// recording keeps only the variables listed here, and those that the user names.
#include "host/supervise/environment.h"

#include <fnmatch.h>
#include <string.h>
#include <unistd.h>

static bool is_kept(const char *variable) {
    static const char *const patterns[] = {
        "LD_LIBRARY_PATH=*",
        "LANG=*",
        "LC_ALL=*",
        "LC_CTYPE=*",
        "LC_NUMERIC=*",
        "TZ=*",
        "SDL_VIDEODRIVER=*",
        "SDL_AUDIODRIVER=*",
        "UV_THREADPOOL_SIZE=*",
        "CRITERION_TEST_PATTERN=*",
        "GTEST_FILTER=*",
        "GTEST_REPEAT=*",
        "GTEST_SHUFFLE=*",
        "GTEST_RANDOM_SEED=*",
        "GTEST_TOTAL_SHARDS=*",
        "GTEST_SHARD_INDEX=*",
        "GTEST_ALSO_RUN_DISABLED_TESTS=*",
    };
    for (size_t i = 0; i < RTK_COUNT(patterns); i++)
        if (fnmatch(patterns[i], variable, 0) == 0) return true;
    return false;
}

static bool has_name_of(const char *variable, const char *other) {
    size_t size = strcspn(other, "=");
    return strncmp(variable, other, size) == 0 && variable[size] == '=';
}

void rtk_environment_keep(rtk_strings *kept) {
    for (char **variable = environ; *variable; variable++)
        if (is_kept(*variable)) RTK_PUSH(kept, *variable);
}

void rtk_environment_set(rtk_strings *variables, const char *variable) {
    size_t count = 0;
    for (size_t i = 0; i < variables->count; i++)
        if (!has_name_of(variables->items[i], variable))
            variables->items[count++] = variables->items[i];
    variables->count = count;
    RTK_PUSH(variables, variable);
}

const char *rtk_environment_find(const char *name) {
    for (char **variable = environ; *variable; variable++)
        if (has_name_of(*variable, name)) return *variable;
    return NULL;
}

void rtk_environment_restore(const rtk_strings *kept, rtk_strings *out) {
    for (char **variable = environ; *variable; variable++)
        if (!is_kept(*variable)) RTK_PUSH(out, *variable);
    for (size_t i = 0; i < kept->count; i++) rtk_environment_set(out, kept->items[i]);
}
