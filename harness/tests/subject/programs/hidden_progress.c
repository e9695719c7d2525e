// hidden_progress.c PLACE ROUNDS SHAPE: a loop whose count only uninstrumented code touches. The
// assertion fails if the loop ends before the other thread starts, so not if ROUNDS is 0: endless.
#include <assert.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static atomic_int is_cancelled, is_done;
static long rounds, global_count, *shared_count;
static _Thread_local long own_count;

// As a library's function would be.
__attribute__((no_sanitize("thread", "address"), noinline)) static int has_more(void) {
    return !rounds || ++*(shared_count ? shared_count : &own_count) < rounds;
}

static void *work(void *unused) {
    while (has_more())
        if (is_cancelled) return unused;
    is_done = 1;
    return unused;
}

static void *cancel(void *unused) {
    assert(!is_done);
    is_cancelled = 1;
    return unused;
}

static void *doze(void *unused) {
    sleep(5);
    return unused;
}

int main(int argc, char **argv) {
    assert(argc == 4);
    long local_count = 0;
    if (strcmp(argv[1], "global") == 0) shared_count = &global_count;
    if (strcmp(argv[1], "stack") == 0) shared_count = &local_count;
    if (strcmp(argv[1], "heap") == 0) shared_count = calloc(1, sizeof *shared_count);
    if (strcmp(argv[1], "mapping") == 0)
        shared_count = mmap(NULL, 1 << 24, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANON, -1, 0);
    rounds = strtol(argv[2], NULL, 10);

    void *(*bodies[])(void *) = {doze, cancel, work};
    pthread_t threads[3];
    int first = 1;
    if (strcmp(argv[3], "beside-a-sleeper") == 0) first = 0;
    if (strcmp(argv[3], "uncancelled") == 0) first = 2;
    for (int i = first; i < 3; i++) pthread_create(&threads[i], NULL, bodies[i], NULL);
    for (int i = first; i < 3; i++) pthread_join(threads[i], NULL);
}
