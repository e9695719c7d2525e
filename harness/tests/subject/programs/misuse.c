// Locks that are misused, or that race with their own making or end, and ThreadSanitizer's
// annotations.
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <threads.h>
#include <unistd.h>

#include "cases.h"

enum { STATIC = 1, READ = 8, FAILED = 32, MANY_LEVELS = 64, ALL_LEVELS = 128 };

void __tsan_acquire(void *key);
void __tsan_mutex_create(void *lock, unsigned flags);
void __tsan_mutex_destroy(void *lock, unsigned flags);
void __tsan_mutex_pre_lock(void *lock, unsigned flags);
void __tsan_mutex_post_lock(void *lock, unsigned flags, int levels);
int __tsan_mutex_pre_unlock(void *lock, unsigned flags);
void __tsan_mutex_post_unlock(void *lock, unsigned flags);
void __tsan_mutex_pre_divert(void *lock, unsigned flags);
void __tsan_mutex_post_divert(void *lock, unsigned flags);
void __tsan_check_no_mutexes_held(void);
void AnnotateIgnoreSyncBegin(const char *file, int line);
void AnnotateIgnoreSyncEnd(const char *file, int line);
void AnnotateIgnoreReadsBegin(const char *file, int line);
void AnnotateBenignRaceSized(const char *file, int line, void *address, long size, const char *why);

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_mutex_t recursive = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
static pthread_rwlock_t rwlock = PTHREAD_RWLOCK_INITIALIZER;
static pthread_cond_t cond = PTHREAD_COND_INITIALIZER;
static pthread_spinlock_t spinlock;
static pthread_barrier_t barrier;
static sem_t semaphore;
static atomic_int own, is_done;
static int data;

// Each line that uses one of these is a function, so a site in it is on that line.
#define DOES(name, ...)                                \
    __attribute__((noinline)) static void name(void) { \
        __VA_ARGS__;                                   \
    }

static void *call(void *function) {
    ((void (*)(void))function)();
    atomic_store_explicit(&is_done, 1, memory_order_relaxed);
    return NULL;
}

// The second runs after the first and on another thread, with nothing to order the two.
static void one_then_other(void (*first)(void), void (*second)(void)) {
    pthread_t thread;
    pthread_create(&thread, NULL, call, (void *)first);
    while (!atomic_load_explicit(&is_done, memory_order_relaxed)) sched_yield();
    second();
    pthread_join(thread, NULL);
}

static void both(void (*first)(void), void (*second)(void)) {
    pthread_t thread;
    pthread_create(&thread, NULL, call, (void *)first);
    second();
    pthread_join(thread, NULL);
}

// clang-format off
DOES(nothing, (void)0)
DOES(count, data++)                                                                  // here
DOES(unlock_recursive, pthread_mutex_unlock(&recursive))                             // here
DOES(unlock_mutex, pthread_mutex_unlock(&mutex))                                     // here
DOES(unlock_rwlock, pthread_rwlock_unlock(&rwlock))                                  // here
DOES(unlock_spinlock, pthread_spin_unlock(&spinlock))                                // here
DOES(make_mutex, pthread_mutex_init(&mutex, NULL), pthread_mutex_lock(&mutex), unlock_mutex())
DOES(use_mutex, pthread_mutex_lock(&mutex), count(), unlock_mutex())                 // here
DOES(make_rwlock, pthread_rwlock_init(&rwlock, NULL))
DOES(use_rwlock, pthread_rwlock_rdlock(&rwlock), unlock_rwlock())                    // here
DOES(end_rwlock, pthread_rwlock_destroy(&rwlock))                                    // here
DOES(make_spinlock, pthread_spin_init(&spinlock, 0))
DOES(use_spinlock, pthread_spin_lock(&spinlock), unlock_spinlock())                  // here
DOES(make_semaphore, sem_init(&semaphore, 0, 0))
DOES(use_semaphore, sem_post(&semaphore))                                            // here
DOES(use_cond, pthread_cond_signal(&cond))                                           // here
DOES(end_cond, pthread_cond_destroy(&cond))
DOES(make_barrier, pthread_barrier_init(&barrier, NULL, 1))
DOES(use_barrier, pthread_barrier_wait(&barrier))                                    // here

