// ids.c: the calls that give the program an id, or hand one back to the kernel.
#include "subject/abi/libc/ids.h"

#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/uio.h>
#include <unistd.h>

#include "subject/abi/libc/processors.h"
#include "subject/abi/shim.h"
#include "subject/model/identity.h"
#include "subject/run/process.h"

#define PROCESS rtk_identity_real_process
#define THREAD rtk_identity_real_thread
#define SEEN rtk_identity_seen

pid_t getpid(void) {
    rtk_variation_note_id(rtk_self, RTK_CALLER);
    return rtk_self ? RTK_PROCESS_ID : (pid_t)RTK_SYSCALL(SYS_getpid);
}

pid_t gettid(void) {
    rtk_variation_note_id(rtk_self, RTK_CALLER);
    return rtk_self ? rtk_identity_of(rtk_self) : (pid_t)RTK_SYSCALL(SYS_gettid);
}

// A child may check that its parent is still the one whose id it was given.
pid_t getppid(void) {
    pid_t parent = (pid_t)RTK_SYSCALL(SYS_getppid);
    return parent && parent == rtk_process.parent ? RTK_PROCESS_ID : parent;
}

static pid_t real_process_or_group(pid_t id) {
    return id < 0 ? -PROCESS(-id) : PROCESS(id);
}

// For priorities, Linux takes a "process" to be one thread.
static id_t priority_owner(int which, id_t id) {
    return (id_t)(which == PRIO_PROCESS ? THREAD((pid_t)id) : PROCESS((pid_t)id));
}

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are declarations.
#define TRANSLATES(type, name, parameters, ...) \
    type name parameters {                      \
        return RTK_REAL(name)(__VA_ARGS__);     \
    }
// NOLINTEND(bugprone-macro-parentheses)

// clang-format off
TRANSLATES(int, killpg, (pid_t group, int number), PROCESS(group), number)
TRANSLATES(int, setpgid, (pid_t id, pid_t group), PROCESS(id), PROCESS(group))
TRANSLATES(int, tcsetpgrp, (int terminal, pid_t group), terminal, PROCESS(group))
TRANSLATES(int, prlimit,
           (pid_t id, enum __rlimit_resource what, const struct rlimit *limit, struct rlimit *old),
           PROCESS(id), what, limit, old)
TRANSLATES(int, prlimit64,
           (pid_t id, enum __rlimit_resource what, const struct rlimit64 *limit,
            struct rlimit64 *old),
           PROCESS(id), what, limit, old)
TRANSLATES(int, getpriority, (__priority_which_t which, id_t id), which, priority_owner(which, id))
TRANSLATES(int, setpriority, (__priority_which_t which, id_t id, int priority),
           which, priority_owner(which, id), priority)
TRANSLATES(int, sched_getparam, (pid_t id, struct sched_param *out), THREAD(id), out)
TRANSLATES(int, sched_setparam, (pid_t id, const struct sched_param *it), THREAD(id), it)
TRANSLATES(int, sched_getscheduler, (pid_t id), THREAD(id))
TRANSLATES(int, sched_setscheduler, (pid_t id, int policy, const struct sched_param *it),
           THREAD(id), policy, it)
TRANSLATES(int, sched_rr_get_interval, (pid_t id, struct timespec *out), THREAD(id), out)
TRANSLATES(int, clock_getcpuclockid, (pid_t id, clockid_t *out), id == RTK_PROCESS_ID ? 0 : id, out)
TRANSLATES(ssize_t, process_vm_readv,
           (pid_t id, const struct iovec *to, unsigned long to_count, const struct iovec *from,
            unsigned long from_count, unsigned long flags),
           PROCESS(id), to, to_count, from, from_count, flags)
TRANSLATES(ssize_t, process_vm_writev,
           (pid_t id, const struct iovec *from, unsigned long from_count, const struct iovec *to,
            unsigned long to_count, unsigned long flags),
           PROCESS(id), from, from_count, to, to_count, flags)
