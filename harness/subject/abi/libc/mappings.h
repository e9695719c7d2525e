// mappings.h: the calls about mappings that come through syscall().
#ifndef RTK_ABI_LIBC_MAPPINGS_H
#define RTK_ABI_LIBC_MAPPINGS_H

#include "subject/run/thread.h"

// False if the call is none of them. Otherwise `result` and errno are as syscall() gives them.
bool rtk_mapping_syscall(rtk_thread *self, long number, const long *argument, long *result,
                         uintptr_t pc);

#endif
