// shrink.h: trades a failing schedule for a simpler one. Shrinking is only a convenience: whatever
// goes wrong with it, the schedule that was found still stands. Any thread.
#ifndef RTK_ENGINE_SHRINK_H
#define RTK_ENGINE_SHRINK_H

#include "host/supervise/supervise.h"

// `out` can take the place of `seen`, for the sake of its finding `sought`. Its other findings may
// differ. False, with nothing to free, if there is no such run.
bool rtk_shrink(const rtk_subject *subject, const rtk_run_result *seen, const rtk_finding *sought,
                rtk_run_result *out);
// Replaces each run with a simpler one that has its first finding. With `keep_all`, a finding that
// the simpler run lacks is shrunk in turn, and so gets a run of its own.
void rtk_shrink_all(const rtk_subject *subject, bool keep_all, rtk_runs *runs);

#endif
