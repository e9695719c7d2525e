// spec.h: what a command is to run, and how, before any file has been looked up. The command line
// fills one in. The files in this folder turn it into an rtk_subject for the engine.
#ifndef RTK_TARGET_SPEC_H
#define RTK_TARGET_SPEC_H

#include "host/model/run.h"

// Everything is borrowed, and NULL, 0 or empty where the user gave nothing.
typedef struct rtk_spec {
    rtk_strings operands; // A scenario, a recording, or the paths to check.
    const char *variant, *engine, *player;
    rtk_strings sets;
    rtk_strings program;     // The words after `--`.
    rtk_strings environment; // The variables to record: those that always are, and --env.
    bool names_variables;    // --env was given, so the variables in `recorded` aren't used.
    char *folder;            // The working folder, absolute.

    const char *from;         // The recording that gives the target and its input.
    uint64_t run;             // Which of its runs. 0: the newest.
    rtk_run_result *recorded; // That run, once rtk_from_load has read it.
    bool is_built_later;      // The recorded program need not exist yet.
    bool trusts_recording;    // It was made a moment ago, so even its LD_PRELOAD is the user's own.

    rtk_plan plan;           // The strategy, the settings, and the findings to pass over.
    uint64_t given_settings; // RTK_SETTING_BIT of each that the user set.
    uint64_t backend;        // An rtk_backend_choice.
    uint64_t timeout_ns;
    bool patient; // The user set the timeout. See rtk_subject.
    bool real_files, inputs_only, gdb, gdb_server;
    uint64_t checkpoint_memory;
    uint64_t frame;     // Where gdb first stops, or a search begins.
    rtk_strings limits; // What a program's golden is limited to, as host/golden/limits.h has it.
    const char *db;     // The recording to add to.
} rtk_spec;

#endif
