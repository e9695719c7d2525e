// What a profiler or a crash reporter gets wrong as it is taken down.
#define _GNU_SOURCE 1
#include "signals.h"

#include <sys/time.h>

static _Thread_local int *volatile samples;

static void sample(int number) {
    if (samples) ++*samples; // here
}

THREAD(be_sampled) {
    samples = calloc(1, sizeof *samples);
    sem_post(&semaphore);
    usleep(5000);
    if (data) mask(SIG_BLOCK, SIGPROF);
    free(samples);
    return NULL;
}

static void sample_once(void) {
    handle(SIGPROF, sample, 0);
    pthread_t thread = start(be_sampled);
    sem_wait(&semaphore);
    pthread_kill(thread, SIGPROF);
    join(thread);
}

CASE(a_sample_comes_as_its_thread_ends, "use-after-free") {
    sample_once();
}

CASE(a_thread_blocks_its_samples_before_it_ends, "ok") {
    data = true;
    sample_once();
}

static void profile(bool stops_timer) {
    handle(SIGPROF, tally, 0);
    setitimer(ITIMER_PROF, &(struct itimerval){{0, 10000}, {0, 10000}}, NULL); // here
    if (stops_timer) setitimer(ITIMER_PROF, &(struct itimerval){0}, NULL);
    signal(SIGPROF, SIG_DFL);
    for (int i = 0; i < 100; i++) {
        pthread_mutex_lock(&lock);
        pthread_mutex_unlock(&lock);
    }
}

CASE(a_profilers_timer_outlives_its_handler, "crash") {
    profile(false);
}

CASE(a_profilers_timer_stops_before_its_handler_goes, "ok") {
    profile(true);
}

static __attribute__((noinline)) void give_stack(bool frees) {
    enum { SIZE = 1 << 16 };
    stack_t stack = {.ss_sp = malloc(SIZE), .ss_size = SIZE};
    sigaltstack(&stack, NULL);
    if (frees) free(stack.ss_sp); // here
    handle(SIGUSR1, tally, SA_ONSTACK);
    raise(SIGUSR1);
}

CASE(a_stack_for_signals_is_no_leak, "ok") {
    give_stack(false);
}

CASE(a_stack_for_signals_is_freed_while_in_force, "use-after-free") {
    give_stack(true);
}

static void hand_over(int number) {
    sem_post(&semaphore);
    for (;;) pause();
}

THREAD(crash) {
    *samples = 1; // here
    return NULL;
}

CASE(another_thread_reports_a_crash_and_exits_well, "crash") {
    handle(SIGSEGV, hand_over, 0);
    start(crash);
    sem_wait(&semaphore);
    _exit(0);
}
