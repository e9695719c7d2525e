// processors.c: the count comes from the request, and affinities are kept in a table.
#include "subject/model/processors.h"

#include <errno.h>

#include "common/stream/stream.h"
#include "subject/base/assert.h"
#include "subject/base/early.h"
#include "subject/base/map.h"
#include "subject/base/memory.h"
#include "subject/base/system.h"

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

int rtk_processors_count(void) {
    return rtk_is_in_device ? 0 : (int)requested;
}

// Maps a thread's id plus one to its cpu_set_t.
static rtk_map affinities;

// NULL if the thread may run anywhere.
static const cpu_set_t *affinity_of(const rtk_thread *thread) {
    return thread ? (const cpu_set_t *)rtk_map_get(&affinities, thread->id + 1) : NULL;
}

static bool may_run_on(const rtk_thread *thread, int core) {
    const cpu_set_t *set = affinity_of(thread);
    return !set || CPU_ISSET(core, set);
}

int rtk_processors_set_affinity(const rtk_thread *thread, size_t size, const cpu_set_t *set) {
    cpu_set_t ours;
    CPU_ZERO(&ours);
    for (int i = 0; i < rtk_processors_count(); i++)
        if (CPU_ISSET_S(i, size, set)) CPU_SET(i, &ours);
    if (!thread || !CPU_COUNT(&ours)) return 0;
    uint64_t *kept = rtk_map_at(&affinities, thread->id + 1);
    if (!*kept) *kept = (uintptr_t)rtk_take(sizeof ours);
    *(cpu_set_t *)*kept = ours;
    return 0;
}

int rtk_processors_get_affinity(const rtk_thread *thread, size_t size, cpu_set_t *set) {
    if (size * 8 < (size_t)rtk_processors_count()) return EINVAL;
    CPU_ZERO_S(size, set);
    for (int i = 0; i < rtk_processors_count(); i++)
        if (may_run_on(thread, i)) CPU_SET_S(i, size, set);
    return 0;
}

void rtk_processors_inherit(const rtk_thread *thread, const pthread_attr_t *attributes) {
    cpu_set_t asked;
    // Attributes with no affinity give a full set.
    if (attributes && pthread_attr_getaffinity_np(attributes, sizeof asked, &asked) == 0 &&
        CPU_COUNT(&asked) < CPU_SETSIZE)
        rtk_processors_set_affinity(thread, sizeof asked, &asked);
    else if (affinity_of(rtk_self))
        rtk_processors_set_affinity(thread, sizeof asked, affinity_of(rtk_self));
}

int rtk_processors_current(const rtk_thread *thread) {
    int count = rtk_processors_count();
    RTK_ASSERT(count > 0);
    int core = thread ? (int)thread->id % count : 0;
    while (!may_run_on(thread, core)) core = (core + 1) % count;
    return core;
}
