// owner.c: a program's golden says so in a comment. A scenario's is known by its path.
#include "host/check/owner.h"

#include <string.h>
#include <unistd.h>

#include "host/base/paths.h"
#include "host/golden/golden_kind.h"

// `a.b.golden` may belong to `a.scn` or to `a.b.scn`. The caller frees the result, which may be
// NULL.
static char *scenario_in(const char *folder, const char *golden_name) {
    for (const char *dot = golden_name; (dot = strchr(dot + 1, '.')) != NULL;) {
        rtk_text path = {0};
        rtk_text_printf(&path, "%s/%.*s" RTK_SCENARIO_SUFFIX, folder, (int)(dot - golden_name),
                        golden_name);
        char *found = access(path.bytes, F_OK) == 0 ? rtk_path_shorten(path.bytes) : NULL;
        rtk_text_free(&path);
        if (found) return found;
    }
    return NULL;
}

// Undoes rtk_golden_folder: X/goldens/Y holds the goldens of X/scenarios/Y, and X/goldens those of
// X. `golden` is absolute. The caller frees the result, which may be NULL.
static char *scenario_owning(const char *golden) {
    static const char part[] = "/goldens/";
    if (!rtk_has_suffix(golden, RTK_GOLDEN_SUFFIX)) return NULL;
    const char *name = strrchr(golden, '/') + 1;
    char *found = NULL;
    for (const char *at = golden; !found && (at = strstr(at, part)) != NULL; at++) {
        const char *rest = at + strlen(part) - 1;
        rtk_text folder = {0};
        rtk_text_printf(&folder, "%.*s/scenarios%.*s", (int)(at - golden), golden,
                        (int)(name - 1 - rest), rest);
        found = scenario_in(folder.bytes, name);
        folder.bytes[at - golden] = '\0';
        if (!found && rest + 1 == name) found = scenario_in(folder.bytes, name);
        rtk_text_free(&folder);
    }
    return found;
}

static bool is_link(const char *path) {
    char first;
    return readlink(path, &first, 1) > 0;
}

// A scenario's own path is always its own, but a link there may lead to another's.
static char *other_scenario_owning(const rtk_test *test) {
    if (test->scenario && !is_link(test->golden)) return NULL;
    char *named = rtk_path_absolute(test->golden), *real = realpath(test->golden, NULL);
    char *found = test->scenario ? NULL : scenario_owning(named);
    if (!found && real) found = scenario_owning(real);
    // A build system may lay out a tree of links to the real one.
    if (found && test->scenario && rtk_same_file(found, test->target.path) &&
        strcmp(strrchr(named, '/'), strrchr(real, '/')) == 0) {
        free(found);
        found = NULL;
    }
    free(named);
    free(real);
    return found;
}

bool rtk_test_owns_golden(const rtk_test *test, rtk_error *error) {
    const char *path = test->golden;
    const char *way_out = test->scenario ? "move that file away, or rename the scenario"
                                         : "give --golden a file of the program's own";
    switch (rtk_golden_kind_of(path)) {
    case RTK_KIND_NOTHING: return true;
    case RTK_KIND_OTHER_FILE:
        rtk_fail(error, path, RTK_NOWHERE, "this is not a golden, so --update leaves it alone");
        return rtk_hint(error, "%s", way_out);
    case RTK_KIND_NEWER:
        rtk_fail(error, path, RTK_NOWHERE, "a newer retake wrote this golden");
        return rtk_hint(error, "upgrade retake");
    case RTK_KIND_MARKED:
        if (!test->scenario) return true;
        rtk_fail(error, path, RTK_NOWHERE, "this is a program's golden, and not the scenario's");
        return rtk_hint(error, "%s", way_out);
    case RTK_KIND_UNMARKED: break;
    }
    char *owner = other_scenario_owning(test);
    if (!owner) return true;
    rtk_fail(error, path, RTK_NOWHERE, "this %s a golden of %s, so --update leaves it alone",
             is_link(path) ? "leads to" : "is", owner);
    free(owner);
    return rtk_hint(error, "%s", test->scenario ? "remove the link, or update that test" : way_out);
}
