// limits.h: the part of a trace that a golden holds, as --only gives it.
#ifndef RTK_GOLDEN_LIMITS_H
#define RTK_GOLDEN_LIMITS_H

#include "common/base/error.h"
#include "host/golden/trace.h"
#include "host/model/run.h"

// Each limit is `events=NAME,...`, `kinds=NAME,...` or `frames=A-B,...`.
bool rtk_limit_check(const char *limit, rtk_error *error);
// Takes the trace, and returns one with only the events that each sort of limit allows. Depths
// count the callbacks that are left. If `unmet` isn't NULL, it gets the first name or range that
// no event of the whole trace has, as `kinds=Bulet`.
rtk_trace *rtk_trace_limit(rtk_trace *trace, const rtk_strings *limits, rtk_text *unmet);

#endif
