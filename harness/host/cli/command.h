// command.h: what each command gives `main`. Each is one file.
#ifndef RTK_CLI_COMMAND_H
#define RTK_CLI_COMMAND_H

#include "host/cli/options.h"
#include "host/model/exit.h"

typedef struct rtk_command {
    const char *name, *operands, *summary;
    const char *description, *examples; // Whole lines.
    size_t least_operands, most_operands;
    rtk_option_set options;
    // With RTK_EXIT_ERROR it has filled in `error`, and printed no JSON.
    rtk_exit (*run)(const rtk_options *options, rtk_error *error);
    // In place of `run`, for a command whose words are another program's and so aren't parsed.
    rtk_exit (*forward)(char **words, size_t count, rtk_error *error);
} rtk_command;

extern const rtk_command rtk_command_run, rtk_command_explore, rtk_command_replay,
    rtk_command_check, rtk_command_list, rtk_command_show, rtk_command_diff, rtk_command_cc,
    rtk_command_cxx, rtk_command_bisect, rtk_command_init, rtk_command_completion, rtk_command_pin,
    rtk_command_shrink, rtk_command_merge, rtk_command_why, rtk_command_record, rtk_command_suite,
    rtk_command_desync;

// In the order in which --help lists them.
extern const rtk_command *const rtk_commands[];
extern const size_t rtk_command_count;

#endif
