// confirm.h: makes the runs that count. A finding is reported only once it has come back in a fresh
// process. Any thread.
//
// Each function records in the file `recording`, unless that is NULL, and is false only if the
// recording can't be written. Whatever it returns, `out` has the findings, and the caller frees it.
#ifndef RTK_ENGINE_CONFIRM_H
#define RTK_ENGINE_CONFIRM_H

#include "host/golden/trace.h"
#include "host/supervise/supervise.h"

// Runs the subject's own strategy once, and then again if there are findings to confirm. With
// `changes_files`, the user's files end as one run of the program would leave them. Unless `trace`
// is NULL it gets the run's events, and the caller frees it.
bool rtk_run_and_confirm(const rtk_subject *subject, bool changes_files, const char *recording,
                         rtk_trace **trace, rtk_run_result *out, rtk_error *error);
// Makes the choices of `seen` again. `out` has all of that run's findings, with their sites; or it
// is inconclusive, if `seen` was or if it turned out otherwise.
bool rtk_confirm(const rtk_subject *subject, const rtk_run_result *seen, const char *recording,
                 rtk_run_result *out, rtk_error *error);

// Makes the run again if it has findings, and leaves it inconclusive unless they all come back.
void rtk_confirm_in_place(const rtk_subject *subject, rtk_run_result *run);
// The same. A play that is to be recorded gets its pictures from that run too.
void rtk_confirm_and_illustrate(const rtk_subject *subject, rtk_run_result *run);

// Opens the recorder, unless `recording` is NULL.
bool rtk_begin_recording(const char *recording, rtk_recorder **out, rtk_error *error);
// Resolves the run's sites, and finishes the recorder, which may be NULL. Beside the recording goes
// the picture of a play's finding.
bool rtk_end_recording(rtk_recorder *recorder, rtk_run_result *run, rtk_error *error);

#endif
