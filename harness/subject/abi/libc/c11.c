// c11.c: C11's threads. glibc builds them on pthreads, but by calls that we can't intercept.
#include <assert.h>
#include <threads.h>

#include "subject/abi/shim.h"
#include "subject/model/access.h"
#include "subject/model/condition.h"
#include "subject/model/mutex.h"
#include "subject/model/once.h"
#include "subject/model/threads.h"
#include "subject/model/time.h"

static_assert(sizeof(mtx_t) == sizeof(pthread_mutex_t) && sizeof(cnd_t) == sizeof(pthread_cond_t) &&
                  sizeof(once_flag) == sizeof(pthread_once_t),
              "each of C11's types must hold its pthread twin");

static int outcome(int error) {
    if (error == EBUSY) return thrd_busy;
    if (error == ETIMEDOUT) return thrd_timedout;
    return error ? thrd_error : thrd_success;
}

int thrd_create(thrd_t *handle, thrd_start_t start, void *argument) {
    RTK_CONTROLLED(thrd_create, handle, start, argument);
    // The result comes back in the low half of the same register.
    void *(*as_pthread)(void *) = (void *(*)(void *))(void (*)(void))start;
    return outcome(rtk_create(self, handle, NULL, as_pthread, argument, pc));
}

int thrd_join(thrd_t handle, int *result) {
    RTK_CONTROLLED(thrd_join, handle, result);
    void *word = NULL;
    int error = rtk_join(self, handle, &word, RTK_NEVER, pc);
    if (result) *result = (int)(uintptr_t)word;
    return outcome(error);
}

int thrd_detach(thrd_t handle) {
    return outcome(pthread_detach(handle));
}

void thrd_exit(int result) {
    pthread_exit((void *)(intptr_t)result);
}

void thrd_yield(void) {
    if (rtk_self)
        rtk_give_way(rtk_self, RTK_CALLER);
    else
        RTK_REAL(thrd_yield)();
}

int thrd_sleep(const struct timespec *span, struct timespec *left) {
    RTK_CONTROLLED(thrd_sleep, span, left);
    int error = rtk_sleep(self, CLOCK_MONOTONIC, 0, span, left, pc);
    return error == EINTR ? -1 : error ? -2 : 0;
}

int mtx_init(mtx_t *mutex, int type) {
    if (!rtk_self) return RTK_REAL(mtx_init)(mutex, type);
    rtk_touch(rtk_self, mutex, RTK_WRITE, RTK_CALLER);
    pthread_mutexattr_t attributes;
    pthread_mutexattr_init(&attributes);
    if (type & mtx_recursive) pthread_mutexattr_settype(&attributes, PTHREAD_MUTEX_RECURSIVE);
    int error = pthread_mutex_init((pthread_mutex_t *)mutex, &attributes);
    pthread_mutexattr_destroy(&attributes);
    return outcome(error);
}

int mtx_lock(mtx_t *mutex) {
    RTK_CONTROLLED(mtx_lock, mutex);
    return outcome(rtk_mutex_lock(self, (pthread_mutex_t *)mutex, CLOCK_REALTIME, NULL, pc));
}

int mtx_timedlock(mtx_t *mutex, const struct timespec *time) {
    RTK_CONTROLLED(mtx_timedlock, mutex, time);
    return outcome(rtk_mutex_lock(self, (pthread_mutex_t *)mutex, CLOCK_REALTIME, time, pc));
}

int mtx_trylock(mtx_t *mutex) {
    RTK_CONTROLLED(mtx_trylock, mutex);
    return outcome(rtk_mutex_try(self, (pthread_mutex_t *)mutex, pc));
}

int mtx_unlock(mtx_t *mutex) {
    RTK_CONTROLLED(mtx_unlock, mutex);
    return outcome(rtk_mutex_unlock(self, (pthread_mutex_t *)mutex, pc));
}

void mtx_destroy(mtx_t *mutex) {
    if (rtk_self)
        rtk_mutex_destroy(rtk_self, (pthread_mutex_t *)mutex, RTK_CALLER);
    else
        RTK_REAL(mtx_destroy)(mutex);
}

int cnd_init(cnd_t *cond) {
    RTK_CONTROLLED(cnd_init, cond);
    return outcome(rtk_cond_init(self, (pthread_cond_t *)cond, NULL, pc));
}

int cnd_wait(cnd_t *cond, mtx_t *mutex) {
    RTK_CONTROLLED(cnd_wait, cond, mutex);
    return outcome(rtk_cond_wait(self, (pthread_cond_t *)cond, (pthread_mutex_t *)mutex,
                                 CLOCK_REALTIME, NULL, pc));
}

int cnd_timedwait(cnd_t *cond, mtx_t *mutex, const struct timespec *time) {
    RTK_CONTROLLED(cnd_timedwait, cond, mutex, time);
    return outcome(rtk_cond_wait(self, (pthread_cond_t *)cond, (pthread_mutex_t *)mutex,
                                 CLOCK_REALTIME, time, pc));
}

int cnd_signal(cnd_t *cond) {
    RTK_CONTROLLED(cnd_signal, cond);
    return outcome(rtk_cond_signal(self, (pthread_cond_t *)cond, false, pc));
}

int cnd_broadcast(cnd_t *cond) {
    RTK_CONTROLLED(cnd_broadcast, cond);
    return outcome(rtk_cond_signal(self, (pthread_cond_t *)cond, true, pc));
}

void cnd_destroy(cnd_t *cond) {
    pthread_cond_destroy((pthread_cond_t *)cond);
}

void call_once(once_flag *flag, void (*routine)(void)) {
    if (rtk_self)
        rtk_once(rtk_self, (pthread_once_t *)flag, routine, RTK_CALLER);
    else
        RTK_REAL(call_once)(flag, routine);
}
