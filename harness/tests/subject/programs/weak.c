// weak.c: bugs that need a weak outcome of an atomic, and correct code that is close to them.
#include <linux/futex.h>
#include <linux/membarrier.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdint.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "cases.h"

#define GET(it) atomic_load_explicit(&(it), memory_order_relaxed)
#define SET(it, value) atomic_store_explicit(&(it), value, memory_order_relaxed)

static atomic_int asleep, jobs, ready;
static int saw_job;

static void beside(void *(*other)(void *), void (*own)(void)) {
    pthread_t thread;
    pthread_create(&thread, NULL, other, NULL);
    own();
    pthread_join(thread, NULL);
}

// Each thread stores, passes its barrier, and loads what the other stores.
#define HANDSHAKE(name, workers_barrier, mains_barrier)       \
    static int name##_will_wake;                              \
    static void *name##_worker(void *unused) {                \
        SET(asleep, 1);                                       \
        workers_barrier;                                      \
        saw_job = GET(jobs);                                  \
        return unused;                                        \
    }                                                         \
    __attribute__((noinline)) static void name##_post(void) { \
        SET(jobs, 1);                                         \
        mains_barrier;                                        \
        name##_will_wake = GET(asleep);                       \
    }                                                         \
    static int name(void) {                                   \
        beside(name##_worker, name##_post);                   \
        return name##_will_wake || saw_job;                   \
    }

#define COMPILER_ONLY atomic_signal_fence(memory_order_seq_cst)
#define FULL atomic_thread_fence(memory_order_seq_cst)
#define HALF atomic_thread_fence(memory_order_acq_rel)
#ifdef __x86_64__
#define INTRINSIC __builtin_ia32_mfence()
#define ASSEMBLY __asm__ volatile("lock; addl $0, -4(%%rsp)" ::: "memory", "cc")
#else
#define INTRINSIC __asm__ volatile("dsb sy" ::: "memory")
#define ASSEMBLY __asm__ volatile("dmb ish" ::: "memory")
#endif

__attribute__((noinline)) static void wrapped_barrier(void) {
    INTRINSIC;
}

HANDSHAKE(with_no_fence, COMPILER_ONLY, COMPILER_ONLY)
HANDSHAKE(with_half_fences, HALF, HALF)
HANDSHAKE(with_one_fence, FULL, COMPILER_ONLY)
HANDSHAKE(with_full_fences, FULL, FULL)
HANDSHAKE(with_assembly, ASSEMBLY, INTRINSIC)
HANDSHAKE(with_a_wrapper, wrapped_barrier(), FULL)
HANDSHAKE(with_membarrier, COMPILER_ONLY,
          syscall(SYS_membarrier, MEMBARRIER_CMD_PRIVATE_EXPEDITED, 0))

CASE(a_handshake_with_no_fence, "assertion") {
    assert(with_no_fence()); // here
}

CASE(a_handshake_with_acq_rel_fences, "assertion") {
    assert(with_half_fences()); // here
}

CASE(a_handshake_with_a_fence_on_one_side, "assertion") {
    assert(with_one_fence()); // here
}

CASE(a_handshake_with_seq_cst_fences, "ok") {
    assert(with_full_fences());
}

CASE(a_handshake_with_barriers_in_assembly, "ok") {
    assert(with_assembly());
}

CASE(a_handshake_with_a_barrier_in_a_function, "ok") {
    assert(with_a_wrapper());
}

CASE(a_handshake_with_membarrier, "ok") {
    syscall(SYS_membarrier, MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED, 0);
    assert(with_membarrier());
}

static void *post_job(void *unused) {
    SET(jobs, 1);
    SET(ready, 1);
    syscall(SYS_futex, &ready, FUTEX_WAKE_PRIVATE, 1);
    return unused;
}

static void spin_for_job(void) {
    while (!GET(ready)) {
    }
    while (!GET(jobs)) {
    }
}

CASE(a_relaxed_spin_ends, "ok") {
    beside(post_job, spin_for_job);
}

static void sleep_until_ready(void) {
    while (!GET(ready)) syscall(SYS_futex, &ready, FUTEX_WAIT_PRIVATE, 0, NULL);
}

CASE(a_futex_sees_the_last_store, "ok") {
    beside(post_job, sleep_until_ready);
}

static void sleep_long(void) {
    sleep(5);
    assert(GET(jobs) == 1);
}

CASE(a_long_sleep_sees_a_store, "ok") {
    beside(post_job, sleep_long);
}

static void *count_up(void *unused) {
    for (int i = 0; i < 40; i++) atomic_fetch_add_explicit(&jobs, 1, memory_order_relaxed);
    return unused;
}

static void watch_and_count(void) {
    for (int i = 0, last = 0; i < 40; i++) {
        int now = GET(jobs);
        assert(now >= last);
        while (!atomic_compare_exchange_weak_explicit(&jobs, &now, now + 1, memory_order_relaxed,
                                                      memory_order_relaxed)) {
        }
        last = now + 1;
    }
}

CASE(a_relaxed_count_loses_nothing_and_never_goes_back, "ok") {
    beside(count_up, watch_and_count);
    assert(GET(jobs) == 80);
}

static void *stay_idle(void *unused) {
    return unused;
}

static void swap_once(void) {
    int none = 0;
    assert(atomic_compare_exchange_weak(&jobs, &none, 1)); // here
}

CASE(a_weak_swap_outside_a_loop, "assertion") {
    beside(stay_idle, swap_once);
}

static void swap_strongly(void) {
    int none = 0;
    assert(atomic_compare_exchange_strong(&jobs, &none, 1));
}

CASE(a_strong_swap_outside_a_loop, "ok") {
    beside(stay_idle, swap_strongly);
}

static union {
    _Atomic uint64_t whole;
    _Atomic uint32_t halves[2];
} ticket;

static void *take_halves(void *unused) {
    for (int i = 0; i < 3; i++)
        atomic_fetch_add_explicit(&ticket.halves[1], 1, memory_order_relaxed);
    return unused;
}

static void take_wholes(void) {
    for (int i = 0; i < 3; i++) atomic_fetch_add_explicit(&ticket.whole, 1, memory_order_relaxed);
}

CASE(atomics_of_two_sizes_share_a_word, "ok") {
    beside(take_halves, take_wholes);
    assert(GET(ticket.halves[0]) == 3 && GET(ticket.halves[1]) == 3);
}

static atomic_int *slot;

static void *fill_slot(void *unused) {
    SET(*slot, 7);
    SET(*slot, 0);
    return unused;
}

static void read_slot(void) {
    assert(GET(*slot) == 0);
}

CASE(a_new_atomic_at_an_old_address_has_no_past, "ok") {
    slot = calloc(1, sizeof *slot);
    beside(fill_slot, swap_strongly);
    free(slot);
    slot = calloc(1, sizeof *slot);
    beside(stay_idle, read_slot);
    free(slot);
}

static atomic_int *_Atomic counter;

static void *count_once(void *unused) {
    atomic_fetch_add(atomic_load(&counter), 1); // here
    return unused;
}

static void offer_counter(void) {
    atomic_store(&counter, &jobs);
}

CASE(an_atomic_is_used_too_early, "crash") {
    beside(count_once, offer_counter);
}
