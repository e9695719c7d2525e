// mute.h: applies a subject's suppressions. The subject has no symbols to match a rule against. So
// the host matches each finding, and "mutes" it: later requests list its key as one to pass over.
// Any thread.
//
// These add to the subject's `plan.muted`, whose items the caller frees.
#ifndef RTK_ENGINE_MUTE_H
#define RTK_ENGINE_MUTE_H

#include "host/supervise/supervise.h"

// Mutes what is suppressed in one run: with these choices, or for NULL, the subject's strategy.
void rtk_mute_run(rtk_subject *subject, const rtk_choices *follow);
// Searches, and starts again for as long as that turns up something to mute.
void rtk_search_muting(rtk_subject *subject, const rtk_budget *budget, rtk_search *out);
// For a search that can't start again: takes what is suppressed out of its reports.
void rtk_mute_reported(rtk_subject *subject, rtk_search *search);

#endif
