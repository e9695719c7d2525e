// Cancellation, robust mutexes, and objects that other processes share.
#define _GNU_SOURCE 1
#include <fcntl.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>

#include "signals.h"

static void cancel(pthread_t thread) {
    assert(pthread_cancel(thread) == 0 && join(thread) == PTHREAD_CANCELED);
}

THREAD(poll_pad) {
    for (int *polls = argument;; usleep(4000)) ++*polls; // here
}

static void stop_polling(bool joins) {
    int *polls = calloc(1, sizeof *polls);
    pthread_t input;
    pthread_create(&input, NULL, poll_pad, polls);
    usleep(10000);
    pthread_cancel(input);
    joins ? pthread_join(input, NULL) : pthread_detach(input);
    free(polls);
}

CASE(a_cancelled_thread_is_not_joined, "data-race") {
    stop_polling(false);
}

CASE(a_cancelled_thread_is_joined, "ok") {
    stop_polling(true);
}

static void unlock(void *mutex) {
    assert(pthread_mutex_trylock(mutex) == EBUSY);
    pthread_mutex_unlock(mutex);
}

THREAD(consume) {
    pthread_mutex_lock(&lock);
    pthread_cleanup_push(unlock, &lock);
    while (!data) pthread_cond_wait(&cond, &lock);
    data--;
    pthread_cleanup_pop(true);
    return NULL;
}

THREAD(consume_with_no_cleanup) {
    pthread_mutex_lock(&lock);
    for (;;) pthread_cond_wait(&cond, &lock);
}

CASE(a_cancelled_waiter_keeps_its_lock, "deadlock") {
    cancel(start(consume_with_no_cleanup));
    pthread_mutex_lock(&lock); // here
}

static void produce(void) {
    pthread_mutex_lock(&lock);
    data++;
    pthread_cond_signal(&cond);
    pthread_mutex_unlock(&lock);
}

CASE(a_cancelled_waiter_swallows_no_wake_up, "ok") {
    pthread_t first = start(consume), second = start(consume);
    produce();
    pthread_cancel(first);
    if (join(first) != PTHREAD_CANCELED) produce();
    join(second);
}

THREAD(wait_on_semaphore) {
    sem_wait(&semaphore);
    return NULL;
}

THREAD(wait_for_signal) {
    pause();
    return NULL;
}

THREAD(wait_for_main) {
    return join(main_thread);
}

THREAD(test_often) {
    for (;;) pthread_testcancel();
}

CASE(each_wait_is_a_cancellation_point, "ok") {
    cancel(start(wait_on_semaphore));
    cancel(start(wait_for_signal));
    cancel(start(wait_for_main));
    cancel(start(test_often));
}

THREAD(take_lock) {
    pthread_mutex_lock(&lock); // here
    return NULL;
}

CASE(a_lock_is_no_cancellation_point, "deadlock") {
    pthread_mutex_lock(&lock);
    cancel(start(take_lock));
}

THREAD(finish_first) {
    int old;
    assert(!pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &old) && old == PTHREAD_CANCEL_ENABLE);
    assert(usleep(1000) == 0);
    data = 1;
    pthread_setcancelstate(old, NULL);
    return wait_on_semaphore(NULL);
}

CASE(a_thread_holds_off_its_cancellation, "ok") {
    cancel(start(finish_first));
    assert(data == 1);
}

static volatile int left, right;

THREAD(compute) {
    pthread_setcanceltype(PTHREAD_CANCEL_ASYNCHRONOUS, NULL);
    left = 1;
    right = 1;
    while (!count) continue;
    return NULL;
}

CASE(an_asynchronous_cancellation_ends_a_spin, "ok") {
    pthread_t thread = start(compute);
    usleep(1000);
    cancel(thread);
}

CASE(an_asynchronous_cancellation_tears_an_update, "assertion") {
    cancel(start(compute));
    assert(left == right); // here
}

THREAD(cancel_main) {
    cancel(main_thread);
    return NULL;
}

CASE(main_is_cancelled, "ok") {
    start(cancel_main);
    sleep(100);
    abort();
}

// Robust mutexes.

static void make_robust(void) {
    pthread_mutexattr_t robust;
    pthread_mutexattr_init(&robust);
    pthread_mutexattr_setrobust(&robust, PTHREAD_MUTEX_ROBUST);
    pthread_mutex_init(&lock, &robust);
}

THREAD(die_with_lock) {
    pthread_mutex_lock(&lock);
    sem_post(&semaphore);
    data = 1;
    pthread_cond_signal(&cond);
    return NULL;
}

