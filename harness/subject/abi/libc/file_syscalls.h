// file_syscalls.h: the calls about files that come through syscall().
#ifndef RTK_ABI_LIBC_FILE_SYSCALLS_H
#define RTK_ABI_LIBC_FILE_SYSCALLS_H

#include "subject/run/thread.h"

// False if the call is none of them. Otherwise `result` and errno are as syscall() gives them.
bool rtk_file_syscall(rtk_thread *self, long number, long *argument, long *result, uintptr_t pc);

#endif
