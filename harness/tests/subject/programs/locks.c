// Locks whose state libc keeps where it likes: used before control, made again, or of each kind.
#define _GNU_SOURCE 1
#include <errno.h>
#include <pthread.h>
#include <time.h>
#include <unistd.h>

#include "cases.h"

#define THREAD(name) static void *name(__attribute__((unused)) void *argument)

static pthread_rwlock_t early_rwlock = PTHREAD_RWLOCK_INITIALIZER;
static pthread_mutex_t early_mutex;
static pthread_cond_t early_cond;
static pthread_barrier_t early_barrier;

// This runs before retake takes control, as a shared library's constructor does.
static void make_early(void) {
    pthread_rwlock_wrlock(&early_rwlock);
    pthread_rwlock_unlock(&early_rwlock);
    pthread_mutexattr_t recursive;
    pthread_mutexattr_init(&recursive);
    pthread_mutexattr_settype(&recursive, PTHREAD_MUTEX_RECURSIVE);
    pthread_mutex_init(&early_mutex, &recursive);
    pthread_condattr_t monotonic;
    pthread_condattr_init(&monotonic);
    pthread_condattr_setclock(&monotonic, CLOCK_MONOTONIC);
    pthread_cond_init(&early_cond, &monotonic);
    pthread_cond_signal(&early_cond);
    pthread_barrier_init(&early_barrier, NULL, 2);
}

__attribute__((section(".preinit_array"), used)) static void (*const early)(void) = make_early;

int count;

static void twice(void *(*run)(void *)) {
    pthread_t other;
    pthread_create(&other, NULL, run, NULL);
    run(NULL);
    pthread_join(other, NULL);
}

THREAD(use_early_locks) {
    pthread_rwlock_wrlock(&early_rwlock);
    count++;
    pthread_rwlock_unlock(&early_rwlock);
    pthread_barrier_wait(&early_barrier);
    pthread_mutex_lock(&early_mutex);
    pthread_mutex_lock(&early_mutex);
    pthread_mutex_unlock(&early_mutex);
    assert(count++ >= 2);
    pthread_mutex_unlock(&early_mutex);
    return NULL;
}

CASE(locks_from_before_control_work, "ok") {
    twice(use_early_locks);
}

static void wait_a_second(pthread_cond_t *cond, clockid_t clock) {
    pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
    struct timespec due, now;
    clock_gettime(clock, &due);
    due.tv_sec++;
    pthread_mutex_lock(&mutex);
    while (pthread_cond_timedwait(cond, &mutex, &due) == 0) continue;
    clock_gettime(clock, &now);
    assert(now.tv_sec >= due.tv_sec && now.tv_sec <= due.tv_sec + 1);
    // It stays locked, and the next call makes another at the same address.
}

CASE(a_timed_wait_goes_by_its_own_clock, "ok") {
    wait_a_second(&early_cond, CLOCK_MONOTONIC);
    early_cond = (pthread_cond_t)PTHREAD_COND_INITIALIZER;
    wait_a_second(&early_cond, CLOCK_REALTIME);
}

CASE(a_checking_mutex_gives_its_errors, "ok") {
    pthread_mutex_t mutex = PTHREAD_ERRORCHECK_MUTEX_INITIALIZER_NP;
    assert(pthread_mutex_unlock(&mutex) == EPERM);
    assert(pthread_mutex_lock(&mutex) == 0);
    assert(pthread_mutex_lock(&mutex) == EDEADLK);
    assert(pthread_mutex_destroy(&mutex) == EBUSY);
    assert(pthread_mutex_unlock(&mutex) == 0);
    assert(pthread_mutex_destroy(&mutex) == 0);
    mutex = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    assert(pthread_mutex_lock(&mutex) == 0);
}

THREAD(lock_and_leave) {
    pthread_mutex_lock(&early_mutex); // here
    return NULL;
}

CASE(the_next_thread_does_not_inherit_a_lock, "deadlock") {
    for (int i = 0; i < 2; i++) {
        pthread_t thread;
        pthread_create(&thread, NULL, lock_and_leave, NULL);
        pthread_join(thread, NULL);
    }
}

static pthread_rwlock_t writers_first = PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP;

THREAD(write_once) {
    pthread_rwlock_wrlock(argument);
    pthread_rwlock_unlock(argument);
    return NULL;
}

static void read_twice(pthread_rwlock_t *lock) {
    pthread_t writer;
    pthread_rwlock_rdlock(lock);
    pthread_create(&writer, NULL, write_once, lock);
    usleep(1000);
    pthread_rwlock_rdlock(lock); // here
    pthread_rwlock_unlock(lock);
    pthread_rwlock_unlock(lock);
    pthread_join(writer, NULL);
}

CASE(a_second_read_lock_waits_behind_a_writer, "deadlock") {
    read_twice(&writers_first);
}

CASE(a_second_read_lock_passes_a_writer_by_default, "ok") {
    read_twice(&early_rwlock);
}
