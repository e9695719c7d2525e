// reuses.c: faults that need a freed block's address to come back, and one that doesn't.
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdbool.h>

#include "../programs/cases.h"

typedef struct job {
    int number;
} job;

static _Atomic(job *) current;
static atomic_int stage;

// Other reuses, which must not get the blame.
static void churn(void) {
    for (int i = 0; i < 3; i++) free(malloc(200));
}

static void await(int wanted) {
    while (stage != wanted) sched_yield();
}

static void *replace(void *unused) {
    await(1);
    free(atomic_exchange(&current, NULL)); // vacated by a swap
    current = calloc(1, sizeof(job));      // reused by a swap
    churn();
    stage = 2;
    return unused;
}

CASE(a_swap_takes_the_new_job_for_the_old, "assertion") {
    churn();
    current = calloc(1, sizeof(job));
    pthread_t other;
    pthread_create(&other, NULL, replace, NULL);
    job *seen = current;
    stage = 1;
    await(2);
    bool is_unchanged = atomic_compare_exchange_strong(&current, &seen, NULL);
    churn();
    assert(!is_unchanged);
    pthread_join(other, NULL);
}

static job *volatile last_drawn;

CASE(a_cache_is_keyed_by_address, "assertion") {
    churn();
    last_drawn = calloc(1, sizeof(job));
    free(last_drawn);                   // vacated by a cache
    job *next = calloc(1, sizeof(job)); // reused by a cache
    churn();
    assert(next != last_drawn);
    free(next);
}

CASE(the_fault_needs_no_reuse, "assertion") {
    for (int i = 0; i < 2; i++) {
        job *mine = calloc(1, sizeof(job));
        current = mine;
        atomic_compare_exchange_strong(&current, &mine, NULL);
        free(mine);
    }
    assert(current);
}
