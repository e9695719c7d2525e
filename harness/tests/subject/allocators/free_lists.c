// free_lists.c: a malloc on free lists, with a header before each block.
#include <errno.h>
#include <malloc.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

enum { SMALLEST = 5, SIZES = 20 };

typedef struct header {
    size_t size_log, unused;
} header;

static _Alignas(16) char arena[4 << 20];
static size_t used;
static void *spares[SIZES];
static atomic_flag lock;
atomic_int live_count;

void *malloc(size_t size) {
    size_t size_log = SMALLEST;
    while (size_log < SIZES && (size_t)1 << size_log < size) size_log++;
    if (size_log == SIZES) return errno = ENOMEM, NULL;
    while (atomic_flag_test_and_set(&lock)) continue;
    void **block = spares[size_log];
    if (block) {
        spares[size_log] = *block;
    } else {
        *(header *)(arena + used) = (header){size_log, 0};
        block = (void **)(arena + used + sizeof(header));
        used += sizeof(header) + ((size_t)1 << size_log);
    }
    atomic_flag_clear(&lock);
    live_count++;
    return block;
}

size_t malloc_usable_size(void *block) {
    return (size_t)1 << ((header *)block)[-1].size_log;
}

void free(void *block) {
    if (!block) return;
    size_t size_log = ((header *)block)[-1].size_log;
    while (atomic_flag_test_and_set(&lock)) continue;
    *(void **)block = spares[size_log];
    spares[size_log] = block;
    atomic_flag_clear(&lock);
    live_count--;
}

void *calloc(size_t count, size_t size) {
    void *block = malloc(count * size);
    return block ? memset(block, 0, count * size) : NULL;
}

void *realloc(void *block, size_t size) {
    if (block && size <= malloc_usable_size(block)) return block;
    void *moved = malloc(size);
    if (moved && block) memcpy(moved, block, malloc_usable_size(block));
    if (moved) free(block);
    return moved;
}
