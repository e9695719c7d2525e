// Programs with a desync of each cause, and programs that only look as if they had one. A line
// marked `// here` must be the site at which a finding's runs part.
#include <pthread.h>
#include <retake/probe.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/random.h>
#include <time.h>
#include <unistd.h>

#include "../programs/cases.h"

#define APART __attribute__((noinline))

enum { WORKERS = 3, JOBS = 9, TICKS = 40, TICK_US = 10000 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static atomic_int next_job, finished;
static int order[JOBS], scratch[WORKERS];
static long work_done;
static float total, by_job[JOBS];
static void (*finish_job)(int job);

static APART float force_of(int job) {
    return job % 2 ? 1e7F / (float)(job + 2) : 0.37F * (float)(job + 1);
}

// All that it does before `finish_job` differs between schedules, and harms nothing.
static void *work(void *own) {
    for (int job; (job = next_job++) < JOBS;) {
        *(int *)own = job;
        pthread_mutex_lock(&lock);
        work_done += job + 1;
        finish_job(job);
        pthread_mutex_unlock(&lock);
    }
    return NULL;
}

static void run_jobs(void (*finish)(int job)) {
    pthread_t threads[WORKERS];
    finish_job = finish;
    next_job = finished = 0;
    for (int i = 0; i < WORKERS; i++) pthread_create(&threads[i], NULL, work, &scratch[i]);
    for (int i = 0; i < WORKERS; i++) pthread_join(threads[i], NULL);
}

static void add_force(int job) {
    total += force_of(job); // here
}

CASE(floats_are_summed_in_order_of_completion, "schedule") {
    run_jobs(add_force);
    printf("%ld %.4f\n", work_done, total);
}

static void keep_force(int job) {
    by_job[job] = force_of(job);
}

CASE(floats_are_summed_by_job, "ok") {
    run_jobs(keep_force);
    for (int job = 0; job < JOBS; job++) total += by_job[job];
    printf("%ld %.4f\n", work_done, total);
}

static void append(int job) {
    order[finished++] = job; // here
}

CASE(results_are_taken_in_order_of_completion, "schedule") {
    static unsigned state;
    for (int frame = 1; frame <= 4; frame++) {
        rtk_probe_frame_begin();
        run_jobs(append);
        for (int i = 0; frame >= 3 && i < JOBS; i++) state = state * 31 + (unsigned)order[i];
        rtk_probe_state(&state, sizeof state);
    }
}

static void log_and_probe(int job) {
    printf("job %d\n", job);
    rtk_probe_state(&job, sizeof job);
}

CASE(workers_log_and_probe_in_any_order, "ok") {
    run_jobs(log_and_probe);
}

typedef struct unit {
    int serial, morale;
} unit;

static APART unit *make_unit(int serial) {
    unit *it = malloc(sizeof *it); // here
    it->serial = serial;
    return it;
}

static unit *table[64];

static APART void fill_table(void) {
    for (int serial = 0; serial < 6; serial++) {
        unit *it = make_unit(serial);
        size_t slot = (uintptr_t)it / 16 % 64;
        while (table[slot]) slot = (slot + 1) % 64; // here
        table[slot] = it;                           // here
    }
}

CASE(a_table_keyed_by_pointer_is_walked, "address") {
    fill_table();
    for (int slot = 0; slot < 64; slot++)
        if (table[slot]) printf("%d ", table[slot]->serial);
}

CASE(a_table_keyed_by_pointer_is_only_summed, "ok") {
    fill_table();
    int sum = 0;
    for (int slot = 0; slot < 64; slot++)
        if (table[slot]) sum += table[slot]->serial;
    printf("%d\n", sum);
}

static void *seed_from_own_id(void *out) {
    *(unsigned *)out = (unsigned)(pthread_self() % 1009); // here
    return NULL;
}

CASE(a_thread_seeds_itself_from_its_id, "address") {
    static unsigned seed;
    pthread_t thread;
    pthread_create(&thread, NULL, seed_from_own_id, &seed);
    pthread_join(thread, NULL);
    rtk_probe_state(&seed, sizeof seed);
}

CASE(a_pointer_serves_as_an_id, "address") {
    static volatile uintptr_t id;
    id = (uintptr_t)make_unit(1); // here
    printf("%d\n", (int)(id % 1009));
}

CASE(the_process_id_is_the_seed, "address") {
    srand((unsigned)getpid()); // here
    printf("%d\n", rand());
}

CASE(an_unset_field_decides, "uninitialized") {
    unit *volatile it = make_unit(1);
    int flees = it->morale < 0; // here
    (void)!write(STDOUT_FILENO, flees ? "flees\n" : "stays\n", 6);
    free(it);
}

CASE(an_unset_field_is_only_copied, "ok") {
    unit *volatile it = make_unit(1);
    static volatile unit copy;
    copy = *it;
    printf("%d\n", copy.serial);
    free(it);
}

static APART long now_us(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000000 + now.tv_nsec / 1000;
}

static struct { int tick, position; } world;

// As most games do it: the clock only says how many ticks are due.
static void run_paced(void (*on_tick)(void), void (*on_frame)(void)) {
    for (long last = now_us(), owed = 0; world.tick < TICKS;) {
        long now = now_us();
        owed += now - last;
        last = now;
        for (; owed >= TICK_US && world.tick < TICKS; owed -= TICK_US) {
            world.position += ++world.tick;
            if (on_tick) on_tick();
        }
        if (on_frame) on_frame();
        usleep(7000);
    }
}

static void probe_world(void) {
    rtk_probe_state(&world.tick, sizeof world.tick);
    rtk_probe_state(&world.position, sizeof world.position);
}

static void print_time(void) {
    printf("at %ld\n", now_us());
}

CASE(a_paced_game_probes_each_tick_and_logs_the_time, "ok") {
    run_paced(probe_world, print_time);
}

CASE(a_paced_game_probes_each_frame, "ok") {
    run_paced(NULL, probe_world);
}

CASE(a_paced_game_prints_its_end, "ok") {
    run_paced(NULL, NULL);
    printf("%d\n", world.position);
}

CASE(a_game_runs_for_a_time, "ok") {
    for (long start = now_us(); now_us() - start < 300000; usleep(TICK_US)) {
        world.position += ++world.tick;
        probe_world();
    }
}

static void fire_and_probe(void) {
    static long ready_at;
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now); // here
    long now_ms = now.tv_sec * 1000 + now.tv_nsec / 1000000;
    if (now_ms >= ready_at) world.position += 1000, ready_at = now_ms + 45;
    probe_world();
}

