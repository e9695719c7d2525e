// processors.c: the machine that the program sees has as many processors as --cores says. A
// thread's affinity is only remembered, and never reaches the kernel.
#include "subject/abi/libc/processors.h"

#include <sched.h>
#include <sys/sysinfo.h>
#include <unistd.h>

#include "subject/abi/shim.h"
#include "subject/base/early.h"
#include "subject/base/map.h"
#include "subject/base/memory.h"
#include "subject/model/identity.h"
#include "subject/sched/threads.h"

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

// By a thread's id plus one, its set of processors.
static rtk_map affinities;

// NULL if the thread may run anywhere.
static const cpu_set_t *affinity_of(const rtk_thread *thread) {
    return thread ? (const cpu_set_t *)rtk_map_get(&affinities, thread->id + 1) : NULL;
}

static bool may_run_on(const rtk_thread *thread, int core) {
    const cpu_set_t *set = affinity_of(thread);
    return !set || CPU_ISSET(core, set);
}

// A set with none of our processors is accepted and ignored: the user's machine may have them.
static int set_affinity(const rtk_thread *thread, size_t size, const cpu_set_t *set) {
    cpu_set_t ours;
    CPU_ZERO(&ours);
    for (int i = 0; i < cores(); i++)
        if (CPU_ISSET_S(i, size, set)) CPU_SET(i, &ours);
    if (!thread || !CPU_COUNT(&ours)) return 0;
    uint64_t *kept = rtk_map_at(&affinities, thread->id + 1);
    if (!*kept) *kept = (uintptr_t)rtk_take(sizeof ours);
    *(cpu_set_t *)*kept = ours;
    return 0;
}

// Returns an error number.
static int get_affinity(const rtk_thread *thread, size_t size, cpu_set_t *set) {
    if (size * 8 < (size_t)cores()) return EINVAL;
    CPU_ZERO_S(size, set);
    for (int i = 0; i < cores(); i++)
        if (may_run_on(thread, i)) CPU_SET_S(i, size, set);
    return 0;
}

void rtk_processors_inherit(const rtk_thread *thread, const pthread_attr_t *attributes) {
    cpu_set_t asked;
    // Attributes with no affinity give a full set.
    if (attributes && pthread_attr_getaffinity_np(attributes, sizeof asked, &asked) == 0 &&
        CPU_COUNT(&asked) < CPU_SETSIZE)
        set_affinity(thread, sizeof asked, &asked);
    else if (affinity_of(rtk_self))
        set_affinity(thread, sizeof asked, affinity_of(rtk_self));
}

// NULL outside control, and for an id that is no thread's of the program.
static const rtk_thread *thread_with_tid(pid_t id) {
    if (!rtk_self || !id) return rtk_self;
    return id < RTK_PROCESS_ID ? NULL : rtk_thread_with_id(id - RTK_PROCESS_ID);
}

static const rtk_thread *thread_with_handle(pthread_t handle) {
    return rtk_self ? rtk_thread_with_handle(handle) : NULL;
}

int sched_getcpu(void) {
    int count = cores();
    if (!count) return RTK_REAL(sched_getcpu)();
    int core = rtk_self ? (int)rtk_self->id % count : 0;
    while (!may_run_on(rtk_self, core)) core = (core + 1) % count;
    return core;
}

int getcpu(unsigned *core, unsigned *node) {
    if (!cores()) return RTK_REAL(getcpu)(core, node);
    if (core) *core = (unsigned)sched_getcpu();
    if (node) *node = 0;
    return 0;
}

int sched_getaffinity(pid_t id, size_t size, cpu_set_t *set) {
    if (!cores()) return RTK_REAL(sched_getaffinity)(rtk_identity_real_thread(id), size, set);
    return get_affinity(thread_with_tid(id), size, set) ? rtk_fail_with(EINVAL) : 0;
}

int pthread_getaffinity_np(pthread_t handle, size_t size, cpu_set_t *set) {
    if (!cores()) return RTK_REAL(pthread_getaffinity_np)(handle, size, set);
    return get_affinity(thread_with_handle(handle), size, set);
}

int sched_setaffinity(pid_t id, size_t size, const cpu_set_t *set) {
    if (!cores()) return RTK_REAL(sched_setaffinity)(rtk_identity_real_thread(id), size, set);
    return set_affinity(thread_with_tid(id), size, set);
}

int pthread_setaffinity_np(pthread_t handle, size_t size, const cpu_set_t *set) {
    if (!cores()) return RTK_REAL(pthread_setaffinity_np)(handle, size, set);
    return set_affinity(thread_with_handle(handle), size, set);
}

bool rtk_processors_syscall(long number, const long *argument, long *result) {
    size_t size = (size_t)argument[1];
    switch (cores() ? number : -1) {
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
                      : (long)CPU_ALLOC_SIZE(cores());
        return true;
    default: return false;
    }
}