CASE(a_robust_lock_says_that_its_owner_died, "ok") {
    make_robust();
    join(start(take_lock));
    assert(pthread_mutex_trylock(&lock) == EOWNERDEAD);
    assert(!pthread_mutex_consistent(&lock) && pthread_mutex_consistent(&lock) == EINVAL);
    assert(!pthread_mutex_unlock(&lock) && !pthread_mutex_lock(&lock));
}

CASE(an_owners_death_wakes_and_orders_a_waiter, "ok") {
    make_robust();
    pthread_t owner = start(die_with_lock);
    sem_wait(&semaphore);
    assert(pthread_mutex_lock(&lock) == EOWNERDEAD && data == 1);
    join(owner);
}

THREAD(find_it_ruined) {
    assert(pthread_mutex_lock(&lock) == ENOTRECOVERABLE);
    return NULL;
}

CASE(a_robust_lock_that_nobody_mends_is_ruined, "ok") {
    make_robust();
    join(start(take_lock));
    join(start(take_lock));
    assert(pthread_mutex_lock(&lock) == EOWNERDEAD);
    pthread_t waiter = start(find_it_ruined);
    pthread_mutex_unlock(&lock);
    join(waiter);
    assert(pthread_mutex_trylock(&lock) == ENOTRECOVERABLE && !pthread_mutex_destroy(&lock));
}

CASE(a_condition_wait_says_that_the_owner_died, "ok") {
    make_robust();
    pthread_mutex_lock(&lock);
    pthread_t owner = start(die_with_lock);
    int error = 0;
    while (!error) error = pthread_cond_wait(&cond, &lock);
    assert(error == EOWNERDEAD && data == 1);
    join(owner);
}

CASE(a_caller_forgets_that_an_owner_may_die, "assertion") {
    make_robust();
    pthread_t owner = start(take_lock);
    assert(pthread_mutex_lock(&lock) == 0); // here
    pthread_mutex_unlock(&lock);
    join(owner);
}

// Other processes. A child that runs the program's code is beyond retake in any case.

typedef struct shared {
    sem_t semaphore;
    pthread_mutex_t lock;
    pthread_cond_t cond;
    int is_ready;
} shared;

static shared *share(void) {
    shared *it = mmap(NULL, sizeof *it, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    sem_init(&it->semaphore, true, 0);
    pthread_mutexattr_t for_lock;
    pthread_mutexattr_init(&for_lock);
    pthread_mutexattr_setpshared(&for_lock, PTHREAD_PROCESS_SHARED);
    pthread_mutexattr_setrobust(&for_lock, PTHREAD_MUTEX_ROBUST);
    pthread_mutex_init(&it->lock, &for_lock);
    pthread_condattr_t for_cond;
    pthread_condattr_init(&for_cond);
    pthread_condattr_setpshared(&for_cond, PTHREAD_PROCESS_SHARED);
    pthread_cond_init(&it->cond, &for_cond);
    return it;
}

static void become_true(void) {
    execlp("true", "true", NULL);
    _exit(1);
}

CASE(a_child_posts_a_semaphore_in_time, "ok") {
    shared *it = share();
    if (fork() == 0) usleep(500), sem_post(&it->semaphore), become_true();
    struct timespec limit = in_seconds(60);
    assert(sem_timedwait(&it->semaphore, &limit) == 0);
    wait(NULL);
}

CASE(a_child_signals_a_condition_and_dies_with_the_lock, "ok") {
    shared *it = share();
    pthread_mutex_lock(&it->lock);
    if (fork() == 0) {
        pthread_mutex_lock(&it->lock);
        it->is_ready = true;
        pthread_cond_signal(&it->cond);
        become_true();
    }
    int error = 0;
    while (!it->is_ready) error = pthread_cond_wait(&it->cond, &it->lock);
    assert(error == EOWNERDEAD && !pthread_mutex_consistent(&it->lock));
    wait(NULL);
}

CASE(a_child_has_gone_without_posting, "inconclusive: another process") {
    shared *it = share();
    if (fork() == 0) become_true();
    wait(NULL);
    sem_wait(&it->semaphore);
}

CASE(shared_memory_with_nobody_to_share_it_deadlocks, "deadlock") {
    sem_wait(&share()->semaphore); // here
}

static void note_child(int number, siginfo_t *info, void *context) {
    assert(info->si_code == CLD_EXITED && waitpid(info->si_pid, NULL, 0) == info->si_pid);
    count++;
}

CASE(a_childs_end_is_signalled, "ok") {
    handle(SIGCHLD, note_child, SA_SIGINFO);
    mask(SIG_BLOCK, SIGCHLD);
    pid_t child;
    assert(!posix_spawnp(&child, "true", NULL, NULL, (char *[]){"true", NULL}, environ));
    sigset_t none = only(0);
    while (!count) sigsuspend(&none);
}
