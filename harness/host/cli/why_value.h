// why_value.h: `retake why --value`.
#ifndef RTK_CLI_WHY_VALUE_H
#define RTK_CLI_WHY_VALUE_H

#include "host/cli/command.h"

rtk_exit rtk_why_value(const rtk_options *options, rtk_error *error);

#endif
