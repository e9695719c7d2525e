// dungeon.c: three threads that share a world, with a file, a pipe and a library's callback. It
// ends by failing an assertion.
#include <assert.h>
#include <fcntl.h>
#include <pthread.h>
#include <retake/probe.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { FRAMES = 40, TILES = 4096 };

struct world {
    int frame, gold, door;
    double noise;
    char message[64];
    int order[4];
    unsigned *tiles;
} world;
atomic_int turns;
_Thread_local long own_number;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static __attribute__((noinline)) int doubled(int amount) {
    int result = amount * 2; // doubling
    return result;           // doubled
}

static int by_size(const void *a, const void *b) {
    return *(const int *)a - *(const int *)b; // comparing
}

static __attribute__((noinline)) void dig(long number) {
    for (int i = 0; i < 3; i++) world.tiles[number * 7 + i] += (unsigned)world.frame; // digging
    world.noise += 0.25;
}

static void *miner(void *number) {
    own_number = (long)number;
    sched_yield();
    turns++; // counting
    pthread_mutex_lock(&lock);
    dig(own_number);
    world.gold += doubled((int)own_number); // mining
    pthread_mutex_unlock(&lock);
    return NULL;
}

// Takes long enough for the run to have many checkpoints.
static void stir(void) {
    for (int round = 0; round < 40; round++)
        for (int i = 1; i < TILES; i++) world.tiles[i] += world.tiles[i - 1] >> 3;
}

static void pass_message(const int ends[2], int log) {
    char text[32];
    int size = snprintf(text, sizeof text, "frame %02d", world.frame);
    if (write(ends[1], text, (size_t)size) != size || write(log, text, (size_t)size) != size ||
        read(ends[0], world.message, (size_t)size) != size) // reading
        abort();
}

int main(void) {
    int ends[2], log = open("dungeon.log", O_WRONLY | O_CREAT | O_APPEND, 0600); // starting
    if (pipe(ends) != 0) return 2;
    world.tiles = calloc(TILES, sizeof *world.tiles);
    for (world.frame = 1; world.frame <= FRAMES; world.frame++) {
        rtk_probe_frame_begin();
        pthread_t miners[2];
        for (long i = 0; i < 2; i++) pthread_create(&miners[i], NULL, miner, (void *)(i + 1));
        pthread_join(miners[0], NULL);
        pthread_join(miners[1], NULL);
        stir();                               // joined
        if (world.frame == 3) world.door = 1; // opening
        if (world.frame == 3) world.door = 0; // closing
        pass_message(ends, log);
        for (int i = 0; i < 4; i++) world.order[i] = world.frame - i;
        qsort(world.order, 4, sizeof *world.order, by_size); // sorting
        printf("%s\n", world.message);
        fflush(stdout);
        rtk_probe_frame_end();
    }
    int prize = doubled(world.gold); // awarding
    assert(prize < 0);               // failing
}
