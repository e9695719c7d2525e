// dispatch.c: the loop in which a worker or a waiter runs tasks.
#include "subject/model/tbb/dispatch.h"

#include "subject/model/jobs/jobs.h"
#include "subject/model/sync.h"
#include "subject/model/tbb/arenas.h"
#include "subject/model/tbb/contexts.h"
#include "subject/model/tbb/exceptions.h"
#include "subject/model/tbb/floating_point.h"
#include "subject/model/tbb/observers.h"
#include "subject/model/tbb/workers.h"

// For a task that is enqueued with no context.
static rtk_tbb_context default_context;

void rtk_tbb_submit(rtk_thread *self, rtk_tbb_request request, uintptr_t pc) {
    const rtk_tbb_scope *scope = &rtk_tbb_seated()->scope;
    rtk_tbb_arena *arena = request.arena ? request.arena : scope->seat->arena;
    rtk_jobs_step(self, &rtk_tbb_key, pc);
    rtk_tbb_job job = {request.task,
                       {request.context ? request.context : &default_context,
                        (uint16_t)scope->seat->slot, request.affinity_slot},
                       .isolation = request.route == RTK_TBB_ENQUEUE ? 0 : scope->isolation};
    rtk_tbb_context_use(job.execution.context, scope);
    rtk_tbb_deque *deque = request.route == RTK_TBB_URGENT ? &arena->urgent : &arena->queue;
    if (request.route == RTK_TBB_SPAWN && arena == scope->seat->arena)
        deque = &arena->slots[scope->seat->slot].jobs;
    arena->needs_a_worker |= request.route == RTK_TBB_ENQUEUE;
    rtk_tbb_arena_push(self, arena, deque, job);
    rtk_tbb_workers_hire(self, arena, pc);
}

// Spawns the task that another has returned, if an urgent one is waiting. A flow graph's priorities
// rest on that.
static void give_way_to_urgent(rtk_tbb_job *job, const rtk_tbb_arena *arena) {
    rtk_depend((uintptr_t)&rtk_tbb_key, RTK_EFFECT_READ);
    if (!job->task || !arena->urgent.oldest) return;
    rtk_tbb_request request = {job->task, job->execution.context, .affinity_slot = RTK_TBB_NO_SLOT};
    job->task = NULL;
    rtk_tbb_submit(rtk_self, request, 0);
}

// Each task may return another, which runs next with the same execution data.
static void run_chain(void *argument) {
    rtk_tbb_job *job = argument;
    rtk_tbb_scope *scope = &rtk_tbb_self()->scope;
    while (job->task) {
        rtk_tbb_context *context = scope->context = job->execution.context;
        rtk_depend((uintptr_t)&rtk_tbb_key, RTK_EFFECT_READ);
        rtk_lifetimes_check_alive(rtk_self, (uintptr_t)job->task, 0);
        rtk_lifetimes_check_alive(rtk_self, (uintptr_t)context, 0);
        rtk_tbb_set_floating_point(context->floating_point);
        const rtk_tbb_task_methods *methods = job->task->methods;
        job->task = (context->is_cancelled ? methods->cancel : methods->execute)(job->task,
                                                                                 &job->execution);
        job->execution.original_slot = (uint16_t)scope->seat->slot;
        job->execution.affinity_slot = RTK_TBB_NO_SLOT;
        give_way_to_urgent(job, scope->seat->arena);
    }
}

// The waits that are in progress.
typedef struct waiter {
    const rtk_tbb_counter *counter;
    struct waiter *next;
} waiter;

static waiter *waiters;

// A counter takes 16 bytes, so this is no atomic's key.
static const void *key_for_waiters(const rtk_tbb_counter *counter) {
    return (const char *)&counter->count + 1;
}

// A task ends by a sequentially consistent decrement of its counter. That would order it before all
// that other threads do after their own decrements, which TBB doesn't promise, and so hide most
// races between the tasks of a task_group. So the counter's clock goes where only a wait looks.
static void divert_counters(void) {
    for (const waiter *it = waiters; it; it = it->next)
        rtk_order_move(&it->counter->count, key_for_waiters(it->counter));
}

static void run(rtk_thread *self, rtk_tbb_job *job, uintptr_t pc) {
    rtk_tbb_scope *scope = &rtk_tbb_self()->scope, outer = *scope;
    uint64_t floating_point = rtk_tbb_floating_point();
    scope->isolation = job->isolation;
    // A task that throws is then cancelled, which is how it gives up its count.
    for (void *exception; (exception = rtk_tbb_try(run_chain, job));) {
        if (job->execution.context == &default_context) rtk_tbb_terminate(exception);
        rtk_tbb_context_fail(self, job->execution.context, exception, pc);
    }
    *scope = outer;
    rtk_tbb_set_floating_point(floating_point);
    divert_counters();
    rtk_jobs_step(self, &rtk_tbb_key, pc);
}

void rtk_tbb_run_now(rtk_thread *self, rtk_tbb_task *task, rtk_tbb_context *context, uintptr_t pc) {
    const rtk_tbb_scope *scope = &rtk_tbb_seated()->scope;
    rtk_tbb_context_use(context, scope);
    rtk_tbb_job job = {task,
                       {context, (uint16_t)scope->seat->slot, RTK_TBB_NO_SLOT},
                       .isolation = scope->isolation};
    run(self, &job, pc);
}

bool rtk_tbb_run_one(rtk_thread *self, uintptr_t pc) {
    const rtk_tbb_scope *scope = &rtk_tbb_self()->scope;
    rtk_tbb_job job;
    if (!rtk_tbb_arena_take(self, scope, &job)) return false;
    rtk_tbb_observers_enter(self, scope->seat, pc);
    rtk_jobs_share_turn(self, pc);
    run(self, &job, pc);
    return true;
}

