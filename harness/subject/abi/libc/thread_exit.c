// thread_exit.c: pthread_exit, and the functions that register something to run as a thread ends.
#include <sys/single_threaded.h>
#include <threads.h>

#include "subject/abi/shim.h"
#include "subject/model/thread_exit.h"

int __cxa_thread_atexit_impl(void (*destroy)(void *), void *object, void *module);

int pthread_key_create(pthread_key_t *key, void (*destroy)(void *)) {
    int error = RTK_REAL(pthread_key_create)(key, destroy);
    // Libraries make keys before control begins, while there is one thread. With more threads and
    // no control, the program is running on its own, and the model's table would be raced for.
    if (error || (!rtk_self && !__libc_single_threaded)) return error;
    rtk_thread_exit_add_key(*key, destroy);
    return 0;
}

int tss_create(tss_t *key, tss_dtor_t destroy) {
    return pthread_key_create(key, destroy) ? thrd_error : thrd_success;
}

int __cxa_thread_atexit_impl(void (*destroy)(void *), void *object, void *module) {
    rtk_thread *self = rtk_self;
    // The main thread's are left to `exit`, which runs them before any static destructor.
    if (!self || self->id == 0) return RTK_REAL(__cxa_thread_atexit_impl)(destroy, object, module);
    rtk_thread_exit_add_destructor(self, destroy, object);
    return 0;
}

// promise::set_value_at_thread_exit. The store that makes the future ready is inside libstdc++.
void _ZNSt13__future_base13_State_baseV211_Make_ready6_M_setEv(char **task) {
    enum { STATE_IN_TASK = 2, STATUS_IN_STATE = 2 * sizeof(void *) };
    if (rtk_self) rtk_thread_exit_add_release(rtk_self, task[STATE_IN_TASK] + STATUS_IN_STATE);
    RTK_REAL(_ZNSt13__future_base13_State_baseV211_Make_ready6_M_setEv)(task);
}

void pthread_exit(void *result) {
    if (rtk_self) {
        rtk_self->life.result = result;
        rtk_self->model.signals.is_ending = true;
    }
    RTK_REAL(pthread_exit)(result);
    __builtin_unreachable();
}
