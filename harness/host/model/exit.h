// exit.h: retake's exit statuses.
#ifndef RTK_MODEL_EXIT_H
#define RTK_MODEL_EXIT_H

#include "common/base/verdict.h"

typedef enum rtk_exit {
    RTK_EXIT_OK = 0,
    RTK_EXIT_FOUND = 1, // A finding, a mismatch or a difference.
    RTK_EXIT_ERROR = 2,
    RTK_EXIT_INCONCLUSIVE = 3,
} rtk_exit;

static inline rtk_exit rtk_exit_for(rtk_verdict verdict) {
    if (verdict == RTK_INCONCLUSIVE) return RTK_EXIT_INCONCLUSIVE;
    return verdict == RTK_OK ? RTK_EXIT_OK : RTK_EXIT_FOUND;
}

#endif
