// A correct program that ends only if every thread gets its share.
//
// `fairness PRIMITIVE PAUSE COUNTS THREADS PERIOD`: each worker keeps taking a resource, until all
// of them have had it three times. The other arguments set their rhythm.
#define _GNU_SOURCE 1
#include <fcntl.h>
#include <linux/futex.h>
#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { MOST_THREADS = 4, WINS_WANTED = 3 };

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t freed = PTHREAD_COND_INITIALIZER;
static pthread_rwlock_t rwlock = PTHREAD_RWLOCK_INITIALIZER;
static pthread_spinlock_t spinlock;
static sem_t semaphore;
static atomic_int word, satisfied, beat;
static int is_taken, ends[2];

static const char *pause_by;
static int counts_tries, thread_count, period;
static long tries[MOST_THREADS];

static void pause_a_moment(long me) {
    if (counts_tries) tries[me]++;
    if (strcmp(pause_by, "yield") == 0) sched_yield();
    if (strcmp(pause_by, "sleep") == 0) usleep(100);
}

static void use_mutex(long me, int takes) {
    (void)me, (takes ? pthread_mutex_lock : pthread_mutex_unlock)(&mutex);
}

static void use_trylock(long me, int takes) {
    while (takes && pthread_mutex_trylock(&mutex) != 0) pause_a_moment(me);
    if (!takes) pthread_mutex_unlock(&mutex);
}

static void use_spinlock(long me, int takes) {
    (void)me, (takes ? pthread_spin_lock : pthread_spin_unlock)(&spinlock);
}

static void use_semaphore(long me, int takes) {
    (void)me, (takes ? sem_wait : sem_post)(&semaphore);
}

static void use_rwlock(long me, int takes) {
    if (takes)
        (me ? pthread_rwlock_rdlock : pthread_rwlock_wrlock)(&rwlock);
    else
        pthread_rwlock_unlock(&rwlock);
}

static void use_condition(long me, int takes) {
    pthread_mutex_lock(&mutex);
    for (; takes && is_taken; tries[me] += counts_tries) pthread_cond_wait(&freed, &mutex);
    is_taken = takes;
    if (!takes) pthread_cond_broadcast(&freed);
    pthread_mutex_unlock(&mutex);
}

static void use_atomic(long me, int takes) {
    while (takes && atomic_exchange(&word, 1)) pause_a_moment(me);
    if (!takes) atomic_store(&word, 0);
}

static void use_futex(long me, int takes) {
    (void)me;
    while (takes && atomic_exchange(&word, 1)) syscall(SYS_futex, &word, FUTEX_WAIT, 1, NULL);
    if (takes) return;
    atomic_store(&word, 0);
    syscall(SYS_futex, &word, FUTEX_WAKE, 1);
}

static void use_pipe(long me, int takes) {
    char token = (char)me;
    if ((takes ? read(ends[0], &token, 1) : write(ends[1], &token, 1)) != 1) abort();
}

static const struct {
    const char *name;
    void (*use)(long me, int takes);
} primitives[] = {
    {"mutex", use_mutex},         {"trylock", use_trylock}, {"spinlock", use_spinlock},
    {"semaphore", use_semaphore}, {"rwlock", use_rwlock},   {"condition", use_condition},
    {"atomic", use_atomic},       {"futex", use_futex},     {"pipe", use_pipe},
};

static void (*use)(long me, int takes);

static void *work(void *argument) {
    long me = (long)argument;
    for (int wins = 1; atomic_load(&satisfied) < thread_count; wins += wins <= WINS_WANTED) {
        use(me, 1);
        for (int i = 0; i < period; i++) atomic_fetch_add(&beat, 1);
        if (wins == WINS_WANTED) atomic_fetch_add(&satisfied, 1);
        // Readers that sleep with the lock would starve its writer on any system.
        if (use != use_rwlock) pause_a_moment(me);
        use(me, 0);
    }
    return NULL;
}

int main(int argc, char **argv) {
    if (argc != 6 || pipe(ends) != 0 || write(ends[1], "", 1) != 1) return 2;
    for (size_t i = 0; i < sizeof primitives / sizeof *primitives; i++)
        if (strcmp(primitives[i].name, argv[1]) == 0) use = primitives[i].use;
    pause_by = argv[2];
    counts_tries = atoi(argv[3]);
    thread_count = atoi(argv[4]);
    period = atoi(argv[5]);
    pthread_spin_init(&spinlock, PTHREAD_PROCESS_PRIVATE);
    sem_init(&semaphore, 0, 1);
    pthread_t threads[MOST_THREADS];
    for (long i = 0; i < thread_count; i++) pthread_create(&threads[i], NULL, work, (void *)i);
    for (long i = 0; i < thread_count; i++) pthread_join(threads[i], NULL);
    return 0;
}
