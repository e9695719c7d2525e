// from.h: a recording as the target of a command, with its input if it is a play.
#ifndef RTK_TARGET_FROM_H
#define RTK_TARGET_FROM_H

#include "host/target/spec.h"

// Reads the recording that --from or the operand names, if any. For a program, it then fills in the
// program, its arguments, its environment and its folder, where the command line leaves them out.
bool rtk_from_load(rtk_spec *spec, rtk_error *error);
// For a command that has no use for a recording's schedule, but only for a play's input. Accepts
// a NULL run.
bool rtk_from_check_play(const char *path, const rtk_run_result *run, rtk_error *error);

// Makes a run of the plan get the recorded run's input, and end about where that did.
void rtk_from_plan(const rtk_spec *spec, const rtk_run_result *recorded, rtk_plan *plan);

#endif
