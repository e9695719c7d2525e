// processors.h: system calls about processors, for `syscall`.
#ifndef RTK_ABI_LIBC_PROCESSORS_H
#define RTK_ABI_LIBC_PROCESSORS_H

#include <stdbool.h>

// True if the system call is about processors. It has then set `result` and errno as `syscall`
// would.
bool rtk_processors_syscall(long number, const long *argument, long *result);

#endif
