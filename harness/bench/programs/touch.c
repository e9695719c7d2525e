// touch.c MEGABYTES BLOCK: allocates that much in blocks of BLOCK bytes, and writes each word.
// Another thread then reads each word, and frees the blocks.
#include <stdint.h>

#include "bench.h"

static void **last;
static long words;

static void *read_and_free(void *unused) {
    while (last) {
        void **block = last;
        uintptr_t before = 0;
        for (long i = 0; i < words; i++) before |= (uintptr_t)block[i];
        last = (void **)before;
        free((void *)block);
    }
    return unused;
}

int main(int argc, char **argv) {
    long bytes = argument(argc, argv, 1, 64) << 20, block_bytes = argument(argc, argv, 2, 4096);
    words = block_bytes / (long)sizeof *last;
    for (; bytes > 0; bytes -= block_bytes) {
        void **block = (void **)malloc(block_bytes), **before = last;
        for (long i = 0; i < words; i++) block[i] = (void *)before;
        last = block;
    }
    start(1, read_and_free);
    join_all();
}
