// verdict.h: how a run can turn out. Recordings store the names, never the numbers.
#ifndef RTK_BASE_VERDICT_H
#define RTK_BASE_VERDICT_H

#include <stdbool.h>
#include <stdint.h>

typedef enum rtk_verdict {
    RTK_OK,
    RTK_INCONCLUSIVE,
    RTK_USE_AFTER_FREE, // This and the rest are kinds of finding.
    RTK_USE_AFTER_DISPOSE,
    RTK_DOUBLE_FREE,
    RTK_DATA_RACE,
    RTK_DEADLOCK,
    RTK_LIVELOCK,
    RTK_LEAK,
    RTK_GROWTH,
    RTK_WRONG_THREAD,
    RTK_ASSERTION,
    RTK_CRASH,
    RTK_VERDICT_COUNT,
} rtk_verdict;

#define RTK_VERDICT_BIT(verdict) ((uint32_t)1 << (verdict))

static inline bool rtk_verdict_is_finding(rtk_verdict verdict) {
    return verdict >= RTK_USE_AFTER_FREE;
}

static inline const char *rtk_verdict_name(rtk_verdict verdict) {
    static const char *const names[RTK_VERDICT_COUNT] = {
        [RTK_OK] = "ok",
        [RTK_INCONCLUSIVE] = "inconclusive",
        [RTK_USE_AFTER_FREE] = "use-after-free",
        [RTK_USE_AFTER_DISPOSE] = "use-after-dispose",
        [RTK_DOUBLE_FREE] = "double-free",
        [RTK_DATA_RACE] = "data-race",
        [RTK_DEADLOCK] = "deadlock",
        [RTK_LIVELOCK] = "livelock",
        [RTK_LEAK] = "leak",
        [RTK_GROWTH] = "growth",
        [RTK_WRONG_THREAD] = "wrong-thread",
        [RTK_ASSERTION] = "assertion",
        [RTK_CRASH] = "crash",
    };
    return names[verdict];
}

// Ignores letter case.
bool rtk_verdict_parse(const char *name, rtk_verdict *out);

#endif
