// kmpc_tasks.c: libomp's tasks, taskloops and task reductions.
#include <string.h>

#include "subject/abi/jobs/kmpc.h"
#include "subject/model/jobs/jobs.h"
#include "subject/model/openmp/depend.h"
#include "subject/model/openmp/reductions.h"

// What clang's code sees of a task. Its private variables follow, and then its `shared` pointers.
typedef struct kmp_task {
    void *shared;
    int (*run)(int id, struct kmp_task *task);
    int part;
    int (*destroy)(int id, struct kmp_task *task);
} kmp_task;

// The model's data for a task starts with a pointer to its record, and the kmp_task lies this far
// in.
enum { PREFIX = 64 };

static kmp_task *inside(void *data) {
    return (kmp_task *)((char *)data + PREFIX);
}

static rtk_omp_task *record_of(kmp_task *it) {
    return *(rtk_omp_task **)((char *)it - PREFIX);
}

static void run(void *data) {
    inside(data)->run((int)rtk_self->id, inside(data));
}

static void destroy(void *data) {
    inside(data)->destroy((int)rtk_self->id, inside(data));
}

static kmp_task *allocate(int flags, size_t own_size, size_t shared_size, void *body) {
    enum { FINAL = 1 << 1, HAS_DESTRUCTORS = 1 << 3 };
    own_size = (own_size + sizeof(void *) - 1) & -sizeof(void *);
    rtk_omp_task *task = rtk_omp_task_new(PREFIX + own_size + shared_size, PREFIX, flags & FINAL);
    task->run = run;
    if (flags & HAS_DESTRUCTORS) task->destroy = destroy;
    *(rtk_omp_task **)task->data = task;
    kmp_task *it = inside(task->data);
    it->shared = shared_size ? (char *)it + own_size : NULL;
    it->run = body;
    it->part = 0;
    return it;
}

// At each of its scheduling points, an untied task submits itself again and returns.
static int submit(rtk_thread *self, rtk_omp_task *task, uintptr_t pc) {
    if (task == rtk_omp_self()->task)
        task->runs_again = true;
    else
        rtk_omp_task_submit(self, task, true, pc);
    return 0;
}

typedef struct dependence {
    uintptr_t address;
    size_t size;
    uint8_t flags;
} dependence;

// The empty task of a wait ends before the undeferred task that follows it, and so can't exclude
// others on that task's behalf. It waits for them all instead.
static void add_dependences(rtk_omp_task *task, int count, const dependence *list) {
    enum { OUT = 2, MUTEX = 4, SET = 8, ALL_MEMORY = 0x80 };
    for (const dependence *it = list; it < list + count; it++) {
        rtk_omp_depend_kind kind = it->flags & (OUT | ALL_MEMORY) ? RTK_OMP_OUT
                                   : it->flags & MUTEX
                                       ? (task->run ? RTK_OMP_MUTEXINOUTSET : RTK_OMP_OUT)
                                   : it->flags & SET ? RTK_OMP_INOUTSET
                                                     : RTK_OMP_IN;
        if (it->flags & ALL_MEMORY || it->address)
            rtk_omp_depend(task, it->flags & ALL_MEMORY ? 0 : it->address, kind);
    }
}

#define LISTS int count, const dependence *list, int more_count, const dependence *more
#define PASSED_LISTS count, list, more_count, more

static rtk_omp_task *depending(rtk_omp_task *task, LISTS) {
    if (!task) task = rtk_omp_task_new(0, 1, false);
    add_dependences(task, count, list);
    add_dependences(task, more_count, more);
    return task;
}

#define SHAPE int flags, size_t own_size, size_t shared_size, void *body
#define PASSED_SHAPE flags, own_size, shared_size, body

RTK_KMPC(kmp_task *, omp_task_alloc, (SHAPE), (PASSED_SHAPE), allocate(PASSED_SHAPE))
RTK_KMPC(kmp_task *, omp_target_task_alloc, (SHAPE, int64_t device), (PASSED_SHAPE, device),
         allocate(PASSED_SHAPE))
RTK_KMPC(void *, task_allow_completion_event, (kmp_task * it), (it),
         rtk_omp_task_detach(record_of(it)), record_of(it))
RTK_KMPC(int, omp_reg_task_with_affinity, (kmp_task * it, int count, void *list), (it, count, list),
         0)
RTK_KMPC(int, omp_task, (kmp_task * it), (it), submit(self, record_of(it), pc))
RTK_KMPC(int, omp_task_with_deps, (kmp_task * it, LISTS), (it, PASSED_LISTS),
         submit(self, depending(record_of(it), PASSED_LISTS), pc))
RTK_KMPC(void, omp_wait_deps, (LISTS), (PASSED_LISTS),
         rtk_omp_task_submit(self, depending(NULL, PASSED_LISTS), false, pc))
RTK_KMPC(void, omp_taskwait_deps_51, (LISTS, int is_nowait), (PASSED_LISTS, is_nowait),
         rtk_omp_task_submit(self, depending(NULL, PASSED_LISTS), is_nowait, pc))
RTK_KMPC(void, omp_task_begin_if0, (kmp_task * it), (it),
         rtk_omp_task_begin(self, record_of(it), pc))
RTK_KMPC(void, omp_task_complete_if0, (kmp_task * it), (it),
         rtk_omp_task_end(self, record_of(it), pc))
