// target.h: reads and checks a target before any subject starts, so that the host reports every
// mistake in the input.
#ifndef RTK_TARGET_TARGET_H
#define RTK_TARGET_TARGET_H

#include "host/supervise/supervise.h"
#include "host/target/spec.h"

typedef struct rtk_scenario_file {
    rtk_text text;
    rtk_scenario *scenario;
} rtk_scenario_file;

// Whatever this returns, the caller frees `out`.
bool rtk_scenario_file_load(const char *path, rtk_scenario_file *out, rtk_error *error);
void rtk_scenario_file_free(rtk_scenario_file *file);

// The subject that the spec describes, under its strategy. It borrows all three arguments.
rtk_subject rtk_subject_for(const rtk_spec *spec, const char *executable, const rtk_target *target);
// Makes the scenario one that `player` plays, if that is the user's own. Borrows `player`.
void rtk_target_use_player(const rtk_spec *spec, const char *player, rtk_target *target);
// Changes the subject's strategy to the one that its scenario's golden records.
void rtk_subject_make_canonical(rtk_subject *subject);
// --db, or else the target's own file under .retake/. The caller frees the result.
char *rtk_recording_path(const rtk_spec *spec, const rtk_target *target);

// The TARGET of a command line, ready to run.
typedef struct rtk_named_target {
    rtk_scenario_file file;
    rtk_config config;
    char *executable, *recording;
    rtk_subject subject;
    rtk_strings variables; // Those of a recorded scenario's player.
} rtk_named_target;

// Whatever this returns, the caller frees `out`.
bool rtk_named_target_load(const rtk_spec *spec, rtk_named_target *out, rtk_error *error);
void rtk_named_target_free(rtk_named_target *target);

#endif
