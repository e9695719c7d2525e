// A job library that synchronises only by atomics. The tests build it without retake.
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>

typedef void job(void);

static _Atomic(job *) pending;
static _Atomic(int *) mailbox;

static void *work(void *unused) {
    while (!pending) sched_yield();
    pending();
    pending = NULL;
    return unused;
}

void pool_run(job *it, job *meanwhile) {
    pthread_t worker;
    pthread_create(&worker, NULL, work, NULL);
    pthread_detach(worker);
    meanwhile();
    pending = it;
    while (pending) sched_yield();
}

void mailbox_put(int *item) {
    mailbox = item;
}

int *mailbox_get(void) {
    return mailbox;
}
