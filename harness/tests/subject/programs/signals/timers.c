// Timers that send a signal or start a thread.
#define _GNU_SOURCE 1
#include <sys/time.h>

#include "signals.h"

static void tick_every(int which, long span_us) {
    assert(!setitimer(which, &(struct itimerval){{0, span_us}, {0, span_us}}, NULL));
}

static timer_t set_timer(struct sigevent event, long span_ms, long interval_ms) {
    timer_t timer;
    assert(!timer_create(CLOCK_MONOTONIC, &event, &timer));
    struct itimerspec value = {{0, interval_ms * 1000000}, {0, span_ms * 1000000}};
    assert(!timer_settime(timer, 0, &value, NULL));
    return timer;
}

CASE(an_alarm_that_comes_due_kills, "crash") {
    alarm(5); // here
    sleep(6);
}

CASE(an_alarm_kills_a_pause, "crash") {
    alarm(1); // here
    pause();
}

CASE(an_alarm_is_called_off, "ok") {
    assert(alarm(5) == 0 && alarm(1) == 5 && alarm(0) == 1);
    usleep(1200000);
}

CASE(a_timer_is_never_late_for_a_sleep, "ok") {
    handle(SIGALRM, tally, 0);
    ualarm(500000, 0);
    assert(usleep(510000) == -1 && errno == EINTR && count == 1);
}

static void wait_for_ever(void) {
    pthread_mutex_lock(&lock);
    while (!data) pthread_cond_wait(&cond, &lock); // here
}

CASE(a_guard_leaves_a_deadlock_as_it_is, "deadlock") {
    alarm(10);
    wait_for_ever();
}

static void time_out(int number) {
    _exit(1);
}

CASE(a_guards_handler_leaves_a_deadlock_as_it_is, "deadlock") {
    signal(SIGALRM, time_out);
    alarm(10);
    wait_for_ever();
}

CASE(a_guard_that_aborts_leaves_a_livelock_as_it_is, "livelock") {
    handle(SIGALRM, abort, 0);
    alarm(10);
    while (!count) continue; // here
}

CASE(a_profiler_leaves_a_deadlock_as_it_is, "deadlock") {
    handle(SIGPROF, tally, 0);
    tick_every(ITIMER_PROF, 1000);
    wait_for_ever();
}

CASE(a_timer_that_nothing_hears_leaves_a_deadlock_as_it_is, "deadlock") {
    mask(SIG_BLOCK, SIGALRM);
    tick_every(ITIMER_REAL, 1000);
    wait_for_ever();
}

static void post(int number) {
    sem_post(&semaphore);
}

CASE(a_wait_for_a_timer_is_no_deadlock, "ok") {
    signal(SIGALRM, post);
    tick_every(ITIMER_REAL, 200000);
    for (int i = 0; i < 3; i++) assert(sem_wait(&semaphore) == 0);
}

CASE(a_timer_outlives_main, "ok") {
    signal(SIGALRM, tally);
    tick_every(ITIMER_REAL, 1000);
    pthread_exit(NULL);
}

CASE(work_brings_on_a_timer, "ok") {
    signal(SIGALRM, tally);
    tick_every(ITIMER_REAL, 1000);
    while (count < 2) data++;
}

CASE(a_profiler_samples_work_and_spins_but_no_sleep, "ok") {
    signal(SIGPROF, tally);
    tick_every(ITIMER_PROF, 1000);
    while (count < 2) data++;
    tick_every(ITIMER_PROF, 500000);
    int before = count;
    assert(usleep(600000) == 0 && count == before);
    tick_every(ITIMER_PROF, 1000);
    while (count == before) continue;
}

static void require_data(int number) {
    assert(data); // here
}

CASE(a_timer_is_set_before_its_data, "assertion") {
    signal(SIGALRM, require_data);
    ualarm(100, 0);
    data = 1;
    usleep(1000);
}

static const char *volatile zones[4];
static volatile int depth;

static void sample(int number) {
    assert(!depth || zones[depth - 1]); // here
}

CASE(a_profiler_samples_a_half_pushed_zone, "assertion") {
    signal(SIGPROF, sample);
    tick_every(ITIMER_PROF, 10000);
    for (int frame = 0; frame < 100; frame++) {
        pthread_mutex_lock(&lock);
        zones[depth++] = "frame";
        zones[--depth] = NULL;
        pthread_mutex_unlock(&lock);
    }
}

CASE(a_timer_counts_its_overruns, "ok") {
    sigset_t set = mask(SIG_BLOCK, SIGRTMIN);
    struct sigevent event = {.sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGRTMIN};
    event.sigev_value.sival_int = 9;
    timer_t timer = set_timer(event, 200, 200);
    usleep(700000);
    siginfo_t info;
    assert(sigwaitinfo(&set, &info) == SIGRTMIN && info.si_code == SI_TIMER);
    assert(info.si_value.sival_int == 9 && info.si_overrun == 2 && timer_getoverrun(timer) == 2);
    struct itimerspec now;
    assert(!timer_gettime(timer, &now) && now.it_interval.tv_nsec == 200000000);
    assert(!timer_delete(timer) && timer_delete(timer) == -1 && errno == EINVAL);
}

THREAD(await_own_timer) {
    sigset_t set = mask(SIG_BLOCK, SIGUSR1);
    struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID, .sigev_signo = SIGUSR1};
    event._sigev_un._tid = gettid();
    timer_t timer = set_timer(event, 1, 0);
    assert(sigwaitinfo(&set, NULL) == SIGUSR1);
    timer_delete(timer);
    return NULL;
}

CASE(a_timer_signals_one_thread, "ok") {
    join(start(await_own_timer));
}

static void autosave(union sigval world) {
    ++*(int *)world.sival_ptr; // here
    sem_post(&semaphore);
}

static void save_by_timer(bool waits) {
    int *world = malloc(sizeof *world);
    *world = 1;
    struct sigevent event = {.sigev_notify = SIGEV_THREAD, .sigev_notify_function = autosave};
    event.sigev_value.sival_ptr = world;
    timer_t timer = set_timer(event, 10, 0);
    if (waits) sem_wait(&semaphore);
    timer_delete(timer);
    free(world);
    usleep(20000);
}

CASE(a_timer_starts_a_thread, "ok") {
    save_by_timer(true);
}

CASE(a_timers_thread_outlives_its_timer, "data-race") {
    save_by_timer(false);
}
