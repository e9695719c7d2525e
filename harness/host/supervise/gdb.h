// gdb.h: turns a launch into one of gdb, which starts the subject just as the host would have.
#ifndef RTK_SUPERVISE_GDB_H
#define RTK_SUPERVISE_GDB_H

#include "host/supervise/launch.h"

#define RTK_REASON_LEFT_GDB "you left gdb before the run's end, so the rest wasn't replayed"

typedef struct rtk_debugger {
    const char *path;
    uint32_t frame;        // Also stop as this frame begins, unless it is 0.
    uint32_t passed_kinds; // RTK_VERDICT_BIT of each kind of finding to run past.
    size_t passed_stops;   // Other findings to run past before the first stop.
} rtk_debugger;

void rtk_launch_in_gdb(rtk_launch *launch, const rtk_debugger *debugger);

#endif
