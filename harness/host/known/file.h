// file.h: reads a file of suppressions, and adds to one.
#ifndef RTK_KNOWN_FILE_H
#define RTK_KNOWN_FILE_H

#include "common/base/error.h"
#include "host/model/run.h"

typedef struct rtk_filed_rule {
    const char *text, *path;
    uint32_t line;
    const char *futility; // As in rtk_rule.
    bool has_matched;
} rtk_filed_rule;

typedef RTK_ARRAY(rtk_filed_rule) rtk_filed_rules;

// Adds the file's rules, whose text lives in the arena.
bool rtk_rules_read(const char *path, rtk_arena *arena, rtk_filed_rules *out, rtk_error *error);
// Whether rtk_rules_append is likely to succeed. It changes nothing.
bool rtk_rules_can_append(const char *path, rtk_error *error);
// Creates the file if need be, and adds the rule as a line, unless that is NULL or already there.
// Other processes may do so at the same time. A failure leaves the file's text as it was.
bool rtk_rules_append(const char *path, const char *rule, rtk_error *error);

#endif
