// options.h: every option of every command, in one table, and the parser that reads them.
#ifndef RTK_CLI_OPTIONS_H
#define RTK_CLI_OPTIONS_H

#include "common/base/alloc.h"
#include "common/base/error.h"
#include "common/base/text.h"
#include "common/stream/stream.h"
#include "host/model/run.h"

// In the order in which --help lists them.
typedef enum rtk_option {
    RTK_OPT_GOOD,
    RTK_OPT_BAD,
    RTK_OPT_BUILD,
    RTK_OPT_CARRY,
    RTK_OPT_VARIANT,
    RTK_OPT_ENGINE,
    RTK_OPT_SET,
    RTK_OPT_PLAYER,
    RTK_OPT_ENV,
    RTK_OPT_FROM,
    RTK_OPT_INPUTS_ONLY,
    RTK_OPT_GOLDEN,
    RTK_OPT_GOLDENS,
    RTK_OPT_UPDATE,
    RTK_OPT_JUNIT,
    RTK_OPT_JOBS,
    RTK_OPT_SHARD,
    RTK_OPT_RUN,
    RTK_OPT_OBJECT,
    RTK_OPT_FORMAT,
    RTK_OPT_OUTPUT,
    RTK_OPT_SEED,
    RTK_OPT_RUNS,
    RTK_OPT_TIME,
    RTK_OPT_STRATEGY,
    RTK_OPT_EXHAUSTIVE,
    RTK_OPT_PREEMPTIONS,
    RTK_OPT_KEEP_GOING,
    RTK_OPT_NO_SHRINK,
    RTK_OPT_BACKEND,
    RTK_OPT_SLACK,
    RTK_OPT_CORES,
    RTK_OPT_REAL_FILES,
    RTK_OPT_FRAMES,
    RTK_OPT_IGNORE,
    RTK_OPT_SUPPRESSIONS,
    RTK_OPT_GDB,
    RTK_OPT_FRAME,
    RTK_OPT_DB,
    RTK_OPT_TIMEOUT,
    RTK_OPT_MAX_STEPS,
    RTK_OPT_MAX_EVENTS,
    RTK_OPT_MAX_MEMORY,
    RTK_OPT_JSON,
    RTK_OPT_HELP,
    RTK_OPT_COUNT,
} rtk_option;

typedef uint64_t rtk_option_set;

#define RTK_OPT(name) ((rtk_option_set)1 << RTK_OPT_##name)
// Not an option: the command takes `-- PROGRAM ARGS...`.
#define RTK_TAKES_PROGRAM RTK_OPT(COUNT)
#define RTK_OPTS_TARGET                                                                   \
    (RTK_OPT(VARIANT) | RTK_OPT(ENGINE) | RTK_OPT(SET) | RTK_OPT(PLAYER) | RTK_OPT(ENV) | \
     RTK_TAKES_PROGRAM)
#define RTK_OPTS_FROM (RTK_OPT(FROM) | RTK_OPT(RUN))
#define RTK_OPTS_RUNNING                                                                          \
    (RTK_OPT(SEED) | RTK_OPT(SLACK) | RTK_OPT(FRAMES) | RTK_OPT(IGNORE) | RTK_OPT(SUPPRESSIONS) | \
     RTK_OPT(DB) | RTK_OPT(TIMEOUT) | RTK_OPT(MAX_STEPS) | RTK_OPT(MAX_EVENTS) |                  \
     RTK_OPT(MAX_MEMORY) | RTK_OPT(BACKEND) | RTK_OPT(CORES) | RTK_OPT(REAL_FILES))

// Set for each retake that `bisect` starts to run the target.
#define RTK_PROBE_VARIABLE "RETAKE_BISECT_PROBE"

// The strings are borrowed from the command line. An option that wasn't given has its default.
typedef struct rtk_options {
    rtk_option_set given;
    rtk_strings operands, sets, carried;
    rtk_strings environment;  // What a recording keeps of ours, and --env.
    rtk_strings suppressions; // The rules in the files, kept in `arena`.
    rtk_arena arena;
    rtk_strings program; // The words after `--`.
    char *folder;        // The working folder, absolute.
    const char *player, *golden, *junit;
    const char *good, *bad, *build;
    const char *from;
    rtk_run *recorded; // The run that `from` names, whose target fills in the above; or NULL.
    const char *variant, *engine, *goldens, *object, *format, *output, *strategy, *db;
    uint64_t jobs, run, seed, runs, time_ns, slack_ns, frames, timeout_ns;
    uint64_t max_steps, max_events, max_memory, frame, preemptions, cores;
    uint64_t shard, shards; // The first counts from 0.
    rtk_backend_choice backend;
    uint32_t ignored;
    bool update, exhaustive, keep_going, no_shrink, inputs_only, real_files, gdb, json, help;
    bool is_probe; // Of `bisect`: even `run` changes no file, and a recording is bisect's own.
} rtk_options;

// As --backend spells each rtk_backend_choice. Ends with NULL.
extern const char *const rtk_backend_names[];

// Every command takes --json and --help. Whatever this returns, the caller frees `out`.
bool rtk_options_parse(const char *command, rtk_option_set allowed, char *const *words,
                       size_t count, rtk_options *out, rtk_error *error);
void rtk_options_free(rtk_options *options);

typedef struct rtk_option_form {
    const char *name, *help;
    const char *short_name;     // May be NULL.
    const char *value_name;     // Such as FILE or N. NULL for a flag.
    const char *const *choices; // Ends with NULL. NULL if the value is free.
} rtk_option_form;

// False if a command with these options doesn't take that one.
bool rtk_option_form_of(rtk_option which, rtk_option_set allowed, rtk_option_form *out);
// Appends a line for each option.
void rtk_options_describe(rtk_option_set allowed, rtk_text *out);

#endif
