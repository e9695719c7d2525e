// Each case is a race to a retake that can't see pool.c. Only the last two really race.
#include <pthread.h>
#include <sched.h>

#include "../../subject/programs/cases.h"

void pool_run(void (*job)(void), void (*meanwhile)(void));
void mailbox_put(int *item);
int *mailbox_get(void);

int mesh;

static void build(void) {
    mesh++;
}

CASE(the_library_runs_a_job, "ok") {
    pool_run(build, build);
}

static __attribute__((noinline)) void descend(volatile int depth) {
    depth ? descend(depth - 1) : build();
}

static void build_far_down(void) {
    descend(40);
}

CASE(the_job_has_a_deep_stack, "ok") {
    pool_run(build_far_down, build_far_down);
}

static __attribute__((noinline)) int *receive(void) {
    while (!mailbox_get()) sched_yield();
    return mailbox_get();
}

static void *consume(void *unused) {
    ++*receive();
    return unused;
}

CASE(the_library_carries_a_message, "ok") {
    pthread_t consumer;
    pthread_create(&consumer, NULL, consume, NULL);
    build();
    mailbox_put(&mesh);
    pthread_join(consumer, NULL);
}

// Neither compiler gives this a hook.
__attribute__((noinline)) int twice(int value) {
    return value * 2;
}

static void *scribble(void *unused) {
    mesh = twice(mesh) + atoi("1");
    return unused;
}

static void race(void) {
    pthread_t other;
    pthread_create(&other, NULL, scribble, NULL);
    scribble(NULL);
    pthread_join(other, NULL);
}

CASE(neither_thread_uses_the_library, "data-race") {
    race();
}

CASE(only_one_thread_uses_the_library, "data-race") {
    mailbox_put(&mesh);
    race();
}