CASE(a_paced_game_times_a_cooldown_by_the_clock, "clock") {
    run_paced(fire_and_probe, NULL);
}

CASE(a_state_that_keeps_coming_back_is_timed_by_the_clock, "clock") {
    for (long tick = 1, flash_at = 0; tick <= TICKS; tick++, usleep(TICK_US)) {
        struct timespec now;
        clock_gettime(CLOCK_MONOTONIC, &now); // here
        long now_ms = now.tv_sec * 1000 + now.tv_nsec / 1000000;
        long colour = now_ms >= flash_at && tick < TICKS ? 0 : tick;
        if (!colour) flash_at = now_ms + 45;
        rtk_probe_state(&colour, sizeof colour);
    }
}

CASE(the_date_is_the_seed, "clock") {
    srand((unsigned)time(NULL)); // here
    printf("%d\n", rand());
}

CASE(a_timed_wait_still_waits_its_time, "ok") {
    struct timespec until;
    clock_gettime(CLOCK_MONOTONIC, &until);
    until.tv_sec++;
    clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &until, NULL);
    long late_us = now_us() - (until.tv_sec * 1000000 + until.tv_nsec / 1000);
    puts(late_us >= 0 && late_us < 5000000 ? "on time" : "not on time");
}

CASE(random_numbers_are_input, "ok") {
    unsigned number;
    (void)!getrandom(&number, sizeof number, 0);
    run_jobs(keep_force);
    printf("%u\n", number);
}

CASE(there_is_no_state, "inconclusive") {
    run_jobs(append);
}

CASE(an_input_is_not_controlled, "inconclusive") {
    uint64_t count;
#if defined(__x86_64__)
    count = __builtin_ia32_rdtsc();
#else
    __asm__ volatile("mrs %0, cntvct_el0" : "=r"(count));
#endif
    rtk_probe_state(&count, sizeof count);
}

CASE(another_address_fails_an_assertion, "assertion") {
    unit *first = make_unit(1), *second = make_unit(2);
    assert((uintptr_t)first < (uintptr_t)second);
    puts("in order");
}

CASE(there_are_two_causes, "address") {
    printf("%p\n", (void *)make_unit(1));
    run_jobs(add_force);
    printf("%.4f\n", total);
}
