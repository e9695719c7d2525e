// schedule.h: a run's switches and waits, for a person or as JSON.
#ifndef RTK_REPORT_SCHEDULE_H
#define RTK_REPORT_SCHEDULE_H

#include "host/base/json.h"
#include "host/model/turns.h"

// Appends a line for each turn, or for the last `most` if that isn't 0. Nothing if there are none.
void rtk_schedule_format(const rtk_run_result *run, const rtk_turns *turns, size_t most,
                         rtk_text *out);
// Writes an array with an object for each turn.
void rtk_schedule_json(rtk_json *json, const char *key, const rtk_run_result *run,
                       const rtk_turns *turns);
// Writes the members `reason`, `what`, `file`, `line` and `function`. `stop` may be NULL.
void rtk_stop_json(rtk_json *json, const rtk_run_result *run, const rtk_site *stop);

#endif