CASE(a_mutex_is_used_before_its_init, "data-race") { one_then_other(make_mutex, use_mutex); }
CASE(a_rwlock_is_used_before_its_init, "data-race") { one_then_other(make_rwlock, use_rwlock); }
CASE(a_rwlock_is_used_after_its_destroy, "data-race") { one_then_other(use_rwlock, end_rwlock); }
CASE(a_spinlock_is_used_before_its_init, "data-race") { one_then_other(make_spinlock, use_spinlock); }
CASE(a_semaphore_is_used_before_its_init, "data-race") { one_then_other(make_semaphore, use_semaphore); }
CASE(a_signal_races_with_the_destroy, "data-race") { one_then_other(use_cond, end_cond); }
CASE(a_barrier_is_used_before_its_init, "data-race") { one_then_other(make_barrier, use_barrier); }
// clang-format on

static void use_every_lock(void) {
    use_mutex();
    use_rwlock();
    pthread_rwlock_rdlock(&rwlock);
    use_rwlock();
    unlock_rwlock();
    use_spinlock();
    use_semaphore();
    use_cond();
    for (int i = 0; i < 2; i++) pthread_mutex_lock(&recursive);
    for (int i = 0; i < 2; i++) unlock_recursive();
    __tsan_check_no_mutexes_held();
    // The thread that a barrier singles out may destroy it at once, and make another.
    if (pthread_barrier_wait(&barrier)) pthread_barrier_destroy(&barrier), make_barrier();
}

CASE(every_lock_is_made_used_and_destroyed_in_order, "ok") {
    make_mutex(), make_rwlock(), make_spinlock(), make_semaphore();
    pthread_barrier_init(&barrier, NULL, 2);
    both(use_every_lock, use_every_lock);
    end_rwlock(), end_cond();
    assert(!pthread_mutex_destroy(&mutex) && !pthread_spin_destroy(&spinlock));
}

CASE(another_thread_unlocks_a_mutex, "lock-misuse") {
    pthread_mutex_lock(&mutex);
    both(unlock_mutex, nothing);
}

static void lock_mutex(void) {
    pthread_mutex_lock(&mutex);
}

CASE(a_mutex_is_used_as_a_signal, "lock-misuse") {
    lock_mutex();
    both(unlock_mutex, lock_mutex);
}

CASE(another_thread_unlocks_a_recursive_mutex, "lock-misuse") {
    pthread_mutex_lock(&recursive);
    both(unlock_recursive, nothing);
}

CASE(another_thread_unlocks_a_read_lock, "lock-misuse") {
    pthread_rwlock_rdlock(&rwlock);
    both(unlock_rwlock, nothing);
}

CASE(another_thread_unlocks_a_spinlock, "lock-misuse") {
    make_spinlock();
    pthread_spin_lock(&spinlock);
    both(unlock_spinlock, nothing);
}

CASE(a_mutex_is_unlocked_twice, "lock-misuse") {
    use_mutex();
    unlock_mutex();
}

CASE(a_rwlock_is_unlocked_twice, "lock-misuse") {
    use_rwlock();
    unlock_rwlock();
}

CASE(a_stream_is_unlocked_while_free, "lock-misuse") {
    funlockfile(stdout); // here
}

CASE(a_wait_is_given_a_free_mutex, "lock-misuse") {
    pthread_cond_wait(&cond, &mutex); // here
}

CASE(a_held_c11_mutex_is_destroyed, "lock-misuse") {
    mtx_t it;
    mtx_init(&it, mtx_recursive);
    mtx_lock(&it);
    mtx_destroy(&it); // here
}

CASE(a_held_rwlock_is_destroyed, "lock-misuse") {
    pthread_rwlock_wrlock(&rwlock);
    end_rwlock();
}

static void end_barrier_late(void) {
    sleep(10);
    pthread_barrier_destroy(&barrier);
}

CASE(an_awaited_barrier_is_destroyed, "lock-misuse") {
    pthread_barrier_init(&barrier, NULL, 2);
    both(use_barrier, end_barrier_late);
}

CASE(a_barrier_is_never_made, "lock-misuse") {
    pthread_barrier_wait(&barrier); // here
}

CASE(a_destroyed_barrier_is_waited_at, "use-after-dispose") {
    pthread_barrier_init(&barrier, NULL, 1);
    pthread_barrier_destroy(&barrier);
    pthread_barrier_wait(&barrier); // here
}

CASE(a_barrier_is_made_again, "ok") {
    for (int i = 0; i < 2; i++) {
        pthread_barrier_init(&barrier, NULL, 1);
        pthread_barrier_wait(&barrier);
        pthread_barrier_destroy(&barrier);
    }
}

