// environment.h: a program's environment, and the little of it that a recording keeps.
#ifndef RTK_SUPERVISE_ENVIRONMENT_H
#define RTK_SUPERVISE_ENVIRONMENT_H

#include "host/model/run.h"

// Every string here is NAME=VALUE, and is borrowed.

// Adds this process's variables that decide what a program does and are never secret.
void rtk_environment_keep(rtk_strings *kept);
// Adds the variable, in place of any that has its name.
void rtk_environment_set(rtk_strings *variables, const char *variable);
// This process's own NAME=VALUE for the name, or NULL.
const char *rtk_environment_find(const char *name);
// Adds this process's variables, with `kept` in place of all that a recording would keep.
void rtk_environment_restore(const rtk_strings *kept, rtk_strings *out);

#endif