RTK_KMPC(int, omp_taskwait, (), (), rtk_omp_taskwait(self, pc), 0)
RTK_KMPC(int, omp_taskyield, (int part), (part), rtk_omp_taskyield(self, pc), 0)
RTK_KMPC(void, taskgroup, (), (), rtk_omp_group_begin())
RTK_KMPC(void, end_taskgroup, (), (), rtk_omp_group_end(self, pc))

typedef void duplicator(kmp_task *copy, kmp_task *pattern, int has_last_iteration);

// The same place in another task's data.
static void *moved(const void *pointer, const rtk_omp_task *from, const rtk_omp_task *to) {
    return (char *)to->data + ((const char *)pointer - (const char *)from->data);
}

static rtk_omp_task *copy_of(const rtk_omp_task *pattern) {
    rtk_omp_task *task = rtk_omp_task_new(pattern->size, PREFIX, pattern->is_final);
    task->run = pattern->run;
    task->destroy = pattern->destroy;
    memcpy(task->data, pattern->data, pattern->size);
    *(rtk_omp_task **)task->data = task;
    kmp_task *it = inside(task->data);
    if (it->shared) it->shared = moved(it->shared, pattern, task);
    return task;
}

// The bounds are inclusive, and lie in the pattern, which never runs.
#define TASKLOOP                                                                                  \
    kmp_task *it, int may_defer, uint64_t *first, uint64_t *last, int64_t step, int has_no_group, \
        int unit, uint64_t number
#define PASSED_TASKLOOP it, may_defer, first, last, step, has_no_group, unit, number

static void run_taskloop(rtk_thread *self, TASKLOOP, bool is_strict, duplicator *duplicate,
                         uintptr_t pc) {
    enum { GRAINSIZE = 1, NUM_TASKS = 2 };
    rtk_omp_task *pattern = record_of(it);
    rtk_omp_grain grain = {unit == GRAINSIZE ? number : 0, unit == NUM_TASKS ? number : 0,
                           is_strict};
    int64_t steps = (int64_t)(*last - *first) / step;
    uint64_t count = steps < 0 ? 0 : (uint64_t)steps + 1;
    if (!has_no_group) rtk_omp_group_begin();
    for (uint64_t i = 0;; i++) {
        rtk_omp_chunk part = rtk_omp_taskloop_part(count, grain, i);
        if (part.from == part.to) break;
        rtk_omp_task *task = copy_of(pattern);
        *(uint64_t *)moved(first, pattern, task) = *first + part.from * (uint64_t)step;
        *(uint64_t *)moved(last, pattern, task) = *first + (part.to - 1) * (uint64_t)step;
        if (duplicate) duplicate(inside(task->data), it, part.to == count);
        rtk_omp_task_submit(self, task, may_defer, pc);
    }
    rtk_omp_task_abandon(pattern);
    if (!has_no_group) rtk_omp_group_end(self, pc);
}

RTK_KMPC(void, taskloop, (TASKLOOP, duplicator *duplicate), (PASSED_TASKLOOP, duplicate),
         run_taskloop(self, PASSED_TASKLOOP, false, duplicate, pc))
RTK_KMPC(void, taskloop_5, (TASKLOOP, int is_strict, duplicator *duplicate),
         (PASSED_TASKLOOP, is_strict, duplicate),
         run_taskloop(self, PASSED_TASKLOOP, is_strict, duplicate, pc))

typedef struct variable {
    void *shared, *original;
    size_t size;
    void (*initialize)(void *copy, void *original);
    void (*destroy)(void *copy);
    void (*combine)(void *shared, void *copy);
    uint32_t flags;
} variable;

// The result only comes back as the argument of a lookup, which has no need of it.
static void *add_reductions(int count, const variable *list) {
    enum { CACHE_LINE = 64 };
    const rtk_omp_member *member = rtk_omp_self();
    size_t members = (size_t)member->team->size;
    for (const variable *it = list; it < list + count; it++) {
        size_t stride = (it->size / CACHE_LINE + 1) * CACHE_LINE;
        char *copies = rtk_jobs_allocate(members * stride, CACHE_LINE, 0);
        memset(copies, 0, members * stride);
        for (size_t i = 0; it->initialize && i < members; i++)
            it->initialize(copies + i * stride, it->original ? it->original : it->shared);
        rtk_omp_reduction_add(
            (rtk_omp_reduction){it->shared, copies, stride, it->combine, .destroy = it->destroy});
    }
    return member->task->group;
}

RTK_SHIM(void *, __kmpc_taskred_init, (int id, int count, const variable *list), (id, count, list),
         add_reductions(count, list))
RTK_KMPC(void *, taskred_modifier_init, (int is_loop, int count, const variable *list),
         (is_loop, count, list), rtk_omp_group_begin(), add_reductions(count, list))
RTK_KMPC(void, task_reduction_modifier_fini, (int is_loop), (is_loop), rtk_omp_group_end(self, pc))
RTK_SHIM(void *, __kmpc_task_reduction_get_th_data, (int id, void *group, void *item),
         (id, group, item), rtk_omp_reduction_copy(item, NULL))

// Before version 9, clang described a task reduction in another way.
RTK_REFUSED(__kmpc_task_reduction_init)
RTK_REFUSED(__kmpc_task_reduction_modifier_init)
