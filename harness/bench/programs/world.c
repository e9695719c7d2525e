// world.c MEGABYTES [FILE]: fills a world of that size. Three threads then each change four cells
// at random, and the count is saved to the file, if one is named. No bug.
#include <stdio.h>
#include <string.h>
#include <sys/random.h>

#include "bench.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static char *cells;
static size_t size;
static int changed;

static void *dig(void *unused) {
    for (int i = 0; i < 4; i++) {
        size_t place = 0;
        if (getrandom(&place, sizeof place, 0) != sizeof place) abort();
        pthread_mutex_lock(&lock);
        changed += cells[place % size]++ > 0;
        pthread_mutex_unlock(&lock);
    }
    return unused;
}

int main(int argc, char **argv) {
    size = (size_t)argument(argc, argv, 1, 1) << 20;
    cells = malloc(size);
    memset(cells, 1, size);
    start(3, dig);
    join_all();
    assert(changed == 12);
    FILE *save = argc > 2 ? fopen(argv[2], "w") : NULL;
    if (save && (fprintf(save, "%d\n", changed) < 0 || fclose(save) != 0)) abort();
}
