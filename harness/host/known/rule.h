// rule.h: one line of a suppression file, which names known findings.
//
//   RULE   KIND:PART & PART...
//   PART   PATTERN, or PATTERN `QUOTE` < PATTERN < PATTERN...
//
// Each part stands for the finding's object, or for another of its sites. A lone pattern matches
// any frame of the site. A longer part spells the site from its own frame outwards, and the quote
// is that frame's line of source. ThreadSanitizer's rules are one pattern, under its own kinds.
#ifndef RTK_KNOWN_RULE_H
#define RTK_KNOWN_RULE_H

#include "common/base/error.h"
#include "host/model/run.h"

// The kind of a rule that names a wait, which then has no spurious wake-ups. Such a wake-up is no
// finding, so among verdicts it goes as RTK_OK.
#define RTK_WAKE_KIND "spurious-wake"

enum { RTK_MOST_PARTS = 6, RTK_MOST_PATTERNS = 8 };

typedef struct rtk_rule_part {
    const char *patterns[RTK_MOST_PATTERNS];
    size_t count;
    const char *quote; // May be NULL.
} rtk_rule_part;

// Which frames of a site a lone pattern is tried on.
typedef enum rtk_rule_reach {
    RTK_REACH_ANY_FRAME,
    RTK_REACH_TOP_FRAME,
    RTK_REACH_TOP_MODULE,
} rtk_rule_reach;

typedef struct rtk_rule {
    uint32_t kinds; // RTK_VERDICT_BIT of each. It may have none.
    rtk_rule_reach reach;
    const char *role; // If not NULL, only sites of this role count.
    rtk_rule_part parts[RTK_MOST_PARTS];
    size_t part_count;
    const char *futility; // Why the rule can never match, or NULL.
} rtk_rule;

// Cuts off the line's comment and outer blanks. It returns what is left, which may be empty.
char *rtk_rule_trim(char *line);
// The rule's strings live in the arena. An error has a column within `text`, and no path or line.
bool rtk_rule_parse(const char *text, rtk_arena *arena, rtk_rule *out, rtk_error *error);

#endif
