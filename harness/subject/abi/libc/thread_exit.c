// thread_exit.c: what runs as a thread ends. libc would run it all only after the thread's last
// turn.
#include <limits.h>
#include <setjmp.h>
#include <stdlib.h>
#include <sys/single_threaded.h>
#include <threads.h>

#include "subject/abi/libc/sync.h"
#include "subject/sched/threads.h"

// pthread.h declares these only for code that is built without exceptions.
void __pthread_register_cancel(__pthread_unwind_buf_t *buffer);
void __pthread_unregister_cancel(__pthread_unwind_buf_t *buffer);
int rtk_save_place(void *buffer, int with_mask) __asm__("__sigsetjmp")
    __attribute__((returns_twice));

int __cxa_thread_atexit_impl(void (*destroy)(void *), void *object, void *module);

typedef struct rtk_destructor {
    void (*destroy)(void *);
    void *object;
    struct rtk_destructor *earlier;
} rtk_destructor;

RTK_APART static void (*key_destructors[PTHREAD_KEYS_MAX])(void *);
static pthread_key_t key_limit;

int pthread_key_create(pthread_key_t *key, void (*destroy)(void *)) {
    int error = RTK_REAL(pthread_key_create)(key, destroy);
    // Libraries make keys before control begins. An ordinary run needs none of this, and has real
    // threads.
    if (error || (!rtk_self && !__libc_single_threaded)) return error;
    key_destructors[*key] = destroy;
    if (*key >= key_limit) key_limit = *key + 1;
    return 0;
}

int tss_create(tss_t *key, tss_dtor_t destroy) {
    return pthread_key_create(key, destroy) ? thrd_error : thrd_success;
}

int __cxa_thread_atexit_impl(void (*destroy)(void *), void *object, void *module) {
    rtk_thread *self = rtk_self;
    // `exit` runs main's, before any static destructor.
    if (!self || self->id == 0) return RTK_REAL(__cxa_thread_atexit_impl)(destroy, object, module);
    rtk_destructor *fresh = rtk_take(sizeof *fresh);
    *fresh = (rtk_destructor){destroy, object, self->destructors};
    self->destructors = fresh;
    return 0;
}

static void publish(void *status) {
    rtk_order_release(rtk_self, status);
}

// promise::set_value_at_thread_exit. The store that makes the future ready is inside libstdc++.
void _ZNSt13__future_base13_State_baseV211_Make_ready6_M_setEv(char **task) {
    enum { STATE_IN_TASK = 2, STATUS_IN_STATE = 2 * sizeof(void *) };
    if (rtk_self) {
        rtk_destructor **last = &rtk_self->destructors;
        while (*last) last = &(*last)->earlier;
        *last = rtk_take(sizeof **last);
        **last = (rtk_destructor){publish, task[STATE_IN_TASK] + STATUS_IN_STATE, NULL};
    }
    RTK_REAL(_ZNSt13__future_base13_State_baseV211_Make_ready6_M_setEv)(task);
}

static void destroy_thread_locals(rtk_thread *self) {
    while (self->destructors) {
        rtk_destructor next = *self->destructors;
        rtk_give(self->destructors, sizeof next);
        self->destructors = next.earlier;
        next.destroy(next.object);
    }
}

// False if no key had a value.
static bool destroy_keys(bool really) {
    bool found = false;
    for (pthread_key_t key = 0; key < key_limit; key++) {
        void *value = pthread_getspecific(key);
        if (!value) continue;
        found = true;
        pthread_setspecific(key, NULL);
        if (really && key_destructors[key]) key_destructors[key](value);
    }
    return found;
}

void rtk_catch_thread_exit(rtk_thread *self) {
    __pthread_register_cancel(self->exit_buffer);
}

// The real pthread_exit runs the cleanup handlers and destructors on the stack, and ends with a
// jump to the innermost registered buffer.
static void call_start(rtk_thread *self) {
    union {
        __pthread_unwind_buf_t buffer;
        sigjmp_buf room;
    } landing;
    self->exit_buffer = &landing.buffer;
    if (rtk_save_place(&landing.buffer, 0) == 0) {
        rtk_catch_thread_exit(self);
        self->result = self->start(self->argument);
    }
    __pthread_unregister_cancel(&landing.buffer);
    self->call_depth = 0;
}

void rtk_run_thread(rtk_thread *self) {
    static const char last_exit;
    call_start(self);
    destroy_thread_locals(self);
    for (int round = 0; destroy_keys(round < PTHREAD_DESTRUCTOR_ITERATIONS);) round++;

    // If main has left by pthread_exit, the last thread ends the process.
    static bool main_has_left;
    main_has_left |= self->id == 0;
    rtk_order_release(self, &last_exit);
    if (!main_has_left || rtk_threads_live() > 1) return;
    rtk_order_acquire(self, &last_exit);
    exit(0);
}

void pthread_exit(void *result) {
    if (rtk_self) rtk_self->result = result;
    RTK_REAL(pthread_exit)(result);
    __builtin_unreachable();
}
