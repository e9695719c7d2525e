// verdict.c: reads a verdict's name.
#include "common/base/verdict.h"

#include <strings.h>

bool rtk_verdict_parse(const char *name, rtk_verdict *out) {
    for (rtk_verdict verdict = RTK_OK; verdict < RTK_VERDICT_COUNT; verdict++) {
        if (strcasecmp(name, rtk_verdict_name(verdict)) != 0) continue;
        *out = verdict;
        return true;
    }
    return false;
}
