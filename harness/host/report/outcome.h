// outcome.h: how a run, a search or a replay turned out, for a person or as JSON.
#ifndef RTK_REPORT_OUTCOME_H
#define RTK_REPORT_OUTCOME_H

#include "host/base/json.h"
#include "host/model/run.h"
#include "host/report/coverage.h"

// Everything is borrowed.
typedef struct rtk_outcome {
    rtk_verdict verdict;
    const char *reason;  // May be NULL.
    const char *detail;  // Follows the verdict, in text. May be NULL.
    const char *changed; // A replay's word that its binary isn't the recorded one. May be NULL.
    const char *note;    // May be NULL.
    size_t limited_runs; // That met a limit.
    size_t suppressed;   // Distinct findings.
    uint64_t runs, first_failing_run, steps, seed;
    rtk_claim claim;
    const char *backend; // A search's. May be NULL.
    const char *recording;
    const rtk_run_result *recorded; // A finding is listed with the first of these that has it.
    size_t recorded_count;
    const rtk_text *output;  // The subject's own, where no recorded run holds it. May be NULL.
    bool always_show_output; // All of it. Otherwise its tail, and only if something went wrong.
    bool findings_were_shown, output_was_shown; // Text then leaves them out.
    uint32_t departed_frame;                    // Of a play's replay, or 0.
    rtk_strings changed_files;
    const char *pictures; // Whole lines about those that were written, or could be. May be NULL.
} rtk_outcome;

rtk_outcome rtk_outcome_of(const rtk_run_result *run, const char *recording);

// Where there is a recording, the last line is a command that replays it.
void rtk_outcome_format(const rtk_outcome *outcome, bool colour, rtk_text *out);
// Writes the members, into an object that the caller opens and closes.
void rtk_outcome_json(rtk_json *json, const rtk_outcome *outcome);

// Appends a line that says where to see the picture of a play's finding, if the run has one.
// `recording` may be NULL.
void rtk_picture_format(const char *recording, const rtk_run_result *run, rtk_text *out);
// Appends where each thread was, if the run met a limit.
void rtk_stacks_format(const rtk_run_result *run, rtk_text *out);
// Appends the heading `output:` and the last lines, unless there are none.
void rtk_output_format(const rtk_text *output, rtk_text *out);

#endif
