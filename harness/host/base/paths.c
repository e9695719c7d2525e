// paths.c: a scenario has one golden, whichever folder the command runs in.
#include "host/base/paths.h"

#include <libgen.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/base/alloc.h"

static const char scenarios[] = "/scenarios";

bool rtk_has_suffix(const char *path, const char *suffix) {
    size_t size = strlen(path), suffix_size = strlen(suffix);
    return size > suffix_size && strcmp(path + size - suffix_size, suffix) == 0;
}

bool rtk_same_file(const char *a, const char *b) {
    struct stat first, second;
    return stat(a, &first) == 0 && stat(b, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

void rtk_put_test_name(rtk_text *out, const char *path, const char *variant) {
    const char *slash = strrchr(path, '/'), *name = slash ? slash + 1 : path;
    size_t suffix = rtk_has_suffix(name, RTK_SCENARIO_SUFFIX) ? strlen(RTK_SCENARIO_SUFFIX) : 0;
    rtk_text_add(out, name, strlen(name) - suffix);
    if (variant) rtk_text_printf(out, ".%s", variant);
}

char *rtk_path_join(const char *folder, const char *name) {
    if (strcmp(folder, ".") == 0) return rtk_strdup(name);
    rtk_text path = {0};
    bool parted = folder[0] && folder[strlen(folder) - 1] == '/';
    rtk_text_printf(&path, "%s%s%s", folder, parted ? "" : "/", name);
    return path.bytes;
}

char *rtk_path_folder(const char *path) {
    char *copy = rtk_strdup(path), *folder = rtk_strdup(dirname(copy));
    free(copy);
    return folder;
}

static void replace(char **path, char *with) {
    free(*path);
    *path = with;
}

// The parent of a link is its target's parent, as it is for the kernel.
static char *parent_of(const char *path) {
    struct stat status;
    char *real = lstat(path, &status) == 0 && S_ISLNK(status.st_mode) ? realpath(path, NULL) : NULL;
    char *parent = rtk_path_folder(real ? real : path);
    free(real);
    return parent;
}

char *rtk_path_absolute(const char *path) {
    char *result = path[0] == '/' ? NULL : getcwd(NULL, 0);
    if (!result) result = rtk_strdup("/");
    char *copy = rtk_strdup(path), *rest = copy;
    for (const char *part; (part = strsep(&rest, "/")) != NULL;) {
        if (strcmp(part, "..") == 0)
            replace(&result, parent_of(result));
        else if (part[0] && strcmp(part, ".") != 0)
            replace(&result, rtk_path_join(result, part));
    }
    free(copy);
    return result;
}

char *rtk_path_shorten(const char *absolute) {
    char *here = rtk_path_absolute(".");
    size_t size = strlen(here);
    bool inside = strncmp(absolute, here, size) == 0 && absolute[size] == '/';
    free(here);
    return rtk_strdup(inside ? absolute + size + 1 : absolute);
}

// The last "/scenarios" that is a whole part of the path, or NULL.
static const char *nearest_scenarios(const char *folder) {
    const char *nearest = NULL;
    for (const char *at = folder; (at = strstr(at, scenarios)) != NULL; at++) {
        char after = at[strlen(scenarios)];
        if (after == '/' || after == '\0') nearest = at;
    }
    return nearest;
}

bool rtk_in_scenarios(const char *folder) {
    return nearest_scenarios(folder) != NULL;
}

char *rtk_golden_folder(const char *folder, const char *top, const char *goldens) {
    const char *root = nearest_scenarios(folder);
    rtk_text path = {0};
    if (goldens)
        rtk_text_printf(&path, "%s/%s", goldens,
                        root ? root + strlen(scenarios) : folder + strlen(top));
    else if (root)
        rtk_text_printf(&path, "%.*s/goldens%s", (int)(root - folder), folder,
                        root + strlen(scenarios));
    else
        rtk_text_printf(&path, "%s/goldens", folder);
    char *clean = rtk_path_absolute(path.bytes);
    rtk_text_free(&path);
    return clean;
}

bool rtk_is_folder(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}
