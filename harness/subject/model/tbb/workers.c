// workers.c: a worker joins an arena that has jobs, and leaves when it finds no more. The workers
// end once every thread that has used TBB has, or a program whose main left by pthread_exit would
// never end.
#include "subject/model/tbb/workers.h"

#include "subject/model/jobs/jobs.h"
#include "subject/model/processors.h"
#include "subject/model/sync.h"
#include "subject/model/tbb/arenas.h"
#include "subject/model/tbb/dispatch.h"
#include "subject/model/tbb/observers.h"
#include "subject/model/threads.h"

typedef struct setting {
    const rtk_tbb_control *source;
    rtk_tbb_control copy;
} setting;

static struct {
    int alive;   // Its address is the key of the workers' ends.
    int hired;   // Those that haven't decided to end.
    int working; // Those that are in an arena.
    int users;   // The program's threads that have an arena.
    int dismissals;
    setting *settings;
    uint32_t setting_count, setting_capacity;
} pool;

static void end_thread(void *record) {
    rtk_tbb_thread *thread = record;
    if (thread->is_worker) {
        rtk_order_release(rtk_self, &pool.alive);
        pool.alive--;
    } else if (thread->home.arena) {
        rtk_tbb_observers_leave(rtk_self, &thread->home, 0);
        pool.users--;
    }
    rtk_jobs_wake(&rtk_tbb_key);
}

rtk_tbb_thread *rtk_tbb_self(void) {
    static rtk_jobs_local local = {.size = sizeof(rtk_tbb_thread), .end = end_thread};
    return rtk_jobs_local_get(&local);
}

rtk_tbb_thread *rtk_tbb_seated(void) {
    rtk_tbb_thread *thread = rtk_tbb_self();
    if (thread->scope.seat) return thread;
    thread->home = (rtk_tbb_seat){.arena = rtk_tbb_arena_new(rtk_processors_count(), 1)};
    thread->scope.seat = &thread->home;
    rtk_tbb_arena_occupy(rtk_self, &thread->home);
    pool.users += !thread->is_worker;
    return thread;
}

// The least parallelism that any control asks for, and the most of anything else.
size_t rtk_tbb_control_value(rtk_tbb_parameter parameter) {
    enum { DEFAULT_STACK_SIZE = 4 << 20 };
    const setting *best = NULL;
    for (const setting *it = pool.settings; it < pool.settings + pool.setting_count; it++)
        if (it->copy.parameter == parameter &&
            (!best || (it->copy.value < best->copy.value) == (parameter == RTK_TBB_PARALLELISM)))
            best = it;
    if (best) return best->copy.value;
    if (parameter == RTK_TBB_PARALLELISM) return (size_t)rtk_processors_count();
    return parameter == RTK_TBB_STACK_SIZE ? DEFAULT_STACK_SIZE : 0;
}

static int most_in_pool(const rtk_tbb_arena *arena) {
    size_t most = rtk_tbb_control_value(RTK_TBB_PARALLELISM) - 1;
    return most > RTK_MAX_LIVE_THREADS ? RTK_MAX_LIVE_THREADS
           : most                      ? (int)most
                                       : arena->needs_a_worker;
}

static int most_in_arena(const rtk_tbb_arena *arena) {
    return (arena->needs_a_worker ? arena->slot_count : arena->concurrency) - arena->reserved;
}

void rtk_tbb_control_add(rtk_thread *self, const rtk_tbb_control *control, uintptr_t pc) {
    rtk_jobs_step(self, &rtk_tbb_key, pc);
    RTK_RESERVE(pool.settings, pool.setting_capacity, pool.setting_count);
    pool.settings[pool.setting_count++] = (setting){control, *control};
}

