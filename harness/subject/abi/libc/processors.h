// processors.h: the processors that the program sees, for other calls that touch on them.
#ifndef RTK_ABI_LIBC_PROCESSORS_H
#define RTK_ABI_LIBC_PROCESSORS_H

#include "subject/run/thread.h"

// Gives a new thread the affinity in its attributes, which may be NULL, or else the caller's.
void rtk_processors_inherit(const rtk_thread *thread, const pthread_attr_t *attributes);
// True if the system call is about processors. It has then set `result` and errno as `syscall`
// would.
bool rtk_processors_syscall(long number, const long *argument, long *result);

#endif
