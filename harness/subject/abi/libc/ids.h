// ids.h: system calls that take or give a process's or a thread's id, for `syscall`.
#ifndef RTK_ABI_LIBC_IDS_H
#define RTK_ABI_LIBC_IDS_H

#include <stdbool.h>

// True if it has made the call, and set `result` and errno as `syscall` would. Otherwise the call
// is still to be made, and any made-up id among its six arguments is now the real one.
bool rtk_identity_syscall(long number, long *argument, long *result);
// As fcntl, for the commands that set or get a descriptor's owner.
int rtk_identity_fcntl(int descriptor, int command, void *argument);

#endif
