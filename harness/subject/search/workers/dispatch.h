// dispatch.h: watches the program's system calls, for any whose effect a reset can't undo.
#ifndef RTK_SEARCH_WORKERS_DISPATCH_H
#define RTK_SEARCH_WORKERS_DISPATCH_H

#include <stdbool.h>

// False where the kernel has no syscall user dispatch.
bool rtk_dispatch_start(void);
void rtk_dispatch_stop(void);
// Closes the descriptors that the run has left open, and opens again those that it has closed.
void rtk_dispatch_close_all(void);

#endif
