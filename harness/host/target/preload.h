// preload.h: a recording may come from anyone, and a variable such as LD_PRELOAD makes a program
// run other code. So the user is told of each such variable in a recording.
#ifndef RTK_TARGET_PRELOAD_H
#define RTK_TARGET_PRELOAD_H

#include "host/model/run.h"

// Sets in `out` the recorded variables that the run gets, and notes on stderr each that loads code.
// A build that the user has named gets no library that only the recording asks for.
void rtk_take_recorded_variables(const char *recording, const rtk_strings *recorded,
                                 bool is_users_build, rtk_strings *out);

#endif
