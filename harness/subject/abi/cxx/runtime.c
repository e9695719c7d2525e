// runtime.c: what the C++ runtime does out of sight: static-local guards, the count in an
// exception, and the pure virtual call.
#include <stdlib.h>
#include <string.h>

#include "subject/abi/shim.h"
#include "subject/detect/virtuals.h"

// The compiler reads the first byte with an acquire. The second is libstdc++'s "in progress".
typedef struct guard {
    uint8_t done, running;
    uint32_t holder; // The id plus one.
} guard;

int __cxa_guard_acquire(guard *it);
void __cxa_guard_release(guard *it);
void __cxa_guard_abort(guard *it);
void __cxa_end_catch(void);
void _ZNSt15__exception_ptr13exception_ptr10_M_releaseEv(void **pointer);
void __cxa_decrement_exception_refcount(void *exception);

// With a static libstdc++ there is no other definition to pass these on to, so they work alone.
int __cxa_guard_acquire(guard *it) {
    rtk_thread *self = rtk_self;
    if (self) rtk_step_on(self, RTK_POINT_SYNC, it, RTK_EFFECT_WRITE, RTK_CALLER);
    while (__atomic_test_and_set(&it->running, __ATOMIC_ACQUIRE)) {
        rtk_wait wait = {it, RTK_NEVER,   "a static local's initialization",
                         0,  &it->holder, .pc = RTK_CALLER};
        if (self)
            rtk_block_on(self, wait);
        else
            RTK_SYSCALL(SYS_nanosleep, &(struct timespec){.tv_nsec = 50000});
    }
    if (self) rtk_order_acquire(self, it);
    if (it->done) {
        __atomic_clear(&it->running, __ATOMIC_RELEASE);
        return 0;
    }
    if (self) it->holder = self->id + 1;
    return 1;
}

void __cxa_guard_abort(guard *it) {
    it->holder = 0;
    __atomic_clear(&it->running, __ATOMIC_RELEASE);
    if (!rtk_self) return;
    rtk_depend((uintptr_t)it, RTK_EFFECT_WRITE);
    rtk_order_release(rtk_self, it);
    rtk_wake_all(it);
}

void __cxa_guard_release(guard *it) {
    __atomic_store_n(&it->done, 1, __ATOMIC_RELEASE);
    __cxa_guard_abort(it);
}

// Whichever thread lets go of an exception last destroys it.
static void count_exception(void) {
    static const char every_exception;
    if (!rtk_self) return;
    rtk_order_acquire(rtk_self, &every_exception);
    rtk_order_release(rtk_self, &every_exception);
}

void __cxa_end_catch(void) {
    count_exception();
    RTK_REAL(__cxa_end_catch)();
}

void _ZNSt15__exception_ptr13exception_ptr10_M_releaseEv(void **pointer) {
    if (*pointer) count_exception();
    RTK_REAL(_ZNSt15__exception_ptr13exception_ptr10_M_releaseEv)(pointer);
}

// The same in libc++.
void __cxa_decrement_exception_refcount(void *exception) {
    if (exception) count_exception();
    RTK_REAL(__cxa_decrement_exception_refcount)(exception);
}

// It gets the arguments of the call that went wrong, so `this` comes first.
void __cxa_pure_virtual(const void *object) {
    static const char message[] = "pure virtual method called\n";
    if (rtk_self) rtk_virtuals_report(rtk_self, object, RTK_CALLER);
    RTK_SYSCALL(SYS_write, 2, message, strlen(message));
    abort();
}
