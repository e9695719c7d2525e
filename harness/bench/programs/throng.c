// throng.c [THREADS]: each thread locks, increments and unlocks ten times. No bug.
#include "bench.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static long counter;

static void *work(void *unused) {
    for (int i = 0; i < 10; i++) {
        pthread_mutex_lock(&lock);
        counter++;
        pthread_mutex_unlock(&lock);
    }
    return unused;
}

int main(int argc, char **argv) {
    static pthread_t throng[1000];
    long count = argument(argc, argv, 1, 125);
    assert(count <= 1000);
    for (long i = 0; i < count; i++) pthread_create(&throng[i], NULL, work, NULL);
    for (long i = 0; i < count; i++) pthread_join(throng[i], NULL);
    assert(counter == count * 10);
}
