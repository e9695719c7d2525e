// pthread.c: starting, naming, joining and yielding threads.
#include <sched.h>
#include <string.h>

#include "subject/abi/libc/processors.h"
#include "subject/abi/libc/sync.h"
#include "subject/model/children.h"
#include "subject/sched/backend.h"
#include "subject/sched/threads.h"

int rtk_create(rtk_thread *self, pthread_t *handle, const pthread_attr_t *attributes,
               void *(*start)(void *), void *argument, uintptr_t pc) {
    int state = PTHREAD_CREATE_JOINABLE;
    if (attributes) pthread_attr_getdetachstate(attributes, &state);
    rtk_thread *thread = rtk_thread_start(self, rtk_run_thread, pc);
    thread->start = start;
    thread->argument = argument;
    thread->stack_size = rtk_run.scripted ? 0 : rtk_stack_size_for(attributes);
    rtk_processors_inherit(thread, attributes);
    if (state == PTHREAD_CREATE_DETACHED) rtk_thread_detach(thread);
    *handle = thread->handle;
    rtk_step_on(self, RTK_POINT_CALL, NULL, RTK_EFFECT_NONE, pc);
    return 0;
}

int pthread_create(pthread_t *handle, const pthread_attr_t *attributes, void *(*start)(void *),
                   void *argument) {
    if (rtk_is_in_device) return rtk_device_start_thread(handle, attributes, start, argument);
    rtk_child_note_unchecked();
    RTK_CONTROLLED(pthread_create, handle, attributes, start, argument);
    return rtk_create(self, handle, attributes, start, argument, pc);
}

int rtk_join(rtk_thread *self, pthread_t handle, void **result, uint64_t deadline_ns,
             uintptr_t pc) {
    rtk_thread *thread = rtk_thread_with_handle(handle);
    bool waits = thread && thread != self && deadline_ns == RTK_NEVER;
    rtk_step(self, (rtk_point){RTK_POINT_CALL, .effect = RTK_EFFECT_NONE, .pc = pc,
                               .gate = waits ? &thread->alive : NULL});
    thread = rtk_thread_with_handle(handle);
    if (!thread) return ESRCH;
    if (thread == self) return EDEADLK;
    if (thread->detached || thread->claimed) return EINVAL;
    thread->claimed = true;
    if (!rtk_thread_await(self, thread, deadline_ns, pc)) {
        thread->claimed = false;
        return ETIMEDOUT;
    }
    if (result) *result = thread->result;
    rtk_thread_detach(thread);
    return 0;
}

int pthread_join(pthread_t handle, void **result) {
    RTK_CONTROLLED(pthread_join, handle, result);
    return rtk_join(self, handle, result, RTK_NEVER, pc);
}

int pthread_tryjoin_np(pthread_t handle, void **result) {
    RTK_CONTROLLED(pthread_tryjoin_np, handle, result);
    int error = rtk_join(self, handle, result, 0, pc);
    return error == ETIMEDOUT ? EBUSY : error;
}

int pthread_timedjoin_np(pthread_t handle, void **result, const struct timespec *time) {
    RTK_CONTROLLED(pthread_timedjoin_np, handle, result, time);
    return rtk_join(self, handle, result, rtk_deadline_at(CLOCK_REALTIME, time), pc);
}

int pthread_clockjoin_np(pthread_t handle, void **result, clockid_t clock,
                         const struct timespec *time) {
    RTK_CONTROLLED(pthread_clockjoin_np, handle, result, clock, time);
    return rtk_join(self, handle, result, rtk_deadline_at(clock, time), pc);
}

int pthread_detach(pthread_t handle) {
    if (!rtk_self) return RTK_REAL(pthread_detach)(handle);
    rtk_thread *thread = rtk_thread_with_handle(handle);
    if (!thread) return ESRCH;
    if (thread->detached || thread->claimed) return EINVAL;
    rtk_thread_detach(thread);
    return 0;
}

// Script engines and garbage collectors learn here how deep they may go.
int pthread_getattr_np(pthread_t handle, pthread_attr_t *out) {
    if (!rtk_self) return RTK_REAL(pthread_getattr_np)(handle, out);
    const rtk_thread *thread = rtk_thread_with_handle(handle);
    if (!thread) return ESRCH;
    size_t size;
    void *bottom = rtk_stack_as_seen(thread, &size);
    pthread_attr_init(out);
    if (thread->detached) pthread_attr_setdetachstate(out, PTHREAD_CREATE_DETACHED);
    return pthread_attr_setstack(out, bottom, size);
}

int pthread_cancel(pthread_t handle) {
    if (!rtk_self) return RTK_REAL(pthread_cancel)(handle);
    rtk_refuse_call("pthread_cancel", "retake doesn't control cancellation");
}

int pthread_setname_np(pthread_t handle, const char *name) {
    enum { LONGEST_NAME = 15 };
    if (!rtk_self) return RTK_REAL(pthread_setname_np)(handle, name);
    if (strlen(name) > LONGEST_NAME) return ERANGE;
    rtk_thread *thread = rtk_thread_with_handle(handle);
    if (!thread || thread->state == RTK_THREAD_ENDED) return thread ? 0 : ESRCH;
    thread->given_name = rtk_name_of(name);
    if (rtk_name_hash(thread->name) == rtk_name_hash(thread->given_name)) return 0;
    thread->name = rtk_name_next(RTK_SERIES_THREADS, name);
    rtk_order_rename(thread);
    return 0;
}

int pthread_getname_np(pthread_t handle, char *out, size_t size) {
    if (!rtk_self) return RTK_REAL(pthread_getname_np)(handle, out, size);
    const rtk_thread *thread = rtk_thread_with_handle(handle);
    if (!thread) return ESRCH;
    const char *name = rtk_name_text(thread->given_name ? thread->given_name : thread->name);
    if (strlen(name) >= size) return ERANGE;
    memcpy(out, name, strlen(name) + 1);
    return 0;
}

int sched_yield(void) {
    RTK_CONTROLLED(sched_yield);
    rtk_yield(self, pc);
    return 0;
}
