// pthreads, semaphores, C11's threads, futexes and spin loops.
#define _GNU_SOURCE 1
#include <errno.h>
#include <linux/futex.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <sys/syscall.h>
#include <threads.h>
#include <unistd.h>

#include "cases.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t cond = PTHREAD_COND_INITIALIZER;
static pthread_rwlock_t rwlock = PTHREAD_RWLOCK_INITIALIZER;
static pthread_spinlock_t spinlock;
static pthread_barrier_t barrier;
static atomic_int flag, count;
static volatile int plain_flag;
int data, more_data; // Not static, or the compiler could drop them.

static pthread_t start(void *(*run)(void *)) {
    pthread_t thread;
    pthread_create(&thread, NULL, run, NULL);
    return thread;
}

static void twice(void *(*run)(void *)) {
    pthread_t other = start(run);
    run(NULL);
    pthread_join(other, NULL);
}

static struct timespec in_seconds(int seconds) {
    struct timespec time;
    clock_gettime(CLOCK_REALTIME, &time);
    time.tv_sec += seconds;
    return time;
}

#define THREAD(name) static void *name(__attribute__((unused)) void *argument)

THREAD(use_every_lock) {
    struct timespec later = in_seconds(10);
    assert(pthread_mutex_timedlock(&lock, &later) == 0);
    data++;
    pthread_mutex_unlock(&lock);
    while (pthread_mutex_trylock(&lock) != 0) continue;
    data++;
    pthread_mutex_unlock(&lock);
    pthread_barrier_wait(&barrier);
    assert(data == 4);
    pthread_barrier_wait(&barrier);
    assert(pthread_rwlock_timedwrlock(&rwlock, &later) == 0);
    data++;
    pthread_rwlock_unlock(&rwlock);
    pthread_rwlock_rdlock(&rwlock);
    assert(data > 4);
    pthread_rwlock_unlock(&rwlock);
    pthread_spin_lock(&spinlock);
    more_data++;
    pthread_spin_unlock(&spinlock);
    return NULL;
}

CASE(every_lock_orders, "ok") {
    pthread_barrier_init(&barrier, NULL, 2);
    pthread_spin_init(&spinlock, PTHREAD_PROCESS_PRIVATE);
    twice(use_every_lock);
    assert(data == 6 && more_data == 2);
}

THREAD(write_as_reader) {
    pthread_rwlock_rdlock(&rwlock);
    data++; // here
    pthread_rwlock_unlock(&rwlock);
    return NULL;
}

CASE(read_locks_order_nothing, "data-race") {
    twice(write_as_reader);
}

THREAD(time_out) {
    struct timespec later = in_seconds(3600);
    assert(pthread_mutex_timedlock(&lock, &later) == ETIMEDOUT);
    return NULL;
}

CASE(timed_forms_time_out, "ok") {
    pthread_mutex_lock(&lock);
    pthread_t thread = start(time_out);
    struct timespec soon = in_seconds(1);
    assert(pthread_tryjoin_np(thread, NULL) == EBUSY);
    assert(pthread_timedjoin_np(thread, NULL, &soon) == ETIMEDOUT);
    assert(pthread_join(thread, NULL) == 0);
    soon = in_seconds(1);
    while (pthread_cond_timedwait(&cond, &lock, &soon) == 0) continue;
    pthread_mutex_unlock(&lock);
    sem_t empty;
    sem_init(&empty, 0, 0);
    assert(sem_timedwait(&empty, &soon) == -1 && errno == ETIMEDOUT);
}

CASE(mutex_types_behave, "ok") {
    static pthread_mutex_t recursive = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
    static pthread_mutex_t checking = PTHREAD_ERRORCHECK_MUTEX_INITIALIZER_NP;
    assert(pthread_mutex_lock(&recursive) == 0 && pthread_mutex_lock(&recursive) == 0);
    assert(pthread_mutex_unlock(&checking) == EPERM);
    assert(pthread_mutex_lock(&checking) == 0);
    assert(pthread_mutex_lock(&checking) == EDEADLK);
    assert(pthread_join(pthread_self(), NULL) == EDEADLK);
}

CASE(destroyed_mutex, "use-after-dispose") {
    pthread_mutex_destroy(&lock);
    pthread_mutex_lock(&lock); // here
}

THREAD(announce) {
    pthread_mutex_lock(&lock);
    data = 1;
    pthread_cond_signal(&cond);
    pthread_mutex_unlock(&lock);
    return NULL;
}

CASE(spurious_wake_up, "assertion") {
    pthread_t thread = start(announce);
    pthread_mutex_lock(&lock);
    if (!data) pthread_cond_wait(&cond, &lock);
    assert(data); // here
    pthread_mutex_unlock(&lock);
    pthread_join(thread, NULL);
}

