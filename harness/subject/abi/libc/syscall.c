// syscall.c: what programs ask of the kernel through syscall(), above all futexes.
#include <sched.h>
#include <signal.h>
#include <stdarg.h>
#include <sys/random.h>
#include <unistd.h>

#include "subject/abi/libc/descriptors.h"
#include "subject/abi/libc/file_syscalls.h"
#include "subject/abi/libc/ids.h"
#include "subject/abi/libc/mappings.h"
#include "subject/abi/libc/signals.h"
#include "subject/abi/shim.h"
#include "subject/model/futex.h"
#include "subject/model/identity.h"
#include "subject/model/refusal.h"
#include "subject/model/weak/memory.h"

static long futex(rtk_thread *self, const long *argument, uintptr_t pc) {
    long result = rtk_futex(self, (uint32_t *)argument[0], (int)argument[1], (uint32_t)argument[2],
                            (const struct timespec *)argument[3], (uint32_t)argument[5], pc);
    return result < 0 ? rtk_fail_with((int)-result) : result;
}

static long clone_process(int flags, long stack) {
    // As with `vfork`, a child that the parent waits for can do with a copy of the memory.
    if (flags & CLONE_VFORK) flags &= ~(CLONE_VFORK | CLONE_VM);
    if (flags != SIGCHLD || stack)
        rtk_refuse_call("clone", "retake controls only the form that is a fork");
    return _Fork();
}

long syscall(long number, ...) {
    long argument[6];
    va_list list;
    va_start(list, number);
    for (int i = 0; i < 6; i++) argument[i] = va_arg(list, long);
    va_end(list);

    long result;
    if (rtk_signals_syscall(number, argument, &result, RTK_CALLER)) return result;
    if (rtk_identity_syscall(number, argument, &result)) return result;
    if (rtk_self && rtk_mapping_syscall(rtk_self, number, argument, &result, RTK_CALLER))
        return result;
    if (rtk_self && rtk_descriptor_syscall(number, argument, &result)) return result;
    const struct timespec *time = (const struct timespec *)argument[0];
    switch (rtk_self ? number : -1) {
    case SYS_futex: return futex(rtk_self, argument, RTK_CALLER);
    case SYS_getrandom: return getrandom((void *)argument[0], argument[1], argument[2]);
    case SYS_clock_gettime:
        return clock_gettime((clockid_t)argument[0], (struct timespec *)argument[1]);
    case SYS_nanosleep: return nanosleep(time, (struct timespec *)argument[1]);
    case SYS_clock_nanosleep:
        return rtk_outcome(clock_nanosleep((clockid_t)argument[0], (int)argument[1],
                                           (const struct timespec *)argument[2],
                                           (struct timespec *)argument[3]));
    case SYS_membarrier: rtk_membarrier(rtk_self, RTK_CALLER); break;
    case SYS_sched_yield: return sched_yield();
#ifdef SYS_fork
    case SYS_fork:
    case SYS_vfork: return _Fork();
#endif
    case SYS_clone: return clone_process((int)argument[0], argument[1]);
    // io_uring would do I/O outside control. Its users already cope with kernels that lack it.
    case SYS_io_uring_setup: return rtk_fail_with(ENOSYS);
    default: break;
    }
    if (rtk_self && rtk_file_syscall(rtk_self, number, argument, &result, RTK_CALLER))
        return result;
    return RTK_REAL(syscall)(number, argument[0], argument[1], argument[2], argument[3],
                             argument[4], argument[5]);
}