// A lock of the program's own.

static int try_own(void) {
    __tsan_mutex_pre_lock(&own, 0);
    int is_taken = !atomic_exchange(&own, 1);
    __tsan_mutex_post_lock(&own, is_taken ? 0 : FAILED, 0); // here
    return is_taken;
}

static void unlock_own(unsigned flags) {
    __tsan_mutex_pre_unlock(&own, flags); // here
    own = 0;
    __tsan_mutex_post_unlock(&own, flags);
}

static void use_own(void) {
    while (!try_own()) sched_yield();
    count();
    __tsan_mutex_post_lock(&own, MANY_LEVELS, 2);
    assert(__tsan_mutex_pre_unlock(&own, ALL_LEVELS) == 3);
    own = 0;
    __tsan_mutex_post_unlock(&own, 0);
}

CASE(an_annotated_lock_orders, "ok") {
    __tsan_mutex_create(&own, 0);
    both(use_own, use_own);
    __tsan_mutex_destroy(&own, 0);
    __tsan_mutex_create(&own, STATIC);
    try_own();
    __tsan_mutex_destroy(&own, 0);
    unlock_own(0);
}

static void count_diverted(void) {
    __tsan_mutex_pre_lock(&own, 0);
    __tsan_mutex_pre_divert(&own, 0);
    count();
    __tsan_mutex_post_divert(&own, 0);
    __tsan_mutex_post_lock(&own, FAILED, 0);
}

static void count_ignoring_the_mutex(void) {
    AnnotateIgnoreSyncBegin("", 0);
    use_mutex();
    AnnotateIgnoreSyncEnd("", 0);
}

// clang-format off
DOES(count_and_hold_own, use_own(), try_own())
DOES(fail_and_count, try_own(), count())
DOES(take_own_regardless, own = 0, try_own())
DOES(begin_ignoring, AnnotateIgnoreReadsBegin("", 0)) // here

CASE(a_failed_try_orders_nothing, "data-race") { one_then_other(count_and_hold_own, fail_and_count); }
CASE(diverted_code_is_judged, "data-race") { both(count_diverted, count_diverted); }
CASE(an_ignored_mutex_orders_nothing, "data-race") { both(count_ignoring_the_mutex, use_mutex); }
CASE(an_annotated_lock_lets_two_in, "lock-misuse") { try_own(), both(take_own_regardless, nothing); }
CASE(an_annotated_lock_is_given_in_the_wrong_mode, "lock-misuse") { try_own(), unlock_own(READ); }
CASE(a_held_annotated_lock_is_destroyed, "lock-misuse") { try_own(), __tsan_mutex_destroy(&own, 0); }
CASE(a_lock_is_held_where_none_may_be, "lock-misuse") { try_own(), __tsan_check_no_mutexes_held(); }
CASE(a_thread_ends_while_it_ignores, "lock-misuse") { both(begin_ignoring, nothing); }
// clang-format on

static void count_and_release(void) {
    count();
    atomic_fetch_add_explicit(&own, 1, memory_order_release);
}

static void acquire_and_count(void) {
    __tsan_acquire(&own);
    count();
}

CASE(an_annotation_acquires_what_an_atomic_released, "ok") {
    one_then_other(count_and_release, acquire_and_count);
}

static void release_in_handler(int number) {
    (void)number;
    count_and_release();
}

static void raise_while_ignoring(void) {
    AnnotateIgnoreSyncBegin("", 0);
    raise(SIGUSR1);
    AnnotateIgnoreSyncEnd("", 0);
}

CASE(a_handler_is_not_ignored_with_the_code_that_it_interrupts, "ok") {
    signal(SIGUSR1, release_in_handler);
    one_then_other(raise_while_ignoring, acquire_and_count);
}

static _Alignas(8) volatile int pair[2];

// clang-format off
DOES(write_first, pair[0] = 1)
DOES(write_second, pair[1] = 1) // here
// clang-format on

CASE(a_benign_race_is_not_reported, "ok") {
    AnnotateBenignRaceSized("", 0, (void *)pair, sizeof *pair, "");
    both(write_first, write_first);
}

CASE(a_race_beside_a_benign_one_is_reported, "data-race") {
    AnnotateBenignRaceSized("", 0, (void *)pair, sizeof *pair, "");
    both(write_second, write_second);
}