static sem_t tickets;

THREAD(queue_up) {
    int place = count++;
    sem_wait(&tickets);
    int nobody = 0;
    atomic_compare_exchange_strong(&flag, &nobody, place + 1);
    return NULL;
}

CASE(any_waiter_may_wake, "assertion") {
    sem_init(&tickets, 0, 0);
    start(queue_up);
    sleep(1);
    start(queue_up);
    sleep(1);
    sem_post(&tickets);
    sleep(1);
    assert(flag == 1); // here
}

static pthread_once_t once = PTHREAD_ONCE_INIT;
static pthread_key_t key;

static void count_and_free(void *memory) {
    pthread_mutex_lock(&lock);
    data++;
    pthread_mutex_unlock(&lock);
    free(memory);
}

static void make_key(void) {
    pthread_key_create(&key, count_and_free);
}

THREAD(exit_early) {
    pthread_once(&once, make_key);
    pthread_setspecific(key, malloc(1));
    pthread_cleanup_push(count_and_free, malloc(1));
    pthread_exit(&data);
    pthread_cleanup_pop(0);
    return NULL;
}

CASE(exit_runs_handlers_and_destructors, "ok") {
    pthread_t a = start(exit_early), b = start(exit_early);
    void *result;
    pthread_join(a, &result);
    pthread_join(b, NULL);
    assert(result == &data && data == 4);
}

THREAD(outlive_main) {
    sleep(1);
    abort(); // here
}

CASE(main_may_leave_first, "assertion") {
    pthread_detach(start(outlive_main));
    pthread_exit(NULL);
}

THREAD(wait_for_ever) {
    char *held = malloc(8);
    sem_wait(&tickets);
    free(held);
    return NULL;
}

CASE(a_blocked_thread_at_exit_is_no_fault, "ok") {
    sem_init(&tickets, 0, 0);
    pthread_detach(start(wait_for_ever));
    sleep(1);
}

static mtx_t c11_lock;
static cnd_t c11_cond;
static tss_t c11_key;

static void make_c11_key(void) {
    tss_create(&c11_key, free);
}

static int c11_worker(void *unused) {
    (void)unused;
    static once_flag c11_once = ONCE_FLAG_INIT;
    call_once(&c11_once, make_c11_key);
    tss_set(c11_key, malloc(1));
    thrd_sleep(&(struct timespec){.tv_sec = 100}, NULL);
    mtx_lock(&c11_lock);
    data++;
    cnd_broadcast(&c11_cond);
    mtx_unlock(&c11_lock);
    thrd_exit(-5);
}

CASE(c11_threads, "ok") {
    mtx_init(&c11_lock, mtx_timed);
    cnd_init(&c11_cond);
    thrd_t a, b;
    thrd_create(&a, c11_worker, NULL);
    thrd_create(&b, c11_worker, NULL);
    mtx_lock(&c11_lock);
    while (data < 2) cnd_wait(&c11_cond, &c11_lock);
    mtx_unlock(&c11_lock);
    int result;
    assert(thrd_join(a, &result) == thrd_success && result == -5 &&
           thrd_join(b, NULL) == thrd_success);
}

THREAD(use_futex_lock) {
    while (atomic_exchange(&flag, 1)) syscall(SYS_futex, &flag, FUTEX_WAIT_PRIVATE, 1, NULL);
    data++;
    flag = 0;
    syscall(SYS_futex, &flag, FUTEX_WAKE_PRIVATE, 1);
    return NULL;
}

CASE(futex_lock, "ok") {
    twice(use_futex_lock);
}

CASE(futex_never_woken, "deadlock") {
    while (!flag) syscall(SYS_futex, &flag, FUTEX_WAIT_PRIVATE, 0, NULL); // here
}

THREAD(publish_with_fence) {
    data = 1;
    atomic_thread_fence(memory_order_release);
    atomic_store_explicit(&flag, 1, memory_order_relaxed);
    return NULL;
}

CASE(fences_order, "ok") {
    pthread_t thread = start(publish_with_fence);
    while (!atomic_load_explicit(&flag, memory_order_relaxed)) continue;
    atomic_thread_fence(memory_order_acquire);
    assert(data == 1);
    pthread_join(thread, NULL);
}

CASE(one_fence_is_not_enough, "data-race") {
    start(publish_with_fence);
    while (!atomic_load_explicit(&flag, memory_order_relaxed)) continue;
    assert(data == 1); // here
}

THREAD(raise_flags_late) {
    sleep(600);
    pthread_mutex_lock(&lock);
    flag = plain_flag = 1;
    pthread_mutex_unlock(&lock);
    return NULL;
}

