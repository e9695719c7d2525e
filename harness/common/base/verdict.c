// verdict.c: looks things up in the table of kinds of finding.
#include "common/base/verdict.h"

#include <strings.h>

#define TRAITS(NAME, name, ...) [RTK_##NAME] = {__VA_ARGS__},

static const struct {
    rtk_aftermath aftermath;
    bool is_retention;
} kinds[RTK_VERDICT_COUNT] = {RTK_FINDING_KINDS(TRAITS)};

rtk_aftermath rtk_kind_aftermath(rtk_verdict kind) {
    return kinds[kind].aftermath;
}

bool rtk_kind_is_retention(rtk_verdict kind) {
    return kinds[kind].is_retention;
}

uint32_t rtk_kinds_with(rtk_aftermath aftermath) {
    uint32_t set = 0;
    for (rtk_verdict kind = RTK_FIRST_FINDING_KIND; kind < RTK_VERDICT_COUNT; kind++)
        if (kinds[kind].aftermath == aftermath) set |= RTK_VERDICT_BIT(kind);
    return set;
}

bool rtk_verdict_parse(const char *name, rtk_verdict *out) {
    for (rtk_verdict verdict = RTK_OK; verdict < RTK_VERDICT_COUNT; verdict++) {
        if (strcasecmp(name, rtk_verdict_name(verdict)) != 0) continue;
        *out = verdict;
        return true;
    }
    return false;
}