void rtk_tbb_control_remove(rtk_thread *self, const rtk_tbb_control *control, uintptr_t pc) {
    rtk_jobs_step(self, &rtk_tbb_key, pc);
    for (uint32_t i = pool.setting_count; i-- > 0;)
        if (pool.settings[i].source == control)
            pool.settings[i] = pool.settings[--pool.setting_count];
    rtk_jobs_wake(&rtk_tbb_key);
    if (rtk_tbb_busy_arenas()) rtk_tbb_workers_hire(self, rtk_tbb_busy_arenas(), pc);
}

static bool find_seat(const rtk_thread *self, rtk_tbb_seat *out) {
    for (rtk_tbb_arena *arena = rtk_tbb_busy_arenas(); arena; arena = arena->next_busy) {
        if (pool.working >= most_in_pool(arena) || arena->workers >= most_in_arena(arena)) continue;
        *out = (rtk_tbb_seat){arena, .slot = rtk_tbb_arena_vacancy(self, arena, true)};
        if (out->slot >= 0) return true;
    }
    return false;
}

static void work_in(rtk_thread *self, rtk_tbb_thread *thread, rtk_tbb_seat *seat) {
    rtk_tbb_arena *arena = seat->arena;
    pool.working++;
    arena->workers++;
    rtk_tbb_arena_occupy(self, seat);
    thread->scope = (rtk_tbb_scope){.seat = seat};
    while (pool.working <= most_in_pool(arena) && rtk_tbb_run_one(self, 0)) continue;
    rtk_tbb_observers_leave(self, seat, 0);
    thread->scope.seat = NULL;
    pool.working--;
    if (--arena->workers == 0 && !arena->pending) arena->needs_a_worker = false;
    rtk_tbb_arena_vacate(self, seat);
}

static void *work(void *unused) {
    rtk_thread *self = rtk_self;
    rtk_tbb_thread *thread = rtk_tbb_self();
    thread->is_worker = true;
    rtk_depend((uintptr_t)&rtk_tbb_key, RTK_EFFECT_WRITE);
    for (;;) {
        rtk_tbb_seat seat;
        if (find_seat(self, &seat))
            work_in(self, thread, &seat);
        else if (pool.users && !pool.dismissals)
            rtk_jobs_wait(self, &rtk_tbb_key, "a task", 0);
        else
            break;
    }
    pool.hired--;
    return unused;
}

void rtk_tbb_workers_hire(rtk_thread *self, const rtk_tbb_arena *arena, uintptr_t pc) {
    for (;;) {
        int wanted = pool.working;
        for (const rtk_tbb_arena *it = rtk_tbb_busy_arenas(); it; it = it->next_busy)
            wanted += most_in_arena(it) - it->workers;
        if (pool.hired >= wanted || pool.hired >= most_in_pool(arena)) return;
        pool.hired++;
        pool.alive++;
        size_t stack_size = rtk_tbb_control_value(RTK_TBB_STACK_SIZE);
        rtk_detach(rtk_jobs_start_worker(self, "tbb", work, NULL, stack_size, pc));
        rtk_depend((uintptr_t)&rtk_tbb_key, RTK_EFFECT_WRITE);
    }
}

bool rtk_tbb_workers_dismiss(rtk_thread *self, uintptr_t pc) {
    const rtk_tbb_thread *thread = rtk_tbb_self();
    if (thread->is_worker || thread->scope.context) return false;
    rtk_jobs_step(self, &rtk_tbb_key, pc);
    pool.dismissals++;
    rtk_jobs_wake(&rtk_tbb_key);
    while (pool.alive) rtk_jobs_wait(self, &rtk_tbb_key, "TBB's workers to end", pc);
    pool.dismissals--;
    rtk_order_acquire(self, &pool.alive);
    return true;
}

void rtk_tbb_workers_await(rtk_thread *self, const rtk_tbb_arena *arena, uintptr_t pc) {
    rtk_jobs_step(self, &rtk_tbb_key, pc);
    while (arena->workers || (arena->pending && most_in_arena(arena)))
        rtk_jobs_wait(self, &rtk_tbb_key, "an arena to empty", pc);
    for (int i = 0; i < arena->slot_count; i++) rtk_order_acquire(self, &arena->slots[i]);
}
