// paths.h: the names of a scenario's goldens and recordings, and the path arithmetic behind them.
#ifndef RTK_BASE_PATHS_H
#define RTK_BASE_PATHS_H

#include <stdbool.h>

#include "common/base/text.h"

#define RTK_SCENARIO_SUFFIX ".scn"
#define RTK_GOLDEN_SUFFIX ".golden"

bool rtk_has_suffix(const char *path, const char *suffix);
bool rtk_same_file(const char *a, const char *b);
// Follows links.
bool rtk_is_folder(const char *path);
// Appends `b.v` for the scenario `a/b.scn` and its variant `v`, which may be NULL.
void rtk_put_test_name(rtk_text *out, const char *path, const char *variant);

// The caller frees the result of each of these.
char *rtk_path_join(const char *folder, const char *name);
char *rtk_path_folder(const char *path);
// With no `.`, `..` or doubled slash. Links keep their names, so a link may be called `scenarios`.
char *rtk_path_absolute(const char *path);
// Relative, if `absolute` lies in the working folder.
char *rtk_path_shorten(const char *absolute);

// The absolute folder that holds the goldens of the scenarios in `folder`. `goldens` is --goldens
// or NULL; with no `scenarios` above `folder`, it mirrors `top`, which is `folder` or holds it.
// All three are absolute.
char *rtk_golden_folder(const char *folder, const char *top, const char *goldens);
// Whether the absolute `folder` is named `scenarios`, or lies in one that is.
bool rtk_in_scenarios(const char *folder);

#endif