static bool is_zero(rtk_thread *self, const rtk_tbb_counter *counter, uintptr_t pc) {
    rtk_lifetimes_check_alive(self, (uintptr_t)counter, pc);
    rtk_depend((uintptr_t)&counter->count, RTK_EFFECT_READ);
    return counter->count == 0;
}

void rtk_tbb_wait(rtk_thread *self, const rtk_tbb_counter *counter, uintptr_t pc) {
    rtk_tbb_seated();
    rtk_jobs_step(self, &rtk_tbb_key, pc);
    waiter *it = rtk_take(sizeof *it), **place = &waiters;
    *it = (waiter){counter, waiters};
    waiters = it;
    while (!is_zero(self, counter, pc))
        if (!rtk_tbb_run_one(self, pc)) rtk_jobs_wait(self, &rtk_tbb_key, "its tasks", pc);
    while (*place != it) place = &(*place)->next;
    *place = it->next;
    rtk_give(it, sizeof *it);
    rtk_order_acquire(self, &counter->count);
    rtk_order_acquire(self, key_for_waiters(counter));
}

void rtk_tbb_notify_waiters(void) {
    rtk_jobs_wake(&rtk_tbb_key);
}

static void call(void *delegate) {
    rtk_tbb_call(delegate);
}

// Returns what the delegate throws.
static void *call_within(rtk_tbb_scope inner, const rtk_tbb_delegate *delegate) {
    rtk_tbb_scope *scope = &rtk_tbb_self()->scope, outer = *scope;
    *scope = inner;
    void *exception = rtk_tbb_try(call, (void *)delegate);
    *scope = outer;
    return exception;
}

void rtk_tbb_isolate(const rtk_tbb_delegate *delegate, intptr_t isolation) {
    rtk_tbb_scope inner = rtk_tbb_seated()->scope;
    inner.isolation = isolation ? isolation : (intptr_t)delegate;
    void *exception = call_within(inner, delegate);
    if (exception) rtk_tbb_rethrow(exception);
}

// A call of `execute` on a full arena. Whoever first has a slot makes the call: a thread that is
// in the arena, or the caller. It lasts for the run, since its job stays queued in the second case.
typedef struct errand {
    rtk_tbb_task task;
    const rtk_tbb_delegate *delegate;
    bool is_claimed, is_done;
    void *exception;
} errand;

static rtk_tbb_task *run_errand(rtk_tbb_task *task, rtk_tbb_execution *execution) {
    (void)execution;
    errand *it = (errand *)task;
    rtk_jobs_step(rtk_self, &rtk_tbb_key, 0);
    if (it->is_claimed) return NULL;
    it->is_claimed = true;
    it->exception = call_within((rtk_tbb_scope){.seat = rtk_tbb_self()->scope.seat}, it->delegate);
    it->is_done = true;
    rtk_order_release(rtk_self, it);
    rtk_jobs_wake(&rtk_tbb_key);
    return NULL;
}

// Returns a free slot, or -1 once another thread has made the call.
static int wait_for_slot(rtk_thread *self, rtk_tbb_arena *arena, const rtk_tbb_delegate *delegate,
                         uintptr_t pc) {
    static const rtk_tbb_task_methods methods = {.execute = run_errand, .cancel = run_errand};
    errand *it = rtk_take(sizeof *it);
    *it = (errand){{&methods}, .delegate = delegate};
    rtk_tbb_submit(self, (rtk_tbb_request){&it->task, .arena = arena}, pc);
    while (!it->is_done) {
        int slot = it->is_claimed ? -1 : rtk_tbb_arena_vacancy(self, arena, false);
        it->is_claimed |= slot >= 0;
        if (slot >= 0) return slot;
        rtk_jobs_wait(self, &rtk_tbb_key, "a slot in an arena", pc);
    }
    rtk_order_acquire(self, it);
    if (it->exception) rtk_tbb_rethrow(it->exception);
    return -1;
}

void rtk_tbb_execute(rtk_thread *self, rtk_tbb_arena *arena, const rtk_tbb_delegate *delegate,
                     uintptr_t pc) {
    rtk_tbb_scope *scope = &rtk_tbb_seated()->scope;
    rtk_tbb_seat *outer = scope->seat, *seat = outer, fresh = {arena, .outer = outer};
    while (seat && seat->arena != arena) seat = seat->outer;
    if (seat) {
        fresh.slot = seat->slot;
        fresh.watches_told = seat->watches_told;
    } else {
        rtk_jobs_step(self, &rtk_tbb_key, pc);
        fresh.slot = rtk_tbb_arena_vacancy(self, arena, false);
        if (fresh.slot < 0) fresh.slot = wait_for_slot(self, arena, delegate, pc);
        if (fresh.slot < 0) return;
        rtk_tbb_arena_occupy(self, &fresh);
    }
    uint64_t floating_point = rtk_tbb_floating_point();
    rtk_tbb_set_floating_point(arena->floating_point);
    scope->seat = &fresh;
    rtk_tbb_observers_enter(self, &fresh, pc);
    void *exception = call_within((rtk_tbb_scope){.seat = &fresh}, delegate);
    if (seat) {
        seat->watches_told = fresh.watches_told;
    } else {
        rtk_jobs_step(self, &rtk_tbb_key, pc);
        rtk_tbb_observers_leave(self, &fresh, pc);
        rtk_tbb_arena_vacate(self, &fresh);
    }
    scope->seat = outer;
    rtk_tbb_set_floating_point(floating_point);
    if (exception) rtk_tbb_rethrow(exception);
}
