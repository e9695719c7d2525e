// unwind.h: looks at a live process of ours from outside.
#ifndef RTK_BINARY_UNWIND_H
#define RTK_BINARY_UNWIND_H

#include <elfutils/libdwfl.h>
#include <sys/types.h>

#include "host/model/run.h"

// A session with the modules that the process has mapped, or NULL. The caller ends it.
Dwfl *rtk_unwinder_open(pid_t process);
// Stops the thread for a moment, and appends the user's line that it is at: " at game.c:41, in
// tick". Appends nothing if that can't be told, as where ptrace is forbidden.
void rtk_put_thread_place(rtk_text *out, pid_t process, pid_t thread, bool in_system_call);

#endif
