// depend.c: the siblings that name one address fall into generations. A writer is a generation by
// itself, and a run of tasks of any other one kind is a generation too. Each waits for the one
// before it:
//
//   out   in in in   out   out   mutexinoutset mutexinoutset   in
//   [1]   [   2  ]   [3]   [4]   [            5            ]   [6]
#include "subject/model/openmp/depend.h"

#include "subject/base/memory.h"
#include "subject/detect/happens_before.h"

// Its address is the key of its tasks' ends.
typedef struct rtk_omp_generation {
    rtk_omp_depend_kind kind;
    uint32_t incomplete;
    bool is_taken; // By a task that excludes the others.
    struct rtk_omp_generation *before;
    struct rtk_omp_generation *next; // In the history's list.
} generation;

typedef struct rtk_omp_dependence {
    uintptr_t address;
    rtk_omp_depend_kind kind;
    generation *own;
} dependence;

// Each task with a dependence reads this address, and one on omp_all_memory writes it.
#define ALL_MEMORY UINTPTR_MAX

static void add(rtk_omp_task *task, uintptr_t address, rtk_omp_depend_kind kind) {
    for (uint32_t i = 0; i < task->dependence_count; i++) {
        dependence *known = &task->dependences[i];
        if (known->address != address) continue;
        if (known->kind != kind) known->kind = RTK_OMP_OUT;
        return;
    }
    RTK_RESERVE(task->dependences, task->dependence_capacity, task->dependence_count);
    task->dependences[task->dependence_count++] = (dependence){address, kind, NULL};
}

void rtk_omp_depend(rtk_omp_task *task, uintptr_t address, rtk_omp_depend_kind kind) {
    add(task, ALL_MEMORY, address || kind == RTK_OMP_IN ? RTK_OMP_IN : RTK_OMP_OUT);
    if (address) add(task, address, kind);
}

void rtk_omp_depend_submit(rtk_omp_task *task) {
    rtk_omp_history *history = &task->parent->history;
    for (uint32_t i = 0; i < task->dependence_count; i++) {
        dependence *it = &task->dependences[i];
        uint64_t *latest = rtk_map_at(&history->latest, it->address);
        it->own = (generation *)*latest;
        if (!it->own || it->own->kind != it->kind || it->kind == RTK_OMP_OUT) {
            generation *fresh = rtk_take(sizeof *fresh);
            *fresh = (generation){it->kind, .before = it->own, .next = history->all};
            rtk_order_forget(fresh);
            history->all = it->own = fresh;
            *latest = (uintptr_t)fresh;
        }
        it->own->incomplete++;
    }
}

bool rtk_omp_depend_is_met(const rtk_omp_task *task) {
    for (uint32_t i = 0; i < task->dependence_count; i++) {
        const generation *own = task->dependences[i].own;
        if (own->is_taken || (own->before && own->before->incomplete)) return false;
    }
    return true;
}

void rtk_omp_depend_start(rtk_thread *self, const rtk_omp_task *task) {
    for (uint32_t i = 0; i < task->dependence_count; i++) {
        generation *own = task->dependences[i].own;
        if (own->before) rtk_order_acquire(self, own->before);
        own->is_taken = own->kind == RTK_OMP_MUTEXINOUTSET;
        if (own->is_taken) rtk_order_acquire(self, own);
    }
}

void rtk_omp_depend_release(rtk_thread *self, const rtk_omp_task *task) {
    for (uint32_t i = 0; i < task->dependence_count; i++)
        rtk_order_release(self, task->dependences[i].own);
}

void rtk_omp_depend_complete(rtk_omp_task *task) {
    for (uint32_t i = 0; i < task->dependence_count; i++) {
        task->dependences[i].own->incomplete--;
        task->dependences[i].own->is_taken = false;
    }
    rtk_give(task->dependences, task->dependence_capacity * sizeof *task->dependences);
}

void rtk_omp_history_clear(rtk_omp_history *history) {
    for (generation *it; (it = history->all);) {
        history->all = it->next;
        rtk_give(it, sizeof *it);
    }
    rtk_map_clear(&history->latest);
}
