// own_malloc.c: cases for any malloc that replaces libc's.
#include <malloc.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <time.h>

#include "../programs/cases.h"

extern atomic_int live_count __attribute__((weak)); // Only free_lists.c has it.

static void on_threads(void *(*work)(void *)) {
    pthread_t threads[2];
    for (int i = 0; i < 2; i++) pthread_create(&threads[i], NULL, work, NULL);
    for (int i = 0; i < 2; i++) pthread_join(threads[i], NULL);
}

CASE(own_malloc_use_after_realloc, "use-after-free") {
    volatile int *old = calloc(4, sizeof *old);
    int *moved = realloc((void *)old, 400);
    old[3] = 1; // here
    free(moved);
}

CASE(own_malloc_copy_freed_twice, "double-free") {
    char *name = strdup("orc");
    free(name);
    free(name); // here
}

static void *lose_a_copy(void *unused) {
    return strdup("orc") ? unused : NULL; // here
}

CASE(own_malloc_block_freed_from_its_middle, "bad-free: 16 bytes past its start") {
    char *block = malloc(64);
    free(block + 16); // here
}

CASE(own_malloc_frees_a_local, "bad-free: no heap block") {
    _Alignas(16) char name[32];
    char *volatile chosen = name;
    free(chosen); // here
}

CASE(own_malloc_leak, "leak") {
    on_threads(lose_a_copy);
}

CASE(own_malloc_keeps_its_behaviour, "ok") {
    if (!&live_count) return;
    int before = live_count;
    char *name = strdup("orc");
    assert(live_count == before + 1 && malloc_usable_size(name) == 32);
    assert(realloc(name, 20) == name && !realloc(name, 1 << 30) && name[0] == 'o');
    free(name);
    assert(live_count == before);
}

static void *churn(void *unused) {
    for (int i = 0; i < 3; i++) {
        char *block = malloc(10);
        memset(block, i, malloc_usable_size(block));
        free(block);
    }
    return unused;
}

CASE(own_malloc_reuse_of_spare_bytes_is_no_race, "ok") {
    on_threads(churn);
}

static void *use_libc(void *unused) {
    churn(NULL);
    localtime_r(&(time_t){0}, &(struct tm){0});
    FILE *file = fopen("/dev/null", "re");
    churn(NULL);
    fgetc(file);
    fclose(file);
    return unused;
}

CASE(own_malloc_serves_libc_on_two_threads, "ok") {
    on_threads(use_libc);
}
