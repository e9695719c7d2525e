// pthread.c: the functions that start, name, join and yield threads.
#include <sched.h>

#include "subject/abi/shim.h"
#include "subject/model/children.h"
#include "subject/model/threads.h"
#include "subject/model/time.h"
#include "subject/play/devices.h"

int pthread_create(pthread_t *handle, const pthread_attr_t *attributes, void *(*start)(void *),
                   void *argument) {
    if (rtk_is_in_device) return rtk_device_start_thread(handle, attributes, start, argument);
    rtk_child_note_unchecked();
    RTK_CONTROLLED(pthread_create, handle, attributes, start, argument);
    return rtk_create(self, handle, attributes, start, argument, pc);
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
    return rtk_self ? rtk_detach(handle) : RTK_REAL(pthread_detach)(handle);
}

// Script engines and garbage collectors ask this for the bounds of their stack.
int pthread_getattr_np(pthread_t handle, pthread_attr_t *out) {
    if (!rtk_self) return RTK_REAL(pthread_getattr_np)(handle, out);
    return rtk_get_thread_attributes(handle, out);
}

int pthread_setname_np(pthread_t handle, const char *name) {
    if (!rtk_self) return RTK_REAL(pthread_setname_np)(handle, name);
    return rtk_set_thread_name(handle, name);
}

int pthread_getname_np(pthread_t handle, char *out, size_t size) {
    if (!rtk_self) return RTK_REAL(pthread_getname_np)(handle, out, size);
    return rtk_get_thread_name(handle, out, size);
}

int sched_yield(void) {
    RTK_CONTROLLED(sched_yield);
    rtk_give_way(self, pc);
    return 0;
}
