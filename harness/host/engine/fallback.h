// fallback.h: a search that falls back on real threads if its findings may be caused by fibers. Any
// thread.
#ifndef RTK_ENGINE_FALLBACK_H
#define RTK_ENGINE_FALLBACK_H

#include "host/supervise/supervise.h"

// As rtk_supervise_search. If the subject leaves the back end to retake, this may change it to real
// threads, for all that is done with the subject afterwards.
void rtk_search_with_fallback(rtk_subject *subject, const rtk_budget *budget, rtk_search *out);
// The budget for work that follows a search which began at `start_ns`, by uv_hrtime: the time that
// is left, or a tenth of the whole if that is more.
rtk_budget rtk_budget_left(const rtk_budget *budget, uint64_t start_ns);

#endif
