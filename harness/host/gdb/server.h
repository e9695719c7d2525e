// server.h: shows a history to gdb as a remote target that can run backwards.
#ifndef RTK_GDB_SERVER_H
#define RTK_GDB_SERVER_H

#include "host/reverse/history.h"

// Speaks on these descriptors until gdb leaves. The first stop is at the start of `frame`, or for 0
// at the first finding, or else at the run's end.
void rtk_gdb_serve(rtk_history *history, uint32_t frame, int in, int out);

#endif
