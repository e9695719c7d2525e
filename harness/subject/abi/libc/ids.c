// ids.c: the calls that give the program an id, or hand one back to the kernel.
#include "subject/abi/libc/ids.h"

#include <sys/syscall.h>
#include <unistd.h>

bool rtk_identity_syscall(long number, long *argument, long *result) {
    (void)argument;
    if (number != SYS_getpid && number != SYS_gettid) return false;
    *result = number == SYS_getpid ? getpid() : gettid();
    return true;
}
