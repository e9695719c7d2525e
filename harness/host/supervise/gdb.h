// gdb.h: turns a launch into one of gdb, which starts the subject just as the host would have. That
// is for a run on real threads, which can only go forwards. host/gdb/ serves any other.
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
// Appends a command for gdb that defines two Python functions, and then runs `rest`. retake_is_own
// tests a frame, and retake_go_up selects the innermost that is the user's. A gdb with no Python
// complains of it, and stops in the harness.
void rtk_put_gdb_script(rtk_text *out, const char *rest);

#endif
