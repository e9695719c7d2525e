// libcxx_once.c: libc++'s std::call_once. The caller's own code reads the flag with an acquire, but
// the store that it pairs with would be hidden inside libc++.so.
#include "subject/abi/shim.h"

// The values that libc++'s <mutex> gives a once_flag.
typedef unsigned long once_flag;
#define UNSET ((once_flag)0)
#define PENDING ((once_flag)1)
#define COMPLETE (~(once_flag)0)

void libcxx_call_once(once_flag *flag, void *argument,
                      void (*routine)(void *)) __asm__("_ZNSt3__111__call_onceERVmPvPFvS2_E");

typedef struct attempt {
    once_flag *flag;
    once_flag outcome;
} attempt;

// Also when the routine throws, and then the next caller tries again.
static void settle(const attempt *it) {
    __atomic_store_n(it->flag, it->outcome, __ATOMIC_RELEASE);
    if (!rtk_self) return;
    rtk_depend((uintptr_t)it->flag, RTK_EFFECT_WRITE);
    rtk_order_release(rtk_self, it->flag);
    rtk_wake_all(it->flag);
}

// Returns what the flag held. If that is UNSET, the caller must now run the routine.
static once_flag claim(once_flag *flag) {
    once_flag seen = UNSET;
    __atomic_compare_exchange_n(flag, &seen, PENDING, false, __ATOMIC_ACQUIRE, __ATOMIC_ACQUIRE);
    return seen;
}

// With a static libc++ there is no other definition to pass the call on to, so this works alone.
void libcxx_call_once(once_flag *flag, void *argument, void (*routine)(void *)) {
    rtk_thread *self = rtk_self;
    if (self) rtk_step_on(self, RTK_POINT_SYNC, flag, RTK_EFFECT_WRITE, RTK_CALLER);
    once_flag seen;
    while ((seen = claim(flag)) == PENDING) {
        rtk_wait wait = {flag, RTK_NEVER, "a one-time initialization", .pc = RTK_CALLER};
        if (self)
            rtk_block_on(self, wait);
        else
            RTK_SYSCALL(SYS_nanosleep, &(struct timespec){.tv_nsec = 50000});
    }
    if (self) {
        rtk_depend((uintptr_t)flag, RTK_EFFECT_READ);
        rtk_order_acquire(self, flag);
    }
    if (seen == COMPLETE) return;

    __attribute__((cleanup(settle))) attempt running = {flag, UNSET};
    routine(argument);
    running.outcome = COMPLETE;
}