// clang-format on

// Older versions of libc have no header for this one.
int pidfd_open(pid_t process, unsigned flags);

int pidfd_open(pid_t process, unsigned flags) {
    return (int)syscall(SYS_pidfd_open, process, flags);
}

// A process that leads its group or session finds its own id there.
pid_t getpgid(pid_t process) {
    return SEEN(RTK_REAL(getpgid)(PROCESS(process)));
}

pid_t getpgrp(void) {
    return getpgid(0);
}

pid_t getsid(pid_t process) {
    return SEEN(RTK_REAL(getsid)(PROCESS(process)));
}

pid_t setsid(void) {
    return SEEN(RTK_REAL(setsid)());
}

// A descriptor's owner gets its signals. A negative one is a group.
int rtk_identity_fcntl(int descriptor, int command, void *argument) {
    struct f_owner_ex *owner = argument;
    if (command == F_SETOWN)
        return RTK_REAL(fcntl)(descriptor, command,
                               real_process_or_group((pid_t)(intptr_t)argument));
    if (command == F_SETOWN_EX && owner)
        return RTK_REAL(fcntl)(descriptor, command,
                               &(struct f_owner_ex){owner->type, PROCESS(owner->pid)});
    int result = RTK_REAL(fcntl)(descriptor, command, argument);
    if (command == F_GETOWN_EX && result == 0 && owner) owner->pid = SEEN(owner->pid);
    return command == F_GETOWN ? SEEN(result) : result;
}

// Which arguments of a system call are ids, as a bit for each.
static const struct {
    long number;
    unsigned processes, threads;
} takers[] = {
    {SYS_prlimit64, 1, 0},
    {SYS_setpgid, 3, 0},
    {SYS_getpgid, 1, 0},
    {SYS_getsid, 1, 0},
    {SYS_pidfd_open, 1, 0},
    {SYS_process_vm_readv, 1, 0},
    {SYS_process_vm_writev, 1, 0},
    {SYS_kcmp, 3, 0},
    {SYS_rt_sigqueueinfo, 1, 0},
    {SYS_rt_tgsigqueueinfo, 1, 2},
    {SYS_move_pages, 1, 0},
    {SYS_migrate_pages, 1, 0},
    {SYS_getpriority, 0, 2},
    {SYS_setpriority, 0, 2},
    {SYS_ioprio_get, 0, 2},
    {SYS_ioprio_set, 0, 2},
    {SYS_sched_getparam, 0, 1},
    {SYS_sched_setparam, 0, 1},
    {SYS_sched_getscheduler, 0, 1},
    {SYS_sched_setscheduler, 0, 1},
    {SYS_sched_getattr, 0, 1},
    {SYS_sched_setattr, 0, 1},
    {SYS_sched_getaffinity, 0, 1},
    {SYS_sched_setaffinity, 0, 1},
    {SYS_get_robust_list, 0, 1},
    {SYS_sched_rr_get_interval, 0, 1},
    {SYS_perf_event_open, 0, 2},
};

static void translate(long number, long *argument) {
    for (size_t i = 0; i < sizeof takers / sizeof *takers; i++) {
        for (int at = 0; takers[i].number == number && at < 2; at++) {
            if (takers[i].processes >> at & 1) argument[at] = PROCESS((pid_t)argument[at]);
            if (takers[i].threads >> at & 1) argument[at] = THREAD((pid_t)argument[at]);
        }
    }
}

bool rtk_identity_syscall(long number, long *argument, long *result) {
    switch (number) {
    case SYS_futex: return false; // By far the commonest.
    case SYS_getpid: *result = getpid(); return true;
    case SYS_gettid: *result = gettid(); return true;
    case SYS_getppid: *result = getppid(); return true;
    default:
        if (rtk_processors_syscall(number, argument, result)) return true;
        translate(number, argument);
        return false;
    }
}
