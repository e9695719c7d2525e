// tasks.c: a team has one queue, and the search chooses which task a thread takes from it. Every
// task is tied, and none is merged.
#include "subject/model/openmp/tasks.h"

#include "subject/base/assert.h"
#include "subject/model/jobs/jobs.h"
#include "subject/model/openmp/depend.h"
#include "subject/model/openmp/reductions.h"
#include "subject/model/sync.h"

enum {
    MOST_CANDIDATES = 8,
    LOOKS_AFTER_A_FIND = 32,
    LONGEST_QUEUE = 256, // Beyond this, a thread that makes tasks runs some too.
    TASKLOOP_TASKS_FOR_A_THREAD = 10,
};

rtk_omp_task *rtk_omp_task_new(size_t size, size_t alignment, bool is_final) {
    rtk_omp_task *parent = rtk_omp_self()->task, *task = rtk_take(sizeof *task);
    *task = (rtk_omp_task){
        .data = size ? rtk_jobs_allocate(size, alignment, 0) : NULL,
        .size = size,
        .is_final = is_final || parent->is_final,
        .team = parent->team,
        .parent = parent,
        .settings = parent->settings,
        .holds = 1,
        .references = 1,
    };
    rtk_order_forget(task);
    rtk_order_forget(&task->children);
    return task;
}

static void free_data(rtk_omp_task *task) {
    if (task->destroy) task->destroy(task->data);
    rtk_jobs_free(task->data, 0);
}

void rtk_omp_task_abandon(rtk_omp_task *task) {
    free_data(task);
    rtk_give(task, sizeof *task);
}

void rtk_omp_task_detach(rtk_omp_task *task) {
    task->holds++;
    task->must_run = true;
}

static void drop_reference(rtk_omp_task *task) {
    while (--task->references == 0) {
        rtk_omp_task *parent = task->parent;
        RTK_ASSERT(parent);
        rtk_omp_history_clear(&task->history);
        rtk_give(task, sizeof *task);
        task = parent;
    }
}

void rtk_omp_task_fulfil(rtk_thread *self, rtk_omp_task *task, uintptr_t pc) {
    rtk_omp_team *team = task->team;
    rtk_jobs_step(self, team, pc);
    rtk_order_release(self, &task->parent->children);
    rtk_order_release(self, rtk_omp_barrier_key(team));
    if (task->group) rtk_order_release(self, task->group);
    rtk_omp_depend_release(self, task);
    if (--task->holds) return;

    rtk_omp_depend_complete(task);
    task->parent->children--;
    team->unfinished--;
    if (task->group) task->group->unfinished--;
    drop_reference(task);
    rtk_jobs_wake(team);
}

bool rtk_omp_task_is_cancelled(const rtk_omp_task *task) {
    for (const rtk_omp_group *group = task->group; group; group = group->outer)
        if (group->is_cancelled) return true;
    return task->team->is_cancelled;
}

static void start(rtk_thread *self, rtk_omp_task *task) {
    rtk_omp_member *member = rtk_omp_self();
    rtk_order_acquire(self, task);
    rtk_omp_depend_start(self, task);
    task->suspended = member->task;
    member->task = task;
}

void rtk_omp_task_end(rtk_thread *self, rtk_omp_task *task, uintptr_t pc) {
    while (task->runs_again) {
        RTK_ASSERT(task->run);
        task->runs_again = false;
        task->run(task->data);
    }
    free_data(task);
    rtk_omp_self()->task = task->suspended;
    rtk_omp_task_fulfil(self, task, pc);
}

static void run(rtk_thread *self, rtk_omp_task *task, uintptr_t pc) {
    bool is_discarded =
        !task->must_run && rtk_omp_get_environment()->can_cancel && rtk_omp_task_is_cancelled(task);
    if (task->run && !is_discarded) task->run(task->data);
    rtk_omp_task_end(self, task, pc);
}

static bool descends_from(const rtk_omp_task *task, const rtk_omp_task *ancestor) {
    while (task && task != ancestor) task = task->parent;
    return task;
}

// At a barrier the oldest tasks come first, and elsewhere the newest, as in both libraries.
static rtk_omp_task *choose_task(rtk_thread *self, const rtk_omp_member *member,
                                 bool is_at_barrier) {
    rtk_omp_task *candidates[MOST_CANDIDATES];
    size_t count = 0, looks = 0;
    for (rtk_omp_task *task = is_at_barrier ? member->team->oldest : member->team->newest;
         task && count < MOST_CANDIDATES && looks < LOOKS_AFTER_A_FIND;
         task = is_at_barrier ? task->newer : task->older) {
        looks += count > 0;
        if (rtk_omp_depend_is_met(task) && (is_at_barrier || descends_from(task, member->task)))
            candidates[count++] = task;
    }
    return count ? candidates[rtk_choose(self, count)] : NULL;
}

