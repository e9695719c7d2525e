// gomp_tasks.c: libgomp's tasks, taskloops and task reductions.
#include <string.h>

#include "subject/abi/jobs/gomp.h"
#include "subject/model/jobs/jobs.h"
#include "subject/model/openmp/depend.h"
#include "subject/model/openmp/reductions.h"

enum {
    FINAL = 1 << 1,
    HAS_DEPENDENCES = 1 << 3,
    GOES_UP = 1 << 8,
    HAS_GRAINSIZE = 1 << 9,
    MAY_DEFER = 1 << 10,
    HAS_NO_GROUP = 1 << 11,
    HAS_REDUCTIONS = 1 << 12,
    IS_DETACHED = 1 << 13,
    IS_STRICT = 1 << 14,
};

// The list has one of two forms, with its addresses in the order of their kinds:
//
//   total, writers, addresses...
//   0, total, writers, mutexes, readers, addresses..., pointers to omp_depend_t...
static void add_dependences(rtk_omp_task *task, void **list) {
    static const rtk_omp_depend_kind of_object[] = {
        RTK_OMP_OUT, RTK_OMP_IN, RTK_OMP_OUT, RTK_OMP_OUT, RTK_OMP_MUTEXINOUTSET, RTK_OMP_INOUTSET};
    const uintptr_t *words = (const uintptr_t *)list;
    bool is_short = words[0] != 0;
    if (!is_short && !words[1]) return;
    size_t total = words[is_short ? 0 : 1], writers = words[is_short ? 1 : 2];
    size_t mutexes = is_short ? 0 : words[3], readers = is_short ? total - writers : words[4];
    const uintptr_t *items = words + (is_short ? 2 : 5);
    for (size_t i = 0; i < total; i++) {
        const uintptr_t *object = (const uintptr_t *)items[i];
        if (i < writers)
            rtk_omp_depend(task, items[i], RTK_OMP_OUT);
        else if (i < writers + mutexes)
            rtk_omp_depend(task, items[i], RTK_OMP_MUTEXINOUTSET);
        else if (i < writers + mutexes + readers)
            rtk_omp_depend(task, items[i], RTK_OMP_IN);
        else
            rtk_omp_depend(task, object[0], of_object[object[1] <= 5 ? object[1] : 0]);
    }
}

static void submit_empty(rtk_thread *self, void **list, bool may_defer, uintptr_t pc) {
    rtk_omp_task *task = rtk_omp_task_new(0, 1, false);
    add_dependences(task, list);
    rtk_omp_task_submit(self, task, may_defer, pc);
}

void rtk_gomp_await(rtk_thread *self, void **list, uintptr_t pc) {
    if (list) submit_empty(self, list, false, pc);
}

#define RECIPE rtk_gomp_body *body, void *data, void (*copy)(void *, void *), long size, long align
#define PASSED_RECIPE body, data, copy, size, align

static rtk_omp_task *make(RECIPE, unsigned flags, void **event) {
    rtk_omp_task *task = rtk_omp_task_new((size_t)size, (size_t)align, flags & FINAL);
    task->run = body;
    task->must_run = copy != NULL;
    if (event) {
        // The task's own copy of the handle is the first word of its data.
        rtk_omp_task_detach(task);
        *event = task;
        if (data) *(void **)data = task;
    }
    if (copy)
        copy(task->data, data);
    else if (size && data)
        memcpy(task->data, data, (size_t)size);
    return task;
}

static void spawn(rtk_thread *self, RECIPE, bool may_defer, unsigned flags, void **list,
                  void **event, uintptr_t pc) {
    rtk_omp_task *task = make(PASSED_RECIPE, flags, flags & IS_DETACHED ? event : NULL);
    if (flags & HAS_DEPENDENCES) add_dependences(task, list);
    rtk_omp_task_submit(self, task, may_defer, pc);
}

// A task's data starts with its bounds, and then perhaps a pointer to the reductions.
static void run_taskloop(rtk_thread *self, RECIPE, unsigned flags, uint64_t number,
                         rtk_omp_loop loop, uintptr_t pc) {
    rtk_omp_grain grain = {.is_strict = flags & IS_STRICT};
    *(flags & HAS_GRAINSIZE ? &grain.size : &grain.tasks) = number;
    if (!(flags & HAS_NO_GROUP)) rtk_omp_group_begin();
    if (flags & HAS_REDUCTIONS) rtk_gomp_register_reductions(((rtk_gomp_reductions **)data)[2]);
    for (uint64_t i = 0;; i++) {
        rtk_omp_chunk part = rtk_omp_taskloop_part(loop.count, grain, i);
        if (part.from == part.to) break;
        rtk_omp_task *task = make(PASSED_RECIPE, flags, NULL);
        ((uint64_t *)task->data)[0] = rtk_gomp_value(&loop, part.from);
        ((uint64_t *)task->data)[1] = loop.first + part.to * loop.step;
        rtk_omp_task_submit(self, task, flags & MAY_DEFER, pc);
    }
    if (!(flags & HAS_NO_GROUP)) rtk_omp_group_end(self, pc);
}

