// command.c: the list of commands.
#include "host/cli/command.h"

const rtk_command *const rtk_commands[] = {
    &rtk_command_init,   &rtk_command_run,    &rtk_command_explore,    &rtk_command_suite,
    &rtk_command_desync, &rtk_command_record, &rtk_command_replay,     &rtk_command_shrink,
    &rtk_command_check,  &rtk_command_list,   &rtk_command_show,       &rtk_command_why,
    &rtk_command_diff,   &rtk_command_pin,    &rtk_command_merge,      &rtk_command_bisect,
    &rtk_command_cc,     &rtk_command_cxx,    &rtk_command_completion,
};
const size_t rtk_command_count = RTK_COUNT(rtk_commands);
