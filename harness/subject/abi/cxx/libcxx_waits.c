// libcxx_waits.c: how libc++ sleeps for atomic::wait, latch and the semaphores, and arrives at a
// barrier.
//
// libc++ 19 looks at the atomic again every two seconds, which turns a forgotten notify into a mere
// delay. The standard promises no such thing, so here a waiter sleeps until it is notified.
//
// A waiter reads a 32-bit word, checks its atomic, and then sleeps unless the word has changed. For
// an atomic<int> the word is the atomic itself. Any other type uses a counter that each notify
// bumps, which libc++ calls a monitor.
#include <limits.h>
#include <linux/futex.h>

#include "subject/abi/shim.h"
#include "subject/model/barrier.h"
#include "subject/model/futex.h"

#define OF_ANY "EPVKv"
#define OF_INT "EPVKNS_17__cxx_atomic_implIiNS_22__cxx_atomic_base_implIiEEEE"

int32_t libcxx_monitor(const void *atomic) __asm__("_ZNSt3__123__libcpp_atomic_monitor" OF_ANY);
void libcxx_wait(const void *atomic,
                 int32_t seen) __asm__("_ZNSt3__120__libcpp_atomic_wait" OF_ANY "i");
void libcxx_notify_one(const void *atomic) __asm__("_ZNSt3__123__cxx_atomic_notify_one" OF_ANY);
void libcxx_notify_all(const void *atomic) __asm__("_ZNSt3__123__cxx_atomic_notify_all" OF_ANY);

int32_t
libcxx_monitor_int(const int32_t *atomic) __asm__("_ZNSt3__123__libcpp_atomic_monitor" OF_INT);
void libcxx_wait_int(const int32_t *atomic,
                     int32_t seen) __asm__("_ZNSt3__120__libcpp_atomic_wait" OF_INT "i");
void libcxx_notify_one_int(const int32_t *atomic) __asm__(
    "_ZNSt3__123__cxx_atomic_notify_one" OF_INT);
void libcxx_notify_all_int(const int32_t *atomic) __asm__(
    "_ZNSt3__123__cxx_atomic_notify_all" OF_INT);

bool _ZNSt3__131__arrive_barrier_algorithm_baseEPNS_24__barrier_algorithm_baseEh(void *barrier,
                                                                                 uint8_t phase);

// Chosen by the atomic's offset within its page, since ASLR moves the rest of an address.
static int32_t *monitor_of(const void *atomic) {
    static int32_t monitors[64];
    return &monitors[(uintptr_t)atomic / 8 % (sizeof monitors / sizeof *monitors)];
}

static int32_t read_word(const int32_t *word, uintptr_t pc) {
    return rtk_self ? rtk_futex_read(rtk_self, word, pc) : __atomic_load_n(word, __ATOMIC_SEQ_CST);
}

static void wait_on(const void *atomic, const int32_t *word, int32_t seen, uintptr_t pc) {
    if (rtk_self)
        rtk_futex_await_notify(rtk_self, atomic, word, seen, pc);
    else
        RTK_SYSCALL(SYS_futex, word, FUTEX_WAIT_PRIVATE, seen);
}

static void notify(const void *atomic, int32_t *monitor, bool all, uintptr_t pc) {
    if (rtk_self) {
        rtk_futex_notify(rtk_self, atomic, monitor, all, pc);
        return;
    }
    if (monitor) __atomic_fetch_add(monitor, 1, __ATOMIC_SEQ_CST);
    RTK_SYSCALL(SYS_futex, monitor ? monitor : atomic, FUTEX_WAKE_PRIVATE, all ? INT_MAX : 1);
}

int32_t libcxx_monitor(const void *atomic) {
    return read_word(monitor_of(atomic), RTK_CALLER);
}

void libcxx_wait(const void *atomic, int32_t seen) {
    wait_on(atomic, monitor_of(atomic), seen, RTK_CALLER);
}

// Atomics share monitors, so libc++ too wakes every waiter here.
void libcxx_notify_one(const void *atomic) {
    notify(atomic, monitor_of(atomic), true, RTK_CALLER);
}

void libcxx_notify_all(const void *atomic) {
    notify(atomic, monitor_of(atomic), true, RTK_CALLER);
}

int32_t libcxx_monitor_int(const int32_t *atomic) {
    return read_word(atomic, RTK_CALLER);
}

void libcxx_wait_int(const int32_t *atomic, int32_t seen) {
    wait_on(atomic, atomic, seen, RTK_CALLER);
}

void libcxx_notify_one_int(const int32_t *atomic) {
    notify(atomic, NULL, false, RTK_CALLER);
}

void libcxx_notify_all_int(const int32_t *atomic) {
    notify(atomic, NULL, true, RTK_CALLER);
}

// True for the last thread to arrive.
bool _ZNSt3__131__arrive_barrier_algorithm_baseEPNS_24__barrier_algorithm_baseEh(void *barrier,
                                                                                 uint8_t phase) {
    RTK_CONTROLLED(_ZNSt3__131__arrive_barrier_algorithm_baseEPNS_24__barrier_algorithm_baseEh,
                   barrier, phase);
    return rtk_barrier_arrive(
        self, barrier,
        RTK_REAL(_ZNSt3__131__arrive_barrier_algorithm_baseEPNS_24__barrier_algorithm_baseEh),
        phase, pc);
}
