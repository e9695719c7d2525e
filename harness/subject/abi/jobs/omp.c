// omp.c: the functions of <omp.h>, which are the same in libgomp and libomp. Those that are missing
// here depend on no team or task, and go to the real library.
#include <string.h>

#include "subject/abi/jobs/shim.h"
#include "subject/model/heap.h"
#include "subject/model/jobs/locks.h"
#include "subject/model/openmp/tasks.h"
#include "subject/model/openmp/teams.h"
#include "subject/model/processors.h"
#include "subject/model/time.h"

#define MONOTONIC 0x80000000u

static rtk_omp_settings *settings(void) {
    return &rtk_omp_self()->task->settings;
}

// A library that is written in Fortran calls the second name.
#define GETTER(name, value)                \
    RTK_SHIM(int, name, (void), (), value) \
    RTK_SHIM(int, name##_, (void), (), value)

GETTER(omp_get_thread_num, rtk_omp_self()->number)
GETTER(omp_get_num_threads, rtk_omp_self()->team->size)
GETTER(omp_get_max_threads, settings()->threads)
GETTER(omp_get_thread_limit, settings()->thread_limit)
GETTER(omp_get_num_procs, rtk_processors_count())
GETTER(omp_in_parallel, rtk_omp_self()->team->active_level > 0)
GETTER(omp_in_final, rtk_omp_self()->task->is_final)
GETTER(omp_in_explicit_task, rtk_omp_self()->task->parent != NULL)
GETTER(omp_get_level, rtk_omp_self()->team->level)
GETTER(omp_get_active_level, rtk_omp_self()->team->active_level)
GETTER(omp_get_dynamic, settings()->is_dynamic)
GETTER(omp_get_nested, settings()->max_active_levels > 1)
GETTER(omp_get_max_active_levels, settings()->max_active_levels)
GETTER(omp_get_supported_active_levels, RTK_OMP_MOST_LEVELS)
GETTER(omp_get_cancellation, rtk_omp_get_environment()->can_cancel)
GETTER(omp_get_num_teams, rtk_omp_self()->team->league_size)
GETTER(omp_get_team_num, rtk_omp_self()->team->league_number)
GETTER(omp_get_max_teams, rtk_omp_get_environment()->teams)
// The machine that the model shows has no devices, and binds no thread to a place.
GETTER(omp_get_num_devices, 0)
GETTER(omp_is_initial_device, 1)
GETTER(omp_get_num_places, 0)
GETTER(omp_get_place_num, -1)
GETTER(omp_get_proc_bind, 0)
GETTER(omp_get_max_task_priority, 0)

// libomp would start up for these, with system calls that rule out a reset.
static double seconds(struct timespec time) {
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

RTK_SHIM(double, omp_get_wtime, (void), (), seconds(rtk_time_on(self, CLOCK_MONOTONIC, pc)))
RTK_SHIM(double, omp_get_wtick, (void), (), 1e-9)

static void set_threads(int count) {
    settings()->threads = count > 0 ? count : 1;
}

static void set_levels(int count) {
    if (count >= 0)
        settings()->max_active_levels = count < RTK_OMP_MOST_LEVELS ? count : RTK_OMP_MOST_LEVELS;
}

static void set_schedule(unsigned kind, int chunk) {
    unsigned plain = kind & ~MONOTONIC;
    if (plain >= RTK_OMP_STATIC && plain <= RTK_OMP_AUTO)
        settings()->schedule = (rtk_omp_schedule){plain, chunk > 0 ? chunk : 0, kind & MONOTONIC};
}

static void get_schedule(unsigned *kind, int *chunk) {
    rtk_omp_schedule it = settings()->schedule;
    *kind = it.kind | (it.is_monotonic ? MONOTONIC : 0);
    *chunk = it.chunk || it.kind == RTK_OMP_STATIC ? (int)it.chunk : 1;
}

RTK_SHIM(void, omp_set_num_threads, (int count), (count), set_threads(count))
RTK_SHIM(void, omp_set_num_threads_, (const int *count), (count), set_threads(*count))
RTK_SHIM(void, omp_set_dynamic, (int is_on), (is_on), settings()->is_dynamic = is_on)
RTK_SHIM(void, omp_set_nested, (int is_on), (is_on), set_levels(is_on ? RTK_OMP_MOST_LEVELS : 1))
RTK_SHIM(void, omp_set_max_active_levels, (int count), (count), set_levels(count))
RTK_SHIM(void, omp_set_num_teams, (int count), (count), rtk_omp_get_environment()->teams = count)
RTK_SHIM(void, omp_set_schedule, (unsigned kind, int chunk), (kind, chunk),
         set_schedule(kind, chunk))
RTK_SHIM(void, omp_get_schedule, (unsigned *kind, int *chunk), (kind, chunk),
         get_schedule(kind, chunk))
RTK_SHIM(int, omp_get_ancestor_thread_num, (int level), (level),
         rtk_omp_ancestor(level) ? rtk_omp_ancestor(level)->number : -1)
RTK_SHIM(int, omp_get_team_size, (int level), (level),
         rtk_omp_ancestor(level) ? rtk_omp_ancestor(level)->team->size : -1)
RTK_SHIM(void, omp_fulfill_event, (rtk_omp_task * event), (event),
         rtk_omp_task_fulfil(self, event, pc))

// A nestable lock belongs to a task, and a simple one to nobody.
#define LOCK(kind, task)                                                                      \
    RTK_SHIM(void, omp_init_##kind, (void *it), (it), rtk_jobs_lock_init(self, it, pc))       \
    RTK_SHIM(void, omp_init_##kind##_with_hint, (void *it, uintptr_t hint), (it, hint),       \
             rtk_jobs_lock_init(self, it, pc))                                                \
    RTK_SHIM(void, omp_destroy_##kind, (void *it), (it), rtk_jobs_lock_destroy(self, it, pc)) \
    RTK_SHIM(void, omp_set_##kind, (void *it), (it),                                          \
             rtk_jobs_lock_take(self, (rtk_jobs_claim){it, "the lock", .owner = (task)}, pc)) \
    RTK_SHIM(int, omp_test_##kind, (void *it), (it),                                          \
             rtk_jobs_lock_take(self, (rtk_jobs_claim){it, .owner = (task)}, pc))             \
    RTK_SHIM(void, omp_unset_##kind, (void *it), (it), rtk_jobs_lock_give_own(self, it, pc))

LOCK(lock, NULL)
LOCK(nest_lock, rtk_omp_self()->task)

// Every allocator uses the heap. One that the program makes is known by its alignment, which its
// handle holds above the numbers of the predefined allocators.
enum { ALIGNMENT_SHIFT = 48, ALIGNMENT_TRAIT = 2 };

typedef struct trait {
    int key;
    uintptr_t value;
} trait;

static uintptr_t make_allocator(int count, const trait *traits) {
    uintptr_t alignment = 1;
    for (int i = 0; i < count; i++)
        if (traits[i].key == ALIGNMENT_TRAIT && traits[i].value) alignment = traits[i].value;
    return (uintptr_t)(__builtin_ctzl(alignment) + 1) << ALIGNMENT_SHIFT;
}

static void *allocate(size_t alignment, size_t size, uintptr_t allocator, uintptr_t pc) {
    size_t least = (size_t)1 << (allocator >> ALIGNMENT_SHIFT) % 64 >> 1;
    if (least < _Alignof(max_align_t)) least = _Alignof(max_align_t);
    return size ? rtk_allocate(size, alignment > least ? alignment : least, pc) : NULL;
}

static void *allocate_zeroed(size_t alignment, size_t count, size_t size, uintptr_t allocator,
                             uintptr_t pc) {
    if (__builtin_mul_overflow(count, size, &size)) return NULL;
    void *memory = allocate(alignment, size, allocator, pc);
    return memory ? memset(memory, 0, size) : NULL;
}

RTK_SHIM(uintptr_t, omp_init_allocator, (uintptr_t space, int count, const trait *traits),
         (space, count, traits), make_allocator(count, traits))
RTK_SHIM(void, omp_destroy_allocator, (uintptr_t from), (from), 0)
RTK_SHIM(void *, omp_alloc, (size_t size, uintptr_t from), (size, from),
         allocate(1, size, from, pc))
RTK_SHIM(void *, omp_aligned_alloc, (size_t alignment, size_t size, uintptr_t from),
         (alignment, size, from), allocate(alignment, size, from, pc))
RTK_SHIM(void *, omp_calloc, (size_t count, size_t size, uintptr_t from), (count, size, from),
         allocate_zeroed(1, count, size, from, pc))
RTK_SHIM(void *, omp_aligned_calloc, (size_t alignment, size_t count, size_t size, uintptr_t from),
         (alignment, count, size, from), allocate_zeroed(alignment, count, size, from, pc))
RTK_SHIM(void *, omp_realloc, (void *memory, size_t size, uintptr_t from, uintptr_t old),
         (memory, size, from, old), rtk_reallocate(memory, size, pc))
RTK_SHIM(void, omp_free, (void *memory, uintptr_t from), (memory, from), rtk_free(memory, pc))

// What the compilers call for an `allocate` clause.
RTK_SHIM(void *, GOMP_alloc, (size_t alignment, size_t size, uintptr_t from),
         (alignment, size, from), allocate(alignment, size, from, pc))
RTK_SHIM(void, GOMP_free, (void *memory, uintptr_t from), (memory, from), rtk_free(memory, pc))
RTK_SHIM(void *, __kmpc_alloc, (int id, size_t size, uintptr_t from), (id, size, from),
         allocate(1, size, from, pc))
RTK_SHIM(void *, __kmpc_aligned_alloc, (int id, size_t alignment, size_t size, uintptr_t from),
         (id, alignment, size, from), allocate(alignment, size, from, pc))
RTK_SHIM(void, __kmpc_free, (int id, void *memory, uintptr_t from), (id, memory, from),
         rtk_free(memory, pc))
RTK_SHIM(uintptr_t, __kmpc_init_allocator,
         (int id, uintptr_t space, int count, const trait *traits), (id, space, count, traits),
         make_allocator(count, traits))
RTK_SHIM(void, __kmpc_destroy_allocator, (int id, uintptr_t from), (id, from), 0)