#define TASKLOOP(name, goes_up, is_signed)                                                         \
    RTK_SHIM(void, name,                                                                           \
             (RECIPE, unsigned flags, uint64_t number, int priority, uint64_t first, uint64_t end, \
              uint64_t step),                                                                      \
             (PASSED_RECIPE, flags, number, priority, first, end, step),                           \
             run_taskloop(self, PASSED_RECIPE, flags, number,                                      \
                          rtk_gomp_loop(goes_up, is_signed, first, end, step), pc))

TASKLOOP(GOMP_taskloop, (int64_t)step > 0, true)
TASKLOOP(GOMP_taskloop_ull, (flags & GOES_UP) != 0, false)
RTK_SHIM(void, GOMP_task,
         (RECIPE, bool may_defer, unsigned flags, void **list, int priority, void **event),
         (PASSED_RECIPE, may_defer, flags, list, priority, event),
         spawn(self, PASSED_RECIPE, may_defer, flags, list, event, pc))
RTK_SHIM(void, GOMP_taskwait, (void), (), rtk_omp_taskwait(self, pc))
RTK_SHIM(void, GOMP_taskwait_depend, (void **list), (list), rtk_gomp_await(self, list, pc))
RTK_SHIM(void, GOMP_taskwait_depend_nowait, (void **list), (list),
         submit_empty(self, list, true, pc))
RTK_SHIM(void, GOMP_taskyield, (void), (), rtk_omp_taskyield(self, pc))
RTK_SHIM(void, GOMP_taskgroup_start, (void), (), rtk_omp_group_begin())
RTK_SHIM(void, GOMP_taskgroup_end, (void), (), rtk_omp_group_end(self, pc))

// gcc's own code sets up the copies, which must start as zero, and combines them.
static void place_copies(rtk_gomp_reductions *it, void *copies, size_t size) {
    it->copies = (uintptr_t)copies;
    it->copies_end = it->copies + size;
}

static void allocate_copies(rtk_gomp_reductions *it, int members) {
    size_t size = it->stride * (size_t)members;
    place_copies(it, memset(rtk_jobs_allocate(size, it->copies, 0), 0, size), size);
}

static void add_to_group(const rtk_gomp_reductions *it) {
    for (size_t i = 0; i < it->count; i++)
        rtk_omp_reduction_add((rtk_omp_reduction){it->variables[i].shared,
                                                  (char *)it->copies + it->variables[i].offset,
                                                  .stride = it->stride});
}

void rtk_gomp_register_reductions(rtk_gomp_reductions *reductions) {
    allocate_copies(reductions, rtk_omp_self()->team->size);
    add_to_group(reductions);
}

void rtk_gomp_share_reductions(rtk_gomp_reductions *reductions) {
    size_t size = reductions->stride * (size_t)rtk_omp_self()->team->size;
    place_copies(reductions, rtk_omp_loop_scratch(RTK_OMP_FOR_REDUCTIONS, size, reductions->copies),
                 size);
    rtk_omp_group_begin();
    add_to_group(reductions);
}

typedef struct reducing {
    rtk_gomp_body *body;
    rtk_gomp_reductions **data; // The reductions are its first word.
    uintptr_t pc;
} reducing;

static void run_reducing(void *argument) {
    const reducing *it = argument;
    rtk_omp_group_begin();
    add_to_group(*it->data);
    it->body(it->data);
    rtk_omp_group_end(rtk_self, it->pc);
}

static unsigned reduce_in_parallel(rtk_thread *self, reducing region, unsigned threads) {
    int size = rtk_omp_team_size((int)threads);
    allocate_copies(*region.data, size);
    rtk_omp_parallel(self, run_reducing, &region, size, region.pc);
    return (unsigned)size;
}

// The first `with_shared` variables also get their shared addresses, after all the copies.
static void remap(size_t count, size_t with_shared, void **variables) {
    for (size_t i = 0; i < count; i++)
        variables[i] =
            rtk_omp_reduction_copy(variables[i], i < with_shared ? &variables[count + i] : NULL);
}

RTK_SHIM(void, GOMP_taskgroup_reduction_register, (rtk_gomp_reductions * it), (it),
         rtk_gomp_register_reductions(it))
RTK_SHIM(void, GOMP_taskgroup_reduction_unregister, (rtk_gomp_reductions * it), (it),
         rtk_jobs_free((void *)it->copies, 0))
RTK_SHIM(void, GOMP_workshare_task_reduction_unregister, (bool is_cancelled), (is_cancelled),
         rtk_omp_group_end(self, pc), is_cancelled || rtk_omp_barrier(self, pc))
RTK_SHIM(unsigned, GOMP_parallel_reductions,
         (rtk_gomp_body * body, void *data, unsigned threads, unsigned flags),
         (body, data, threads, flags),
         reduce_in_parallel(self, (reducing){body, data, pc}, threads))
RTK_SHIM(void, GOMP_task_reduction_remap, (size_t count, size_t with_shared, void **variables),
         (count, with_shared, variables), remap(count, with_shared, variables))
