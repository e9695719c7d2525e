// processors.c: the machine that the program sees has as many processors as --cores says.
#include <sched.h>
#include <sys/sysinfo.h>
#include <unistd.h>

#include "subject/abi/libc/ids.h"
#include "subject/core/early.h"
#include "subject/intercept/intercept.h"
#include "subject/model/identity.h"

static uint32_t requested;

// A library's constructor may size a table that is later indexed by sched_getcpu, so it must get
// the same count as the code under control does.
static void read_request(int argc, char **argv, char **environment) {
    (void)argc, (void)argv;
    long stream = rtk_early_stream_descriptor(environment);
    uint32_t version = 0;
    if (stream >= 0) RTK_SYSCALL(SYS_pread64, stream, &version, sizeof version);
    if (version == RTK_STREAM_VERSION)
        RTK_SYSCALL(SYS_pread64, stream, &requested, sizeof requested,
                    offsetof(rtk_stream, request.cores));
}

RTK_RUN_EARLY(read_request);

// 0: tell the truth.
static int cores(void) {
    return rtk_is_in_device ? 0 : (int)requested;
}

long sysconf(int name) {
    bool is_count = name == _SC_NPROCESSORS_ONLN || name == _SC_NPROCESSORS_CONF;
    return is_count && cores() ? cores() : RTK_REAL(sysconf)(name);
}

int get_nprocs(void) {
    return cores() ? cores() : RTK_REAL(get_nprocs)();
}

int get_nprocs_conf(void) {
    return cores() ? cores() : RTK_REAL(get_nprocs_conf)();
}

int sched_getcpu(void) {
    if (!cores()) return RTK_REAL(sched_getcpu)();
    return rtk_self ? (int)rtk_self->id % cores() : 0;
}

int getcpu(unsigned *core, unsigned *node) {
    if (!cores()) return RTK_REAL(getcpu)(core, node);
    if (core) *core = (unsigned)sched_getcpu();
    if (node) *node = 0;
    return 0;
}

// Returns an error number.
static int all_cores(size_t size, cpu_set_t *set) {
    if (size * 8 < (size_t)cores()) return EINVAL;
    CPU_ZERO_S(size, set);
    for (int i = 0; i < cores(); i++) CPU_SET_S(i, size, set);
    return 0;
}

int sched_getaffinity(pid_t thread, size_t size, cpu_set_t *set) {
    if (!cores()) return RTK_REAL(sched_getaffinity)(rtk_identity_real_thread(thread), size, set);
    return all_cores(size, set) ? rtk_fail_with(EINVAL) : 0;
}

int pthread_getaffinity_np(pthread_t thread, size_t size, cpu_set_t *set) {
    return cores() ? all_cores(size, set) : RTK_REAL(pthread_getaffinity_np)(thread, size, set);
}

int sched_setaffinity(pid_t thread, size_t size, const cpu_set_t *set) {
    return cores() ? 0 : RTK_REAL(sched_setaffinity)(rtk_identity_real_thread(thread), size, set);
}

int pthread_setaffinity_np(pthread_t thread, size_t size, const cpu_set_t *set) {
    return cores() ? 0 : RTK_REAL(pthread_setaffinity_np)(thread, size, set);
}

bool rtk_processors_syscall(long number, const long *argument, long *result) {
    size_t size = (size_t)argument[1];
    switch (cores() ? number : -1) {
    case SYS_getcpu:
        *result = getcpu((unsigned *)argument[0], (unsigned *)argument[1]);
        return true;
    case SYS_sched_setaffinity: *result = 0; return true;
    case SYS_sched_getaffinity:
        // The kernel's own call returns the size of its mask.
        *result = sched_getaffinity(0, size, (cpu_set_t *)argument[2])
                      ? -1
                      : (long)CPU_ALLOC_SIZE(cores());
        return true;
    default: return false;
    }
}
