// processors.c: the calls that count processors, or get and set a thread's affinity.
#include "subject/abi/libc/processors.h"

#include <sched.h>
#include <sys/sysinfo.h>
#include <unistd.h>

#include "subject/abi/shim.h"
#include "subject/model/identity.h"
#include "subject/model/processors.h"

// An id of 0 means the calling thread.
static const rtk_thread *thread_with_tid(pid_t id) {
    return rtk_self && id ? rtk_identity_thread(id) : rtk_self;
}

long sysconf(int name) {
    bool is_count = name == _SC_NPROCESSORS_ONLN || name == _SC_NPROCESSORS_CONF;
    return is_count && rtk_processors_count() ? rtk_processors_count() : RTK_REAL(sysconf)(name);
}

int get_nprocs(void) {
    return rtk_processors_count() ? rtk_processors_count() : RTK_REAL(get_nprocs)();
}

int get_nprocs_conf(void) {
    return rtk_processors_count() ? rtk_processors_count() : RTK_REAL(get_nprocs_conf)();
}

int sched_getcpu(void) {
    return rtk_processors_count() ? rtk_processors_current(rtk_self) : RTK_REAL(sched_getcpu)();
}

int getcpu(unsigned *core, unsigned *node) {
    if (!rtk_processors_count()) return RTK_REAL(getcpu)(core, node);
    if (core) *core = (unsigned)sched_getcpu();
    if (node) *node = 0;
    return 0;
}

int sched_getaffinity(pid_t id, size_t size, cpu_set_t *set) {
    if (!rtk_processors_count())
        return RTK_REAL(sched_getaffinity)(rtk_identity_real_thread(id), size, set);
    return rtk_processors_get_affinity(thread_with_tid(id), size, set) ? rtk_fail_with(EINVAL) : 0;
}

int pthread_getaffinity_np(pthread_t handle, size_t size, cpu_set_t *set) {
    if (!rtk_processors_count()) return RTK_REAL(pthread_getaffinity_np)(handle, size, set);
    return rtk_processors_get_affinity(rtk_identity_thread_with_handle(handle), size, set);
}

int sched_setaffinity(pid_t id, size_t size, const cpu_set_t *set) {
    if (!rtk_processors_count())
        return RTK_REAL(sched_setaffinity)(rtk_identity_real_thread(id), size, set);
    return rtk_processors_set_affinity(thread_with_tid(id), size, set);
}

int pthread_setaffinity_np(pthread_t handle, size_t size, const cpu_set_t *set) {
    if (!rtk_processors_count()) return RTK_REAL(pthread_setaffinity_np)(handle, size, set);
    return rtk_processors_set_affinity(rtk_identity_thread_with_handle(handle), size, set);
}

bool rtk_processors_syscall(long number, const long *argument, long *result) {
    size_t size = (size_t)argument[1];
    switch (rtk_processors_count() ? number : -1) {
    case SYS_getcpu:
        *result = getcpu((unsigned *)argument[0], (unsigned *)argument[1]);
        return true;
    case SYS_sched_setaffinity:
        *result = sched_setaffinity((pid_t)argument[0], size, (const cpu_set_t *)argument[2]);
        return true;
    case SYS_sched_getaffinity:
        // The kernel's own call returns the size of its mask.
        *result = sched_getaffinity((pid_t)argument[0], size, (cpu_set_t *)argument[2])
                      ? -1
                      : (long)CPU_ALLOC_SIZE(rtk_processors_count());
        return true;
    default: return false;
    }
}
