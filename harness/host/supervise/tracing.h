// tracing.h: turns a plan's --trace and --frame-at into the table that a subject gets. Any thread.
#ifndef RTK_SUPERVISE_TRACING_H
#define RTK_SUPERVISE_TRACING_H

#include "common/base/error.h"
#include "host/model/run.h"

// False for a pattern that matches nothing, or a function that can't be followed.
bool rtk_tracing_check(const rtk_target *target, const rtk_plan *plan, rtk_error *error);
// Appends the table, as common/stream/tracing.h lays it out; or nothing, if the plan names no
// function. Such an error becomes the table's obstacle.
void rtk_tracing_table(const rtk_target *target, const rtk_plan *plan, rtk_text *out);
// Makes the run inconclusive if it loaded this library later, with matching functions in it.
void rtk_tracing_judge_module(const char *path, rtk_run_result *run);

#endif
