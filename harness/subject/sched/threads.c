// threads.c: starts, ends and joins threads. Each has a stack at an address that the order of these
// calls fixes, and its handle lies within that stack.
#include "subject/sched/threads.h"

#include "subject/detect/happens_before.h"
#include "subject/detect/returns.h"
#include "subject/detect/shadow.h"
#include "subject/run/site.h"
#include "subject/sched/backend.h"
#include "subject/sched/queues.h"
#include "subject/sched/scheduler.h"

const rtk_backend *rtk_backend_in_use;

typedef struct stack {
    rtk_thread *thread; // Kept for the next tenant.
    bool vacant;
    uint32_t next_vacant; // An index plus one.
    uint32_t last_slot, last_epoch;
} stack;

static struct {
    stack *stacks;
    uint32_t stack_count, stack_capacity, first_vacant;
    uint32_t *stack_of_id;
    uint32_t started, id_capacity;
} threads;

static uint32_t take_stack(const rtk_thread *parent) {
    if (parent && threads.first_vacant) {
        uint32_t index = threads.first_vacant - 1;
        const stack *old = &threads.stacks[index];
        threads.first_vacant = old->next_vacant;
        // What the last tenant did there would look like a race with the new one.
        if (!rtk_order_knows(parent, old->last_slot, old->last_epoch))
            rtk_shadow_clear(rtk_stack_base(index), RTK_STACK_SPAN);
        return index;
    }
    if (threads.stack_count == RTK_MAX_STACKS)
        rtk_run_meet_limit(0, "more than %d threads are running or have yet to be joined",
                           RTK_MAX_STACKS);
    RTK_RESERVE(threads.stacks, threads.stack_capacity, threads.stack_count);
    threads.stacks[threads.stack_count].thread = rtk_take(sizeof(rtk_thread));
    return threads.stack_count++;
}

static void vacate(const rtk_thread *thread) {
    stack *home = &threads.stacks[thread->stack_index];
    home->vacant = true;
    home->next_vacant = threads.first_vacant;
    threads.first_vacant = thread->stack_index + 1;
}

static rtk_thread *create(rtk_thread *parent, const char *name, rtk_thread_body *body) {
    if (++rtk_run.live_threads > RTK_MAX_LIVE_THREADS)
        rtk_run_meet_limit(0, "more than %d threads are alive at once", RTK_MAX_LIVE_THREADS);
    uint32_t index = take_stack(parent), id = threads.started++;
    RTK_RESERVE(threads.stack_of_id, threads.id_capacity, id);
    threads.stack_of_id[id] = index;
    threads.stacks[index].vacant = false;

    rtk_thread *thread = threads.stacks[index].thread;
    *thread = (rtk_thread){
        .id = id,
        .alive = 1,
        .signal_mask = parent ? parent->signal_mask : 0,
        .parent = parent ? parent->id : 0,
        .self_holder = id + 1,
        .name = rtk_name_next(RTK_SERIES_THREADS, name),
        .body = body,
        .stack_base = rtk_stack_base(index),
        .calls = (rtk_call *)rtk_stack_base(index),
        .stack_index = index,
    };
    rtk_order_start(parent, thread);
    rtk_returns_forget(thread);
    return thread;
}

void rtk_threads_run_main(rtk_thread_body *body) {
    rtk_thread *main = create(NULL, "main", body);
    main->stack_size = rtk_run.scripted ? 0 : rtk_stack_size_at_start();
    rtk_scheduler_start(main);
    rtk_backend_in_use->run(main);
}

rtk_thread *rtk_thread_start(rtk_thread *self, rtk_thread_body *body, uintptr_t pc) {
    const char *name = self->name_for_children ? self->name_for_children : "thread";
    rtk_thread *thread = create(self, name, body);
    thread->started = rtk_moment_of(self, pc);
    thread->spawned_by_script = rtk_run.scripted && self->call_depth == self->call_floor;
    rtk_run.changes++;
    rtk_run.search->had_choice = true;
    rtk_queue_move(thread, RTK_THREAD_READY);
    rtk_backend_in_use->create(thread);
    return thread;
}

void rtk_thread_live(rtk_thread *self) {
    rtk_self = self;
    self->stack_top = (uintptr_t)__builtin_frame_address(0);
    rtk_stack_guard(self);
    // A step before its first instruction lets the search hold a thread back.
    rtk_step_on(self, RTK_POINT_CALL, NULL, RTK_EFFECT_NONE, (uintptr_t)self->start + 1);
    self->body(self);

    stack *home = &threads.stacks[self->stack_index];
    home->last_slot = self->slot;
    home->last_epoch = self->clock.epochs[self->slot];
    rtk_order_end(self);
    rtk_give(self->callbacks, self->callback_capacity * sizeof *self->callbacks);
    rtk_run.live_threads--;
    self->alive = 0;
    rtk_depend((uintptr_t)self, RTK_EFFECT_UNLOCK);
    if (self->detached) vacate(self);
    rtk_wake_all(self);
    rtk_retire(self);
}

bool rtk_thread_await(rtk_thread *self, rtk_thread *thread, uint64_t deadline_ns, uintptr_t pc) {
    rtk_wait wait = {thread,   deadline_ns,       "the end of", thread->name, &thread->self_holder,
                     .pc = pc, .takes_lock = true};
    if (deadline_ns != RTK_NEVER) rtk_depend((uintptr_t)thread, RTK_EFFECT_READ);
    if (thread->state != RTK_THREAD_ENDED && !rtk_block_on(self, wait)) return false;
    rtk_depend((uintptr_t)thread, deadline_ns == RTK_NEVER ? RTK_EFFECT_LOCK : RTK_EFFECT_READ);
    rtk_order_acquire(self, thread);
    return true;
}

void rtk_thread_detach(rtk_thread *thread) {
    thread->detached = true;
    if (thread->state == RTK_THREAD_ENDED) vacate(thread);
}

static rtk_thread *tenant_of(uint64_t index) {
    bool taken = index < threads.stack_count && !threads.stacks[index].vacant;
    return taken ? threads.stacks[index].thread : NULL;
}

rtk_thread *rtk_thread_with_id(uint64_t id) {
    rtk_thread *thread = id < threads.started ? tenant_of(threads.stack_of_id[id]) : NULL;
    return thread && thread->id == id ? thread : NULL;
}

rtk_thread *rtk_thread_with_handle(pthread_t handle) {
    return tenant_of(((uintptr_t)handle - RTK_STACKS) / RTK_STACK_SPAN);
}

const rtk_thread *const *rtk_threads_list(void) {
    const rtk_thread **list = rtk_take((threads.stack_count + 1) * sizeof(void *)), **end = list;
    for (uint32_t i = 0; i < threads.stack_count; i++)
        if (tenant_of(i)) *end++ = tenant_of(i);
    return list;
}

uint32_t rtk_threads_started(void) {
    return threads.started;
}
