// litmus.c: runs the litmus test that its arguments spell, and appends the outcome to a file.
//
//   litmus FILE THREAD...
//
// A thread is a list of operations, each of three characters: W for a store, R for a load, U for an
// exchange, C for a compare-and-swap from 0, or F for a fence; the location, x, y or z; and the
// memory order as its digit. The Nth operation of the whole test writes N, from 1. The outcome is
// what each operation read, or 0, and then the final value of each location.
#include <fcntl.h>
#include <pthread.h>
#include <stdatomic.h>
#include <string.h>
#include <unistd.h>

enum { MOST_THREADS = 8, MOST_OPERATIONS = 24, LOCATIONS = 3, WIDTH = 3 };

static struct { _Alignas(16) atomic_int value; } memory[LOCATIONS];

static char outcome[MOST_OPERATIONS + LOCATIONS + 1];

typedef struct thread {
    const char *operations;
    int first;
    pthread_t handle;
} thread;

static int carry_out(const char *operation, int value) {
    atomic_int *at = &memory[operation[1] - 'x'].value;
    memory_order order = (memory_order)(operation[2] - '0');
    int read = 0;
    switch (operation[0]) {
    case 'W': atomic_store_explicit(at, value, order); return 0;
    case 'R': return atomic_load_explicit(at, order);
    case 'U': return atomic_exchange_explicit(at, value, order);
    case 'C':
        atomic_compare_exchange_strong_explicit(at, &read, value, order, memory_order_relaxed);
        return read;
    default: atomic_thread_fence(order); return 0;
    }
}

static void *run(void *argument) {
    const thread *self = argument;
    int index = self->first;
    for (const char *at = self->operations; *at; at += WIDTH, index++)
        outcome[index] = (char)('a' + carry_out(at, index + 1));
    return NULL;
}

int main(int argc, char **argv) {
    thread threads[MOST_THREADS];
    int count = 0;
    for (int i = 0; i < argc - 2; i++) {
        threads[i] = (thread){.operations = argv[i + 2], .first = count};
        count += (int)strlen(argv[i + 2]) / WIDTH;
        pthread_create(&threads[i].handle, NULL, run, &threads[i]);
    }
    for (int i = 0; i < argc - 2; i++) pthread_join(threads[i].handle, NULL);
    for (int i = 0; i < LOCATIONS; i++) outcome[count++] = (char)('a' + memory[i].value);
    outcome[count++] = '\n';
    int file = open(argv[1], O_WRONLY | O_APPEND | O_CREAT, 0600);
    return write(file, outcome, (size_t)count) != count;
}
