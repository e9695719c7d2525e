// weak.c: the program of weak.db. With an argument it reads unset memory, and without one it fails
// by a stale load.
#include <assert.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

static atomic_int asleep, jobs;
static int saw_job;

static void *work(void *unused) {
    atomic_store_explicit(&asleep, 1, memory_order_release);
    saw_job = atomic_load_explicit(&jobs, memory_order_acquire);
    return unused;
}

int main(int argc, char **argv) {
    (void)argv;
    int *coins = malloc(sizeof *coins);
    if (argc > 1) printf("%d\n", *coins); // NOLINT(clang-analyzer-core.CallAndMessage)
    free(coins);
    pthread_t thread;
    pthread_create(&thread, NULL, work, NULL);
    atomic_store_explicit(&jobs, 1, memory_order_release);
    int will_wake = atomic_load_explicit(&asleep, memory_order_acquire);
    pthread_join(thread, NULL);
    assert(will_wake || saw_job);
}
