// session.h: starts gdb on the user's terminal, with a history as its target.
#ifndef RTK_GDB_SESSION_H
#define RTK_GDB_SESSION_H

#include "host/reverse/history.h"

// Returns once gdb has exited. `subject` has the debugger. False if that can't be started.
bool rtk_gdb_session(rtk_history *history, const rtk_subject *subject, rtk_error *error);

#endif
