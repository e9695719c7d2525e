// desync.h: the host's part in a search for a desync. The subject finds it, and works out its story
// (subject/search/desync/seek.h). Any thread.
#ifndef RTK_ENGINE_DESYNC_H
#define RTK_ENGINE_DESYNC_H

#include "host/supervise/supervise.h"

// As rtk_search_muting. But if the plan has causes to vary, and the search has found nothing that
// ends it, a search for a desync follows. If the plan seeks only a desync, that is the one search.
void rtk_search_and_vary(rtk_subject *subject, const rtk_budget *budget, rtk_search *out);
// The choices of the run that `varied` was compared with. The caller frees the items.
rtk_choices rtk_reference_choices(const rtk_run_result *varied);

#endif
