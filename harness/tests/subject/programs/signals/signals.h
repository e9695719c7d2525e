// signals.h: what the cases about signals, timers and cancellation share.
#ifndef SIGNALS_H
#define SIGNALS_H

#include <errno.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <time.h>
#include <unistd.h>

#include "../cases.h"

#define THREAD(name) static void *name(void *argument)

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t cond = PTHREAD_COND_INITIALIZER;
static sem_t semaphore;
static pthread_t main_thread;
static volatile sig_atomic_t count;
static int data;

__attribute__((constructor)) static void set_up(void) {
    main_thread = pthread_self();
    sem_init(&semaphore, 0, 0);
}

static pthread_t start(void *(*body)(void *)) {
    pthread_t thread;
    assert(pthread_create(&thread, NULL, body, NULL) == 0);
    return thread;
}

static void *join(pthread_t thread) {
    void *result;
    assert(pthread_join(thread, &result) == 0);
    return result;
}

static void tally(int number) {
    count++;
}

static void handle(int number, void *handler, int flags) {
    struct sigaction action = {.sa_flags = flags};
    action.sa_handler = (void (*)(int))handler;
    assert(!sigaction(number, &action, NULL));
}

static sigset_t only(int number) {
    sigset_t set;
    sigemptyset(&set);
    if (number) sigaddset(&set, number);
    return set;
}

static sigset_t mask(int how, int number) {
    sigset_t set = only(number);
    assert(pthread_sigmask(how, &set, NULL) == 0);
    return set;
}

static bool is_blocked(int number) {
    sigset_t now;
    return pthread_sigmask(SIG_BLOCK, NULL, &now) == 0 && sigismember(&now, number);
}

static struct timespec in_seconds(int seconds) {
    struct timespec time;
    clock_gettime(CLOCK_REALTIME, &time);
    time.tv_sec += seconds;
    return time;
}

#endif