// False if there is none that the thread may run.
static bool run_one(rtk_thread *self, bool is_at_barrier, uintptr_t pc) {
    const rtk_omp_member *member = rtk_omp_self();
    rtk_omp_team *team = member->team;
    rtk_omp_task *task = choose_task(self, member, is_at_barrier);
    if (!task) return false;
    *(task->older ? &task->older->newer : &team->oldest) = task->newer;
    *(task->newer ? &task->newer->older : &team->newest) = task->older;
    team->queued--;
    start(self, task);
    rtk_jobs_share_turn(self, pc);
    run(self, task, pc);
    return true;
}

void rtk_omp_work_until(rtk_thread *self, bool (*is_over)(void *), void *argument,
                        bool is_at_barrier, const char *what, uintptr_t pc) {
    const rtk_omp_team *team = rtk_omp_self()->team;
    while (!is_over(argument))
        if (!run_one(self, is_at_barrier, pc)) rtk_jobs_wait(self, team, what, pc);
}

static void enrol(rtk_thread *self, rtk_omp_task *task, uintptr_t pc) {
    rtk_jobs_step(self, task->team, pc);
    rtk_order_release(self, task);
    task->parent->children++;
    task->parent->references++;
    task->team->unfinished++;
    task->group = task->parent->group;
    if (task->group) task->group->unfinished++;
    rtk_omp_depend_submit(task);
}

static bool can_start(void *task) {
    return rtk_omp_depend_is_met(task);
}

static void start_when_met(rtk_thread *self, rtk_omp_task *task, uintptr_t pc) {
    rtk_omp_work_until(self, can_start, task, false, "the tasks that it depends on", pc);
    start(self, task);
}

void rtk_omp_task_begin(rtk_thread *self, rtk_omp_task *task, uintptr_t pc) {
    enrol(self, task, pc);
    start_when_met(self, task, pc);
}

void rtk_omp_task_submit(rtk_thread *self, rtk_omp_task *task, bool may_defer, uintptr_t pc) {
    rtk_omp_team *team = task->team;
    enrol(self, task, pc);
    // Outside a parallel region there may never be a barrier at which to run it.
    if (!may_defer || task->parent->is_final || (team->size == 1 && can_start(task))) {
        start_when_met(self, task, pc);
        run(self, task, pc);
        return;
    }
    task->older = team->newest;
    *(team->newest ? &team->newest->newer : &team->oldest) = task;
    team->newest = task;
    rtk_jobs_wake(team);
    if (++team->queued > LONGEST_QUEUE && !run_one(self, false, pc)) rtk_yield(self, pc);
}

rtk_omp_chunk rtk_omp_taskloop_part(uint64_t count, rtk_omp_grain grain, uint64_t index) {
    if (grain.size && grain.is_strict) {
        uint64_t from = index * grain.size;
        if (from >= count) return (rtk_omp_chunk){0};
        return (rtk_omp_chunk){from, grain.size < count - from ? from + grain.size : count};
    }
    uint64_t parts = grain.size ? count / grain.size : grain.tasks;
    if (!parts)
        parts = grain.size ? 1 : (uint64_t)rtk_omp_self()->team->size * TASKLOOP_TASKS_FOR_A_THREAD;
    return index < parts ? rtk_omp_even_part(count, parts, index) : (rtk_omp_chunk){0};
}

static bool is_zero(void *count) {
    return *(const uint32_t *)count == 0;
}

void rtk_omp_taskwait(rtk_thread *self, uintptr_t pc) {
    rtk_omp_task *task = rtk_omp_self()->task;
    rtk_jobs_step(self, task->team, pc);
    rtk_omp_work_until(self, is_zero, &task->children, false, "its child tasks", pc);
    rtk_order_acquire(self, &task->children);
    rtk_omp_history_clear(&task->history);
}

void rtk_omp_taskyield(rtk_thread *self, uintptr_t pc) {
    rtk_yield(self, pc);
    rtk_depend((uintptr_t)rtk_omp_self()->team, RTK_EFFECT_WRITE);
    run_one(self, false, pc);
}

rtk_omp_group *rtk_omp_group_begin(void) {
    rtk_omp_task *task = rtk_omp_self()->task;
    rtk_omp_group *group = rtk_take(sizeof *group);
    group->outer = task->group;
    rtk_order_forget(group);
    return task->group = group;
}

void rtk_omp_group_end(rtk_thread *self, uintptr_t pc) {
    rtk_omp_task *task = rtk_omp_self()->task;
    rtk_omp_group *group = task->group;
    RTK_ASSERT(group);
    rtk_jobs_step(self, task->team, pc);
    rtk_omp_work_until(self, is_zero, &group->unfinished, false, "the tasks of a taskgroup", pc);
    rtk_order_acquire(self, group);
    rtk_omp_reductions_end(group);
    task->group = group->outer;
    rtk_give(group, sizeof *group);
}
