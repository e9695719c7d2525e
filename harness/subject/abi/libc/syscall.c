// syscall.c: what programs ask of the kernel through syscall(), above all futexes.
#include <linux/futex.h>
#include <sched.h>
#include <signal.h>
#include <stdarg.h>
#include <sys/random.h>
#include <unistd.h>

#include "subject/abi/libc/ids.h"
#include "subject/abi/shim.h"
#include "subject/model/identity.h"

// A futex orders nothing itself. But a library's atomics round it are hidden, so there it must.
static long futex_wait(rtk_thread *self, uint32_t *word, uint32_t expected, uint64_t deadline_ns,
                       uintptr_t pc) {
    rtk_lifetimes_check_alive(self, (uintptr_t)word, pc);
    int error = *word == expected ? 0 : EAGAIN;
    if (!error && !rtk_block_loosely(self, (rtk_wait){word, deadline_ns, "a futex", .pc = pc}))
        error = ETIMEDOUT;
    if (!rtk_is_instrumented(self, pc)) rtk_order_acquire(self, (char *)word + 1);
    return error ? rtk_fail_with(error) : 0;
}

static long futex_wake(rtk_thread *self, uint32_t *word, int most, uintptr_t pc) {
    if (!rtk_is_instrumented(self, pc)) {
        rtk_depend(0, RTK_EFFECT_UNKNOWN);
        rtk_order_release(self, word);
        rtk_order_release(self, (char *)word + 1);
    }
    long woken = 0;
    if (most >= RTK_MAX_LIVE_THREADS) return rtk_wake_all(word);
    while (woken < most && rtk_wake_one(self, word)) woken++;
    return woken;
}

static long futex(rtk_thread *self, const long *argument, uintptr_t pc) {
    uint32_t *word = (uint32_t *)argument[0], value = (uint32_t)argument[2];
    int operation = (int)argument[1] & FUTEX_CMD_MASK;
    const struct timespec *time = (const struct timespec *)argument[3];
    clockid_t clock = argument[1] & FUTEX_CLOCK_REALTIME ? CLOCK_REALTIME : CLOCK_MONOTONIC;
    bool waits = operation == FUTEX_WAIT || operation == FUTEX_WAIT_BITSET;
    if (waits && (!rtk_time_is_valid(time) || (time && time->tv_sec < 0)))
        return rtk_fail_with(EINVAL);
    // A library may still hold a count that we can't see, and must drop it before the woken one
    // runs.
    if (waits || rtk_is_instrumented(self, pc))
        rtk_step_on(self, RTK_POINT_SYNC, word, RTK_EFFECT_WRITE, pc);
    switch (operation) {
    case FUTEX_WAIT: return futex_wait(self, word, value, rtk_deadline_after(time), pc);
    case FUTEX_WAIT_BITSET: return futex_wait(self, word, value, rtk_deadline_at(clock, time), pc);
    case FUTEX_WAKE: return futex_wake(self, word, (int)value, pc);
    // To wake more than was asked is allowed: each extra one is a spurious wake-up.
    case FUTEX_WAKE_BITSET:
        return futex_wake(self, word,
                          (uint32_t)argument[5] == FUTEX_BITSET_MATCH_ANY ? (int)value : INT32_MAX,
                          pc);
    case FUTEX_CMP_REQUEUE:
        return *word == (uint32_t)argument[5] ? futex_wake(self, word, INT32_MAX, pc)
                                              : rtk_fail_with(EAGAIN);
    case FUTEX_REQUEUE: return futex_wake(self, word, INT32_MAX, pc);
    default: rtk_refuse_call("futex", "retake controls only waiting, waking and requeueing");
    }
}

static long clone_process(int flags, long stack) {
    // As with `vfork`, a child that the parent waits for can do with a copy of the memory.
    if (flags & CLONE_VFORK) flags &= ~(CLONE_VFORK | CLONE_VM);
    if (flags != SIGCHLD || stack)
        rtk_refuse_call("clone", "retake controls only the form that is a fork");
    return _Fork();
}

// Which argument is a path that may lie under /proc/PID, or -1.
static int place_of_path(long number) {
    switch (number) {
#ifdef SYS_open
    case SYS_open:
    case SYS_stat:
    case SYS_lstat:
    case SYS_access:
    case SYS_readlink: return 0;
#endif
    case SYS_openat:
    case SYS_newfstatat:
    case SYS_statx:
    case SYS_faccessat:
    case SYS_readlinkat: return 1;
    default: return -1;
    }
}

long syscall(long number, ...) {
    long argument[6];
    va_list list;
    va_start(list, number);
    for (int i = 0; i < 6; i++) argument[i] = va_arg(list, long);
    va_end(list);

    long result;
    if (rtk_identity_syscall(number, argument, &result)) return result;
    const struct timespec *time = (const struct timespec *)argument[0];
    switch (rtk_self ? number : -1) {
    case SYS_futex: return futex(rtk_self, argument, RTK_CALLER);
    case SYS_getrandom: return getrandom((void *)argument[0], argument[1], argument[2]);
    case SYS_clock_gettime:
        return clock_gettime((clockid_t)argument[0], (struct timespec *)argument[1]);
    case SYS_nanosleep: return nanosleep(time, NULL);
    case SYS_sched_yield: return sched_yield();
#ifdef SYS_fork
    case SYS_fork:
    case SYS_vfork: return _Fork();
#endif
    case SYS_clone: return clone_process((int)argument[0], argument[1]);
    case SYS_close: return close((int)argument[0]);
    // Its rings would do I/O behind our back. Callers expect old kernels to refuse it.
    case SYS_io_uring_setup: return rtk_fail_with(ENOSYS);
    default: break;
    }
    int at = place_of_path(number);
    if (at >= 0 && rtk_self)
        argument[at] =
            (long)rtk_identity_real_path((const char *)argument[at], __builtin_alloca(PATH_MAX));
    return RTK_REAL(syscall)(number, argument[0], argument[1], argument[2], argument[3],
                             argument[4], argument[5]);
}
