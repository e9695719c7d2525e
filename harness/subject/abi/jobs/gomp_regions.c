// gomp_regions.c: libgomp's regions, barriers, locks and cancellation. A `target` region runs on
// the host, as it does on a machine with no device.
#include <string.h>

#include "subject/abi/jobs/gomp.h"
#include "subject/model/jobs/jobs.h"
#include "subject/model/jobs/locks.h"

RTK_SHIM(void, GOMP_parallel, (rtk_gomp_body * body, void *data, unsigned threads, unsigned flags),
         (body, data, threads, flags), rtk_omp_parallel(self, body, data, (int)threads, pc))
RTK_SHIM(void, GOMP_teams_reg,
         (rtk_gomp_body * body, void *data, unsigned teams, unsigned limit, unsigned flags),
         (body, data, teams, limit, flags),
         rtk_omp_league(self, body, data, (int)teams, (int)limit, pc))

RTK_SHIM(void, GOMP_barrier, (void), (), rtk_omp_barrier(self, pc))
RTK_SHIM(bool, GOMP_barrier_cancel, (void), (), rtk_omp_barrier(self, pc))
RTK_SHIM(bool, GOMP_single_start, (void), (), rtk_omp_single(self, pc))
RTK_SHIM(void *, GOMP_single_copy_start, (void), (),
         rtk_omp_single(self, pc) ? NULL : rtk_omp_broadcast(self, NULL, pc))
RTK_SHIM(void, GOMP_single_copy_end, (void *data), (data), rtk_omp_broadcast(self, data, pc))

static void enter(rtk_thread *self, const void *lock, uintptr_t pc) {
    rtk_jobs_lock_take(self, (rtk_jobs_claim){lock, .what = "a critical section"}, pc);
}

static uintptr_t unnamed_section, atomic_section;

RTK_SHIM(void, GOMP_critical_start, (void), (), enter(self, &unnamed_section, pc))
RTK_SHIM(void, GOMP_critical_end, (void), (), rtk_jobs_lock_give(self, &unnamed_section, pc))
RTK_SHIM(void, GOMP_critical_name_start, (void *name), (name), enter(self, name, pc))
RTK_SHIM(void, GOMP_critical_name_end, (void *name), (name), rtk_jobs_lock_give(self, name, pc))
RTK_SHIM(void, GOMP_atomic_start, (void), (), enter(self, &atomic_section, pc))
RTK_SHIM(void, GOMP_atomic_end, (void), (), rtk_jobs_lock_give(self, &atomic_section, pc))

static rtk_omp_construct construct_of(int which) {
    enum { PARALLEL = 1, TASKGROUP = 8 };
    return which & PARALLEL ? RTK_OMP_REGION : which & TASKGROUP ? RTK_OMP_GROUP : RTK_OMP_LOOP;
}

RTK_SHIM(bool, GOMP_cancel, (int which, bool cancels), (which, cancels),
         rtk_omp_cancel(self, construct_of(which), cancels, pc))
RTK_SHIM(bool, GOMP_cancellation_point, (int which), (which),
         rtk_omp_cancel(self, construct_of(which), false, pc))

// A `target` region that a thread is running.
typedef struct target {
    rtk_gomp_body *body;
    void **addresses;
    bool is_in_league;
} target;

static target **running_target(void) {
    static rtk_jobs_local local = {.size = sizeof(target *)};
    return rtk_jobs_local_get(&local);
}

static void run_body(void *argument) {
    target **running = running_target(), *outer = *running;
    const target *it = *running = argument;
    it->body(it->addresses);
    *running = outer;
}

// The low byte of a map's kind says what it is, and the high byte is the log of its alignment.
static void run_target(rtk_thread *self, rtk_gomp_body *body, size_t count, void **addresses,
                       const size_t *sizes, const uint16_t *kinds, void **depend, uintptr_t pc) {
    enum { FIRSTPRIVATE = 12 };
    void *copies[count + 1];
    for (size_t i = 0; i < count; i++) {
        copies[i] = NULL;
        if ((kinds[i] & 0xff) != FIRSTPRIVATE || !addresses[i]) continue;
        copies[i] = rtk_jobs_allocate(sizes[i], (size_t)1 << (kinds[i] >> 8), 0);
        addresses[i] = memcpy(copies[i], addresses[i], sizes[i]);
    }
    rtk_gomp_await(self, depend, pc);
    rtk_omp_begin_alone(true);
    run_body(&(target){body, addresses, .is_in_league = false});
    rtk_omp_end_alone(self, pc);
    for (size_t i = 0; i < count; i++) rtk_jobs_free(copies[i], 0);
}

// The body of a `target teams` region is a loop that runs one team for each true answer. One after
// another, teams would never race. So, as on a device, each gets a thread that runs the whole body.
static bool next_team(rtk_thread *self, unsigned count, unsigned thread_limit, bool is_first,
                      uintptr_t pc) {
    target it = **running_target();
    if (it.is_in_league) return is_first;
    it.is_in_league = true;
    rtk_omp_league(self, run_body, &it, (int)count, (int)thread_limit, pc);
    return false;
}

// Before gcc 12 there is no loop, and so only one team.
static void begin_only_team(unsigned thread_limit) {
    if (thread_limit) rtk_omp_self()->task->settings.thread_limit = (int)thread_limit;
}

#define MAPS size_t count, void **addresses, size_t *sizes, uint16_t *kinds
#define PASSED_MAPS count, addresses, sizes, kinds

RTK_SHIM(void, GOMP_target_ext,
         (int device, rtk_gomp_body *body, MAPS, unsigned flags, void **depend, void **arguments),
         (device, body, PASSED_MAPS, flags, depend, arguments),
         run_target(self, body, PASSED_MAPS, depend, pc))
RTK_SHIM(void, GOMP_target_data_ext, (int device, MAPS), (device, PASSED_MAPS), 0)
RTK_SHIM(void, GOMP_target_end_data, (void), (), 0)
RTK_SHIM(void, GOMP_target_update_ext, (int device, MAPS, unsigned flags, void **depend),
         (device, PASSED_MAPS, flags, depend), rtk_gomp_await(self, depend, pc))
RTK_SHIM(void, GOMP_target_enter_exit_data, (int device, MAPS, unsigned flags, void **depend),
         (device, PASSED_MAPS, flags, depend), rtk_gomp_await(self, depend, pc))
RTK_SHIM(bool, GOMP_teams4, (unsigned fewest, unsigned most, unsigned limit, bool is_first),
         (fewest, most, limit, is_first), next_team(self, most, limit, is_first, pc))
RTK_SHIM(void, GOMP_teams, (unsigned teams, unsigned limit), (teams, limit), begin_only_team(limit))

// Code from before gcc 4.9 starts its regions with these.
RTK_REFUSED(GOMP_parallel_start)
RTK_REFUSED(GOMP_parallel_sections_start)
RTK_REFUSED(GOMP_parallel_loop_static_start)
RTK_REFUSED(GOMP_parallel_loop_dynamic_start)
RTK_REFUSED(GOMP_parallel_loop_guided_start)
RTK_REFUSED(GOMP_parallel_loop_runtime_start)
