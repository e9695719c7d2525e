// serve.h: serves the host's request.
#ifndef RTK_SEARCH_WORKERS_SERVE_H
#define RTK_SEARCH_WORKERS_SERVE_H

#include <stdbool.h>
#include <stdnoreturn.h>

#include "subject/sched/threads.h"

// False if no host started this process, which then runs as an ordinary program.
bool rtk_serve_attach(void);
// Calls `program` once for each run, on a thread under control, in a process that has run nothing.
noreturn void rtk_serve(rtk_thread_body *program, uintptr_t arguments);

#endif
