// name_patterns.h: the patterns of --trace and --frame-at, and the names that they are matched
// with.
//
// Compilers spell template arguments and parameter types differently. So a *plain* name has
// neither, and no anonymous namespace: `game::Pool::update`.
#ifndef RTK_BINARY_NAME_PATTERNS_H
#define RTK_BINARY_NAME_PATTERNS_H

#include "common/base/text.h"
#include "host/model/run.h"

void rtk_put_plain_name(rtk_text *out, const char *name);
// What follows a plain name's last scope.
const char *rtk_name_without_scopes(const char *plain);

typedef struct rtk_name_pattern {
    const char *option, *given;
    char *plain;
    bool is_frame, excludes;
    bool is_anchored; // It began with `::`. Otherwise it may leave out outer scopes.
    bool has_matched; // A function that has code.
} rtk_name_pattern;

typedef RTK_ARRAY(rtk_name_pattern) rtk_name_patterns;

rtk_name_patterns rtk_name_patterns_of(const rtk_plan *plan);
void rtk_name_patterns_free(rtk_name_patterns *patterns);

typedef struct rtk_name_match {
    bool is_any; // Even a pattern that excludes it.
    bool is_frame, is_callback;
} rtk_name_match;

// Constructors, destructors and the standard library's functions never match. If `has_code`, the
// patterns note that they have matched.
rtk_name_match rtk_name_patterns_match(rtk_name_patterns *patterns, const char *plain,
                                       bool has_code);

#endif
