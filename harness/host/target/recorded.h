// recorded.h: makes a recorded run's target into a subject that can run here and now.
#ifndef RTK_TARGET_RECORDED_H
#define RTK_TARGET_RECORDED_H

#include "host/supervise/supervise.h"
#include "host/target/spec.h"

typedef struct rtk_recorded_subject {
    rtk_subject subject;
    rtk_debugger debugger;
    char *executable, *gdb;
    rtk_strings variables;
    rtk_strings rules; // The recorded suppressions, and any more that the user gives.
    rtk_text changed;  // Says which file isn't the build that was recorded, or is empty.
} rtk_recorded_subject;

// `-- PROGRAM` or --player takes the place of the recorded binary. The subject borrows from the
// first two arguments. Whatever this returns, the caller frees `out`.
bool rtk_recorded_subject_load(const rtk_spec *spec, const rtk_run_result *stored,
                               rtk_recorded_subject *out, rtk_error *error);
void rtk_recorded_subject_free(rtk_recorded_subject *loaded);

// The target alone. The caller frees the result, which is its executable, or NULL on an error.
// Either way it frees the items of `variables`, which the target borrows.
char *rtk_recorded_target_load(const rtk_spec *spec, const rtk_run_result *stored, rtk_target *out,
                               rtk_strings *variables, rtk_error *error);
// The recorded binary's path, if that very build is still there. Otherwise NULL.
const char *rtk_recorded_build(const rtk_run_result *stored);
// Says in `out`, which is empty, which file isn't the build that was recorded, if any.
void rtk_describe_changed_build(const rtk_run_result *stored, const char *executable,
                                rtk_text *out);

#endif
