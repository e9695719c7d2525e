// mute.h: applies a subject's suppressions. The subject has no symbols to match a rule against. So
// the host matches each finding, and "mutes" it: later requests list its key as one to pass over.
//
// A key covers only a site's innermost calls, so findings that differ further out share one. If a
// rule rests on a call out there, the host first *marks* that call. Findings beneath a marked call
// get keys of their own (subject/run/known.h), and so the rule hides no other.
//
// A wait is muted in the same way, and then has no spurious wake-ups (subject/run/wakes.h). That
// changes schedules, so it is done only once such a wake-up is seen in a run that has gone wrong.
//
// These add to the subject's `plan.muted`, whose items the caller frees. Any thread.
#ifndef RTK_ENGINE_MUTE_H
#define RTK_ENGINE_MUTE_H

#include "host/supervise/supervise.h"

// Mutes what is suppressed in one run: with these choices, or for NULL, the subject's strategy.
void rtk_mute_run(rtk_subject *subject, const rtk_choices *follow);
// Searches, and goes on for as long as that turns up something to mute.
void rtk_search_muting(rtk_subject *subject, const rtk_budget *budget, rtk_search *out);
// For a search that can't start again: takes what is suppressed out of its reports.
void rtk_mute_reported(rtk_subject *subject, rtk_search *search);
// An rtk_once_task's `is_known`, for a live run, which can't be made again. `subject` is an
// rtk_subject. It marks no call, since the run's keys can't change halfway.
bool rtk_mute_if_known(void *subject, rtk_run_result *run, const rtk_finding *finding);

#endif
