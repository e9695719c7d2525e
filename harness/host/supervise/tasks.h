// tasks.h: the threads of a subject's processes, as /proc shows them.
#ifndef RTK_SUPERVISE_TASKS_H
#define RTK_SUPERVISE_TASKS_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#include "common/base/alloc.h"

enum { RTK_NO_CALL = -1, RTK_CALL_ARGUMENTS = 6 };

typedef struct rtk_kernel_task {
    pid_t process, thread;
    char state;        // As ps shows it: R, S, D, T and so on.
    uint64_t switches; // It grows whenever the thread has run.
    uint64_t peak_kb;  // The most memory that its process has held.
    long call;         // The system call that it is in, or RTK_NO_CALL if none is known.
    uint64_t arguments[RTK_CALL_ARGUMENTS];
    bool in_subject; // Its program holds the harness, unlike a wrapper or a helper.
    bool in_harness; // The harness's own code made the call.
} rtk_kernel_task;

typedef RTK_ARRAY(rtk_kernel_task) rtk_tasks;

// Those that live in the session that `leader` began. The caller frees the items.
rtk_tasks rtk_tasks_of(pid_t leader);

#endif
