// paths_test.c: where a scenario's golden is.
#include <criterion/criterion.h>
#include <stdlib.h>

#include "host/base/paths.h"

static void expect_path(char *got, const char *want) {
    cr_expect_str_eq(got, want);
    free(got);
}

Test(paths, goldens_stand_beside_the_nearest_scenarios_folder) {
    expect_path(rtk_golden_folder("/p/scenarios", "/p", NULL), "/p/goldens");
    expect_path(rtk_golden_folder("/p/scenarios/a/b", "/p", NULL), "/p/goldens/a/b");
    expect_path(rtk_golden_folder("/scenarios/x/scenarios/a", "/", NULL), "/scenarios/x/goldens/a");
}

Test(paths, only_a_whole_name_counts_as_scenarios) {
    expect_path(rtk_golden_folder("/p/scenarios2/a", "/p", NULL), "/p/scenarios2/a/goldens");
    expect_path(rtk_golden_folder("/p/myscenarios", "/p", NULL), "/p/myscenarios/goldens");
}

Test(paths, a_named_root_mirrors_scenarios_or_else_the_operand) {
    expect_path(rtk_golden_folder("/p/scenarios/a", "/p/scenarios/a", "/g"), "/g/a");
    expect_path(rtk_golden_folder("/p/tests/a", "/p/tests", "/g"), "/g/a");
    expect_path(rtk_golden_folder("/a", "/", "/g"), "/g/a");
}

Test(paths, an_absolute_path_has_one_spelling) {
    expect_path(rtk_path_absolute("//no-such/./a//b/../c/"), "/no-such/a/c");
    expect_path(rtk_path_absolute("/../.."), "/");
}

Test(paths, a_test_is_named_after_its_file_and_variant) {
    rtk_text name = {0};
    rtk_put_test_name(&name, "x.y/a.b.scn", "fixed");
    expect_path(name.bytes, "a.b.fixed");
}
