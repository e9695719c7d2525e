// threads.c: starts, ends and joins threads. Each has a stack at an address that the order of these
// calls fixes, and its handle lies within that stack.
#include "subject/sched/threads.h"

#include "subject/base/assert.h"
#include "subject/detect/happens_before.h"
#include "subject/detect/returns.h"
#include "subject/detect/shadow.h"
#include "subject/run/effects.h"
#include "subject/run/fake_stack.h"
#include "subject/run/site.h"
#include "subject/run/variation.h"
#include "subject/sched/backend.h"
#include "subject/sched/queues.h"
#include "subject/sched/scheduler.h"
#include "subject/sched/setup.h"

const rtk_backend *rtk_backend_in_use;

// Takes a stack for a new thread, and returns its index.
static uint32_t take_stack(const rtk_thread *parent) {
    uint32_t index;
    rtk_last_epoch last;
    if (parent && rtk_thread_table_reuse(&index, &last)) {
        // What the stack's last thread did there would look like a race with the new thread.
        if (!rtk_order_knows(parent, last.slot, last.epoch))
            rtk_shadow_clear(rtk_stack_base(index), RTK_STACK_SPAN);
        return index;
    }
    if (rtk_thread_table_size() == RTK_MAX_STACKS)
        rtk_run_meet_limit(0, "more than %d threads are running or have yet to be joined",
                           RTK_MAX_STACKS);
    return rtk_thread_table_extend();
}

static rtk_thread *create(rtk_thread *parent, const char *name, rtk_thread_body *body) {
    if (++rtk_live_threads > RTK_MAX_LIVE_THREADS)
        rtk_run_meet_limit(0, "more than %d threads are alive at once", RTK_MAX_LIVE_THREADS);
    uint32_t index = take_stack(parent), id = rtk_threads_started();
    rtk_thread *thread = rtk_thread_table_occupy(index);
    *thread = (rtk_thread){
        .id = id,
        .life.alive = 1,
        .signal_mask = parent ? parent->signal_mask : 0,
        .life.parent = parent ? parent->id : 0,
        .life.self_holder = id + 1,
        .name = rtk_name_next(RTK_SERIES_THREADS, name),
        .life.body = body,
        .stack_base = rtk_stack_base(index),
        .calls = (rtk_call *)rtk_stack_base(index),
        .stack_index = index,
        .fiber.exit_trap = parent ? parent->fiber.exit_trap : 0,
    };
    thread->fiber.calm_base = thread->fiber.exit_trap ? RTK_NOWHERE_CALM : thread->stack_base;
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
    rtk_setup_end();
    const char *name = self->name_for_children ? self->name_for_children : "thread";
    if (rtk_varied.cause == RTK_CAUSE_ADDRESS && rtk_variation_covers(self, 1, pc))
        rtk_thread_table_shuffle(rtk_variation_random());
    rtk_thread *thread = create(self, name, body);
    thread->started = rtk_moment_of(self, pc);
    thread->life.spawned_by_script = rtk_run.scripted && self->call_depth == self->call_floor;
    rtk_effects.changes++;
    rtk_run.search->had_choice = true;
    rtk_queue_move(thread, RTK_THREAD_READY);
    rtk_backend_in_use->create(thread);
    return thread;
}

void rtk_thread_live(rtk_thread *self) {
    rtk_self = self;
    self->stack_top = (uintptr_t)__builtin_frame_address(0);
    self->locals_low = self->stack_base;
    self->locals_size = self->stack_top - self->stack_base;
    rtk_stack_guard(self);
    char *fake_stack =
        __builtin_alloca(rtk_fake_stack_size_for(self->stack_size) + RTK_FAKE_STACK_ALIGNMENT);
    rtk_fake_stack_begin(self, (uintptr_t)fake_stack, self->stack_base + RTK_BELOW_STACK);
    // A step before its first instruction lets the search hold a thread back.
    rtk_step_on(self, RTK_POINT_CALL, NULL, RTK_EFFECT_NONE, (uintptr_t)self->life.start + 1);
    self->life.body(self);
    RTK_ASSERT(self->state == RTK_THREAD_RUNNING && rtk_live_threads > 0);

    rtk_fake_stack_end(self);
    rtk_thread_table_note_end(self);
    rtk_order_end(self);
    rtk_give(self->callbacks, self->callback_capacity * sizeof *self->callbacks);
    rtk_live_threads--;
    self->life.alive = 0;
    rtk_depend((uintptr_t)self, RTK_EFFECT_UNLOCK);
    if (self->life.detached) rtk_thread_table_vacate(self);
    rtk_wake_all(self);
    rtk_retire(self);
}

bool rtk_thread_await(rtk_thread *self, rtk_thread *thread, uint64_t deadline_ns, uintptr_t pc) {
    rtk_wait wait = {thread,
                     deadline_ns,
                     "the end of",
                     thread->name,
                     &thread->life.self_holder,
                     .pc = pc,
                     .takes_lock = true,
                     .is_cancellable = true};
    if (deadline_ns != RTK_NEVER) rtk_depend((uintptr_t)thread, RTK_EFFECT_READ);
    if (thread->life.alive && (!rtk_block_on(self, wait) || thread->life.alive)) return false;
    rtk_depend((uintptr_t)thread, deadline_ns == RTK_NEVER ? RTK_EFFECT_LOCK : RTK_EFFECT_READ);
    rtk_order_acquire(self, thread);
    return true;
}

void rtk_thread_detach(rtk_thread *thread) {
    thread->life.detached = true;
    if (thread->state == RTK_THREAD_ENDED) rtk_thread_table_vacate(thread);
}
