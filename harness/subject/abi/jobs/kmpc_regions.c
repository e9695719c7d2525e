// kmpc_regions.c: libomp's regions, barriers, locks, reductions and cancellation.
#include <stdarg.h>

#include "subject/abi/jobs/kmpc.h"
#include "subject/model/jobs/locks.h"

// A region's body takes two pointers to ids, and then a word for each variable that it captures.
// C can't make a call of any length, but it does no harm to pass more words than are read.
enum { FEW_WORDS = 16, MOST_WORDS = 512 };

#define ITEMS_64(at) \
    RTK_16_ITEMS(at), RTK_16_ITEMS((at) + 16), RTK_16_ITEMS((at) + 32), RTK_16_ITEMS((at) + 48)
#define ITEMS_256(at) ITEMS_64(at), ITEMS_64((at) + 64), ITEMS_64((at) + 128), ITEMS_64((at) + 192)

typedef void any_function(void *first, void *second, ...);

static __attribute__((noinline)) void call_with_many(any_function *function, void *first,
                                                     void *second, void *const *words) {
    function(first, second, ITEMS_256(words), ITEMS_256(words + 256));
}

// `words` has FEW_WORDS items, or MOST_WORDS if `count` is above that.
static void call(any_function *function, void *first, void *second, void *const *words, int count) {
    if (count > FEW_WORDS) return call_with_many(function, first, second, words);
    function(first, second, RTK_16_ITEMS(words));
}

typedef struct region {
    void **words; // The body, and then its captures.
    int count;
} region;

static void run_region(void *argument) {
    const region *it = argument;
    int id = (int)rtk_self->id, number = rtk_omp_self()->number;
    call(it->words[0], &id, &number, it->words + 1, it->count);
}

static int take(int *asked) {
    int value = *asked;
    *asked = 0;
    return value;
}

static void fork_team(rtk_thread *self, region *it, uintptr_t pc) {
    rtk_omp_parallel(self, run_region, it, take(&rtk_omp_self()->asked_threads), pc);
}

static void fork_league(rtk_thread *self, region *it, uintptr_t pc) {
    rtk_omp_member *member = rtk_omp_self();
    rtk_omp_league(self, run_region, it, take(&member->asked_teams), take(&member->asked_limit),
                   pc);
}

static void collect(void **words, int room, int count, va_list captures) {
    if (count >= MOST_WORDS)
        rtk_die("an OpenMP region", "it captures more variables than retake can pass on");
    for (int i = 1; i < room; i++) words[i] = i <= count ? va_arg(captures, void *) : NULL;
}

#define FORK(name, fork)                                                                 \
    void name(void *place, int count, void *body, ...) {                                 \
        int room = 1 + (count < FEW_WORDS ? FEW_WORDS : MOST_WORDS);                     \
        void *words[room];                                                               \
        words[0] = body;                                                                 \
        va_list captures;                                                                \
        va_start(captures, body);                                                        \
        collect(words, room, count, captures);                                           \
        va_end(captures);                                                                \
        if (rtk_self) return fork(rtk_self, &(region){words, count}, RTK_CALLER);        \
        call((void *)RTK_REAL_NAMED(name, #name), place, (void *)(intptr_t)count, words, \
             count + 1);                                                                 \
    }

FORK(__kmpc_fork_call, fork_team)
FORK(__kmpc_fork_teams, fork_league)

RTK_SHIM(int, __kmpc_global_thread_num, (void *place), (place), self->id)
RTK_KMPC(void, push_num_threads, (int count), (count), rtk_omp_self()->asked_threads = count)
RTK_KMPC(void, push_num_teams, (int count, int limit), (count, limit),
         rtk_omp_self()->asked_teams = count, rtk_omp_self()->asked_limit = limit)
RTK_KMPC(void, push_num_teams_51, (int fewest, int most, int limit), (fewest, most, limit),
         rtk_omp_self()->asked_teams = most, rtk_omp_self()->asked_limit = limit)
RTK_KMPC(void, set_thread_limit, (int limit), (limit),
         limit > 0 && (rtk_omp_self()->task->settings.thread_limit = limit))
RTK_KMPC(void, push_proc_bind, (int policy), (policy), 0)
RTK_KMPC(void, serialized_parallel, (), (), take(&rtk_omp_self()->asked_threads),
         rtk_omp_begin_alone(false))
RTK_KMPC(void, end_serialized_parallel, (), (), rtk_omp_end_alone(self, pc))

RTK_KMPC(void, barrier, (), (), rtk_omp_barrier(self, pc))
RTK_KMPC(int, cancel_barrier, (), (), rtk_omp_barrier(self, pc))
RTK_KMPC(int, master, (), (), rtk_omp_self()->number == 0)
RTK_KMPC(void, end_master, (), (), 0)
RTK_KMPC(int, masked, (int number), (number), rtk_omp_self()->number == number)
RTK_KMPC(void, end_masked, (), (), 0)
RTK_KMPC(int, single, (), (), rtk_omp_single(self, pc))
RTK_KMPC(void, end_single, (), (), 0)
RTK_SHIM(void, __kmpc_flush, (void *place), (place), rtk_omp_flush(self, pc))

typedef void combiner(void *into, void *from);

static void copy_private(rtk_thread *self, void *own, combiner *copy, bool is_source,
                         uintptr_t pc) {
    void *source = rtk_omp_broadcast(self, is_source ? own : NULL, pc);
    if (!is_source) copy(own, source);
    rtk_omp_barrier(self, pc);
}

RTK_KMPC(void, copyprivate, (size_t size, void *own, combiner *copy, int is_source),
         (size, own, copy, is_source), copy_private(self, own, copy, is_source, pc))

static int enter(rtk_thread *self, const void *name, uintptr_t pc) {
    return rtk_jobs_lock_take(self, (rtk_jobs_claim){name, .what = "a critical section"}, pc);
}

RTK_KMPC(void, critical, (void *name), (name), enter(self, name, pc))
RTK_KMPC(void, critical_with_hint, (void *name, uint32_t hint), (name, hint), enter(self, name, pc))
RTK_KMPC(void, end_critical, (void *name), (name), rtk_jobs_lock_give(self, name, pc))

// A result of 1 tells the caller to add its own copy to the shared variable, and then to call the
// function that ends the reduction.
#define REDUCE(name)                                                                        \
    RTK_KMPC(int, name, (int count, size_t size, void *own, combiner *combine, void *lock), \
             (count, size, own, combine, lock), enter(self, lock, pc))

REDUCE(reduce)
REDUCE(reduce_nowait)
RTK_KMPC(void, end_reduce, (void *lock), (lock), rtk_jobs_lock_give(self, lock, pc),
         rtk_omp_barrier(self, pc))
RTK_KMPC(void, end_reduce_nowait, (void *lock), (lock), rtk_jobs_lock_give(self, lock, pc))

static rtk_omp_construct construct_of(int kind) {
    enum { PARALLEL = 1, TASKGROUP = 4 };
    return kind == PARALLEL ? RTK_OMP_REGION : kind == TASKGROUP ? RTK_OMP_GROUP : RTK_OMP_LOOP;
}

RTK_KMPC(int, cancel, (int kind), (kind), rtk_omp_cancel(self, construct_of(kind), true, pc))
RTK_KMPC(int, cancellationpoint, (int kind), (kind),
         rtk_omp_cancel(self, construct_of(kind), false, pc))

// clang calls these only with -fnoopenmp-use-tls, or through its experimental IR builder.
RTK_REFUSED(__kmpc_threadprivate_cached)
RTK_REFUSED(__kmpc_fork_call_if)