CASE(spin_on_a_sleeper, "ok") {
    pthread_t thread = start(raise_flags_late);
    while (!flag) continue;
    pthread_join(thread, NULL);
}

CASE(spin_under_a_lock, "ok") {
    pthread_t thread = start(raise_flags_late);
    for (bool up = false; !up;) {
        pthread_mutex_lock(&lock);
        up = flag;
        pthread_mutex_unlock(&lock);
    }
    pthread_join(thread, NULL);
}

CASE(spin_on_a_plain_flag, "data-race") {
    start(raise_flags_late);
    while (!plain_flag) continue; // here
}

THREAD(raise_flag_soon) {
    usleep(2000);
    flag = 1;
    return NULL;
}

CASE(spin_with_a_counter, "ok") {
    pthread_t thread = start(raise_flag_soon);
    for (unsigned spins = 0; !flag; spins++)
        if (spins > 50) sched_yield();
    pthread_join(thread, NULL);
}

CASE(spin_for_ever, "livelock") {
    while (!flag) sched_yield(); // here
}

CASE(plain_spin_for_ever, "livelock") {
    while (!plain_flag) continue; // here
}

// It writes no memory while it works, and so looks like a spin from outside.
THREAD(compute_in_registers) {
    unsigned sum = 0;
    for (unsigned i = 0; i < 3000 && !flag; i++) sum = sum * 31 + i;
    data = (int)sum;
    sem_post(&tickets);
    return NULL;
}

CASE(work_is_no_spin, "ok") {
    sem_init(&tickets, 0, 0);
    pthread_t thread = start(compute_in_registers);
    struct timespec guard = in_seconds(10);
    assert(sem_timedwait(&tickets, &guard) == 0);
    pthread_join(thread, NULL);
}

CASE(frame_limiter, "ok") {
    struct timespec begun, now;
    clock_gettime(CLOCK_MONOTONIC, &begun);
    pthread_t thread = start(raise_flag_soon);
    do clock_gettime(CLOCK_MONOTONIC, &now);
    while ((now.tv_sec - begun.tv_sec) * 1000000000 + now.tv_nsec - begun.tv_nsec < 4000000);
    pthread_join(thread, NULL);
}

THREAD(load_in_short_naps) {
    for (int i = 0; i < 100; i++) usleep(1000);
    flag = 1;
    return NULL;
}

CASE(lateness_does_not_add_up_past_a_guard, "ok") {
    pthread_t thread = start(load_in_short_naps);
    for (int frame = 0; !flag; frame++) {
        assert(frame < 120);
        usleep(16000);
    }
    pthread_join(thread, NULL);
}

THREAD(look_for_work) {
    for (unsigned victim = 1; !flag; sched_yield()) count = (int)(victim *= 69069);
    return NULL;
}

CASE(idle_workers_let_frames_pass, "ok") {
    pthread_t a = start(look_for_work), b = start(look_for_work);
    for (int frame = 0; frame < 20; frame++) usleep(16000);
    flag = 1;
    pthread_join(a, NULL);
    pthread_join(b, NULL);
}

THREAD(wait_for_data) {
    pthread_mutex_lock(&lock);
    while (!data) pthread_cond_wait(&cond, &lock);
    pthread_mutex_unlock(&lock);
    return NULL;
}

CASE(destroying_a_condition_with_a_waiter, "deadlock") {
    start(wait_for_data);
    sleep(1);
    pthread_cond_destroy(&cond); // here
}

static void on_signal(int number) {
    flag = number;
}

THREAD(block_signals) {
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, NULL);
    if (more_data) *(volatile int *)argument = 1; // here
    return NULL;
}

CASE(each_thread_has_its_own_signal_mask, "ok") {
    signal(SIGUSR1, on_signal);
    pthread_join(start(block_signals), NULL);
    raise(SIGUSR1);
    assert(flag == SIGUSR1);
}

CASE(a_fault_under_a_full_signal_mask, "crash") {
    more_data = 1;
    pthread_join(start(block_signals), NULL);
}

void __tsan_acquire(void *key);
void __tsan_release(void *key);

THREAD(publish_by_annotation) {
    data = 1;
    __tsan_release(&flag);
    atomic_store_explicit(&flag, 1, memory_order_relaxed);
    return NULL;
}

CASE(annotations_order, "ok") {
    start(publish_by_annotation);
    while (!atomic_load_explicit(&flag, memory_order_relaxed)) continue;
    __tsan_acquire(&flag);
    assert(data == 1);
}

CASE(a_sleep_takes_no_processor_time, "ok") {
    sleep(5);
    assert(clock() < CLOCKS_PER_SEC);
}
