// options.h: the options of every command, and the parser that reads them.
#ifndef RTK_CLI_OPTIONS_H
#define RTK_CLI_OPTIONS_H

#include "common/base/alloc.h"
#include "common/base/error.h"
#include "common/base/text.h"
#include "common/stream/stream.h"
#include "host/check/suite.h"
#include "host/target/spec.h"

#define RTK_OPTION_OF_SETTING(NAME, ...) RTK_OPT_##NAME,

typedef enum rtk_option {
    // One for each row of host/model/settings.h, such as RTK_OPT_SEED, with that setting's number.
    RTK_SETTINGS(RTK_OPTION_OF_SETTING)
    // The others, in the order in which --help lists them.
    RTK_OPT_GOOD,
    RTK_OPT_BAD,
    RTK_OPT_BUILD,
    RTK_OPT_CARRY,
    RTK_OPT_PATCH,
    RTK_OPT_VARIANT,
    RTK_OPT_ENGINE,
    RTK_OPT_SET,
    RTK_OPT_PLAYER,
    RTK_OPT_ENV,
    RTK_OPT_FRAME_AT,
    RTK_OPT_TRACE,
    RTK_OPT_FROM,
    RTK_OPT_INPUTS_ONLY,
    RTK_OPT_GOLDEN,
    RTK_OPT_ONLY,
    RTK_OPT_GOLDENS,
    RTK_OPT_UPDATE,
    RTK_OPT_FILTER,
    RTK_OPT_LIST,
    RTK_OPT_JUNIT,
    RTK_OPT_JOBS,
    RTK_OPT_SHARD,
    RTK_OPT_RUN,
    RTK_OPT_OBJECT,
    RTK_OPT_FORMAT,
    RTK_OPT_OUTPUT,
    RTK_OPT_RUNS,
    RTK_OPT_TIME,
    RTK_OPT_STRATEGY,
    RTK_OPT_VARY,
    RTK_OPT_EXHAUSTIVE,
    RTK_OPT_PREEMPTIONS,
    RTK_OPT_KEEP_GOING,
    RTK_OPT_EVERY_RUN,
    RTK_OPT_NO_SHRINK,
    RTK_OPT_BACKEND,
    RTK_OPT_REAL_FILES,
    RTK_OPT_IGNORE,
    RTK_OPT_SUPPRESSIONS,
    RTK_OPT_WRITE_SUPPRESSIONS,
    RTK_OPT_GDB,
    RTK_OPT_WATCH,
    RTK_OPT_PICTURES,
    RTK_OPT_VIDEO,
    RTK_OPT_GDB_SERVER,
    RTK_OPT_VALUE,
    RTK_OPT_CHECKPOINT_MEMORY,
    RTK_OPT_FRAME,
    RTK_OPT_DB,
    RTK_OPT_TIMEOUT,
    RTK_OPT_JSON,
    RTK_OPT_HELP,
    RTK_OPT_COUNT,
} rtk_option;

typedef unsigned __int128 rtk_option_set;
_Static_assert(RTK_OPT_COUNT < 128,
               "a set has a bit for each option, and one for RTK_TAKES_PROGRAM");

#define RTK_OPT(name) ((rtk_option_set)1 << RTK_OPT_##name)
// Not an option: the command takes `-- PROGRAM ARGS...`.
#define RTK_TAKES_PROGRAM RTK_OPT(COUNT)
#define RTK_OPTS_TARGET                                                                   \
    (RTK_OPT(VARIANT) | RTK_OPT(ENGINE) | RTK_OPT(SET) | RTK_OPT(PLAYER) | RTK_OPT(ENV) | \
     RTK_TAKES_PROGRAM)
#define RTK_OPTS_TRACING (RTK_OPT(FRAME_AT) | RTK_OPT(TRACE))
#define RTK_OPTS_FROM (RTK_OPT(FROM) | RTK_OPT(RUN))
#define RTK_OPTS_SETTINGS (((rtk_option_set)1 << RTK_SETTING_COUNT) - 1)
#define RTK_OPTS_RUNNING                                                         \
    (RTK_OPTS_SETTINGS | RTK_OPT(IGNORE) | RTK_OPT(SUPPRESSIONS) | RTK_OPT(DB) | \
     RTK_OPT(TIMEOUT) | RTK_OPT(BACKEND) | RTK_OPT(REAL_FILES) | RTK_OPTS_TRACING)

// The strings are borrowed from the command line. An option that wasn't given has its default.
typedef struct rtk_options {
    rtk_option_set given;
    rtk_spec spec; // What to run, and how. The rest is for one command or a few.
    rtk_strings carried, patches, filters;
    const char *good, *bad, *build;
    const char *golden, *goldens, *junit, *object, *value, *format, *output;
    const char *pictures, *video;
    bool watch;
    uint64_t jobs, runs, time_ns, preemptions;
    uint64_t shard, shards; // The first counts from 0.
    bool update, exhaustive, keep_going, every_run, list, no_shrink, json, help;
} rtk_options;

// Every command takes --json and --help. Whatever this returns, the caller frees `out`.
bool rtk_options_parse(const char *command, rtk_option_set allowed, char *const *words,
                       size_t count, rtk_options *out, rtk_error *error);
void rtk_options_free(rtk_options *options);
// For `check` and `list`. It borrows from the options.
rtk_check_task rtk_options_check_task(const rtk_options *parsed);

typedef struct rtk_option_form {
    rtk_option which;
    const char *name, *help;
    const char *short_name;     // May be NULL.
    const char *value_name;     // Such as FILE or N. NULL for a flag.
    const char *const *choices; // Ends with NULL. NULL if the value is free.
} rtk_option_form;

// The option at this position in --help's order, from 0 to before RTK_OPT_COUNT. False if a command
// with these options doesn't take it.
bool rtk_option_form_of(size_t position, rtk_option_set allowed, rtk_option_form *out);
// Appends a line for each option.
void rtk_options_describe(rtk_option_set allowed, rtk_text *out);

#endif
