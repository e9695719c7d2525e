// threads.c: what each pthread call does to a thread. sched/threads.c keeps the threads themselves.
#include "subject/model/threads.h"

#include <errno.h>
#include <setjmp.h>
#include <stdlib.h>
#include <string.h>

#include "subject/detect/happens_before.h"
#include "subject/model/annotations.h"
#include "subject/model/cancellation.h"
#include "subject/model/mutex.h"
#include "subject/model/processors.h"
#include "subject/model/signals.h"
#include "subject/model/thread_exit.h"
#include "subject/model/waits.h"
#include "subject/run/process.h"
#include "subject/run/scene.h"
#include "subject/sched/backend.h"
#include "subject/sched/interrupts.h"
#include "subject/sched/portable.h"
#include "subject/sched/scheduler.h"
#include "subject/sched/threads.h"

// pthread.h declares these only for code that is built without exceptions.
void __pthread_register_cancel(__pthread_unwind_buf_t *buffer);
void __pthread_unregister_cancel(__pthread_unwind_buf_t *buffer);
int rtk_save_place(void *buffer, int with_mask) __asm__("__sigsetjmp")
    __attribute__((returns_twice));

int rtk_create(rtk_thread *self, pthread_t *handle, const pthread_attr_t *attributes,
               void *(*start)(void *), void *argument, uintptr_t pc) {
    int state = PTHREAD_CREATE_JOINABLE;
    if (attributes) pthread_attr_getdetachstate(attributes, &state);
    rtk_thread *thread = rtk_thread_start(self, rtk_run_thread, pc);
    thread->life.start = start;
    thread->life.argument = argument;
    rtk_scene_note_thread(thread);
    thread->stack_size = rtk_run.scripted ? 0 : rtk_stack_size_for(attributes);
    rtk_processors_inherit(thread, attributes);
    sigset_t mask;
    if (attributes && pthread_attr_getsigmask_np(attributes, &mask) == 0)
        rtk_signals_start_with_mask(thread, &mask);
    if (state == PTHREAD_CREATE_DETACHED) rtk_thread_detach(thread);
    *handle = thread->handle;
    rtk_step_on(self, RTK_POINT_CALL, NULL, RTK_EFFECT_NONE, pc);
    return 0;
}

int rtk_join(rtk_thread *self, pthread_t handle, void **result, uint64_t deadline_ns,
             uintptr_t pc) {
    rtk_thread *thread = rtk_thread_with_handle(handle);
    bool waits = thread && thread != self && deadline_ns == RTK_NEVER;
    rtk_step(self, (rtk_point){RTK_POINT_CALL, .effect = RTK_EFFECT_NONE, .pc = pc,
                               .gate = waits ? &thread->life.alive : NULL});
    thread = rtk_thread_with_handle(handle);
    if (!thread) return ESRCH;
    if (thread == self) return EDEADLK;
    if (thread->life.detached || thread->life.claimed) return EINVAL;
    thread->life.claimed = true;
    bool is_point = deadline_ns && thread->life.alive; // As in glibc, only if it waits.
    if ((is_point && rtk_cancel_is_due(self)) || !rtk_thread_await(self, thread, deadline_ns, pc)) {
        thread->life.claimed = false;
        if (is_point) rtk_cancellation_point(self, pc);
        return ETIMEDOUT;
    }
    if (result) *result = thread->life.result;
    rtk_thread_detach(thread);
    return 0;
}

int rtk_detach(pthread_t handle) {
    rtk_thread *thread = rtk_thread_with_handle(handle);
    if (!thread) return ESRCH;
    if (thread->life.detached || thread->life.claimed) return EINVAL;
    rtk_thread_detach(thread);
    return 0;
}

int rtk_get_thread_attributes(pthread_t handle, pthread_attr_t *out) {
    const rtk_thread *thread = rtk_thread_with_handle(handle);
    if (!thread) return ESRCH;
    size_t size;
    void *bottom = rtk_stack_as_seen(thread, &size);
    pthread_attr_init(out);
    if (thread->life.detached) pthread_attr_setdetachstate(out, PTHREAD_CREATE_DETACHED);
    return pthread_attr_setstack(out, bottom, size);
}

void rtk_rename_thread(rtk_thread *thread, const char *name) {
    if (rtk_name_hash(thread->name) == rtk_name_hash(rtk_name_of(name))) return;
    thread->name = rtk_name_next(RTK_SERIES_THREADS, name);
    rtk_order_rename(thread);
    rtk_scene_note_thread(thread);
}

int rtk_set_thread_name(pthread_t handle, const char *name) {
    enum { LONGEST_NAME = 15 };
    if (strlen(name) > LONGEST_NAME) return ERANGE;
    rtk_thread *thread = rtk_thread_with_handle(handle);
    if (!thread || thread->state == RTK_THREAD_ENDED) return thread ? 0 : ESRCH;
    thread->given_name = rtk_name_of(name);
    rtk_rename_thread(thread, name);
    return 0;
}

int rtk_get_thread_name(pthread_t handle, char *out, size_t size) {
    const rtk_thread *thread = rtk_thread_with_handle(handle);
    if (!thread) return ESRCH;
    const char *name = rtk_name_text(thread->given_name ? thread->given_name : thread->name);
    if (strlen(name) >= size) return ERANGE;
    memcpy(out, name, strlen(name) + 1);
    return 0;
}

void rtk_give_way(rtk_thread *self, uintptr_t pc) {
    rtk_yield(self, pc);
}

void rtk_catch_thread_exit(rtk_thread *self) {
    __pthread_register_cancel(self->model.exit_buffer);
}

// The real pthread_exit runs the cleanup handlers and destructors on the stack, and ends with a
// jump to the innermost registered buffer.
static void call_start(rtk_thread *self) {
    union {
        __pthread_unwind_buf_t buffer;
        sigjmp_buf room;
    } landing;
    self->model.exit_buffer = &landing.buffer;
    if (rtk_save_place(&landing.buffer, 0) == 0) {
        rtk_catch_thread_exit(self);
        self->life.result = self->life.start(self->life.argument);
    }
    __pthread_unregister_cancel(&landing.buffer);
    self->model.signals.is_ending = true;
    self->model.signals.was_cancelled_at_once = false;
    self->call_depth = 0;
    rtk_process.main_has_ended |= self->id == 0;
}

void rtk_run_thread(rtk_thread *self) {
    static const char last_exit;
    call_start(self);
    rtk_thread_exit_run_destructors(self);
    rtk_portable_beat(self, 0);
    rtk_annotate_end_thread(self);
    rtk_signals_end_thread(self);
    rtk_mutex_end_thread(self);

    // If main has left by pthread_exit, the last thread ends the process. The exit handlers that
    // it runs are ordered after every other thread.
    static bool main_has_left;
    main_has_left |= self->id == 0;
    rtk_order_release(self, &last_exit);
    if (!main_has_left || rtk_threads_live() > 1 + (rtk_interrupts.timer_thread != NULL)) return;
    rtk_order_acquire(self, &last_exit);
    exit(0);
}
