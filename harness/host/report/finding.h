// finding.h: one finding, for a person or as JSON, and the command that repeats it.
#ifndef RTK_REPORT_FINDING_H
#define RTK_REPORT_FINDING_H

#include "host/base/json.h"
#include "host/model/run.h"

// Appends `retake replay FILE --run ID`, for a shell.
void rtk_replay_command(const char *recording, const rtk_run_result *run, rtk_text *out);
// Null where `recording` is NULL.
void rtk_replay_json(rtk_json *json, const char *recording, const rtk_run_result *run);

// Appends its heading, and a line for each site.
void rtk_finding_format(const rtk_run_result *run, const rtk_finding *finding, bool colour,
                        rtk_text *out);
// The same, for a loop over the run's findings. One call to a container races in many places, so
// races between the same two lines are told once, with their count. False for each of the others.
bool rtk_finding_format_once(const rtk_run_result *run, const rtk_finding *finding, bool colour,
                             rtk_text *out);
void rtk_finding_json(rtk_json *json, const char *recording, const rtk_run_result *run,
                      const rtk_finding *finding);

// The two without the heading, for what has sites and is no finding.
void rtk_sites_format(const rtk_run_result *run, const rtk_finding *finding, rtk_text *out);
void rtk_sites_json(rtk_json *json, const rtk_run_result *run, const rtk_finding *finding);

// Appends a line with the `retake why` command, if the finding is of an object that lives on.
// `recording` may be NULL.
void rtk_finding_hint_why(const char *recording, const rtk_run_result *run,
                          const rtk_finding *finding, rtk_text *out);

#endif
