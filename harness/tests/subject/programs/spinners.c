// spinners.c FILE THREAD...: runs a small program for each THREAD, and adds a line to FILE with
// what all of them saw. A program is pairs of an operation and a digit, which names a variable.
// Capitals spin.
#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

// Neighbours, which can also be read at once.
static union {
    atomic_uchar of[2];
    atomic_ushort both;
} cells;
static atomic_int next_ticket, now_serving;
static int guarded, entries;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_rwlock_t rwlock = PTHREAD_RWLOCK_INITIALIZER;
static pthread_spinlock_t spinlock;
static sem_t semaphore;

typedef struct script {
    const char *text;
    int name, seen;
} script;

static void see(script *self, int value) {
    self->seen = self->seen * 7 + value + 1;
}

static int read_guarded(void) {
    pthread_mutex_lock(&lock);
    int value = guarded;
    pthread_mutex_unlock(&lock);
    return value;
}

static int await_holding_the_lock(void) {
    pthread_mutex_lock(&lock);
    while (!guarded) {
        pthread_mutex_unlock(&lock);
        pthread_mutex_lock(&lock);
    }
    int value = guarded;
    pthread_mutex_unlock(&lock);
    return value;
}

static void take_turn(script *self) {
    int mine = atomic_fetch_add_explicit(&next_ticket, 1, memory_order_relaxed);
    while (atomic_load_explicit(&now_serving, memory_order_acquire) != mine) continue;
    see(self, entries++);
    atomic_store_explicit(&now_serving, mine + 1, memory_order_release);
}

// Its rounds look idle, since only libc knows how far it has got.
static void look_at_each_word(script *self, const atomic_uchar *cell) {
    char words[] = "a b c d e f";
    for (char *word = strtok(words, " "); word; word = strtok(NULL, " "))
        if (*cell) return see(self, 1);
    see(self, 0);
}

static void spin(script *self, char operation, atomic_uchar *cell) {
    int value = 0;
    switch (operation) {
    case 'F':
        while (!(value = *cell)) continue;
        return see(self, value);
    case 'E':
        while (!cells.of[0] && !cells.of[1]) sched_yield();
        return;
    case 'S':
        while (!*cell) usleep(60000);
        return;
    case 'X':
        while (atomic_fetch_or(cell, 4) & 4) continue;
        return;
    case 'Y':
        while (atomic_fetch_or(cell, 4) & 4) sched_yield();
        return;
    case 'D':
        while (atomic_fetch_or(cell, 4) & 4)
            while (*cell & 4) continue;
        return;
    case 'C':
        for (unsigned char old = 0; !atomic_compare_exchange_weak(cell, &old, 4);) old = 0;
        return;
    case 'A':
        while (atomic_exchange_explicit(cell, 4, memory_order_acquire)) continue;
        see(self, entries++);
        return atomic_store_explicit(cell, 0, memory_order_release);
    case 'L':
        while (pthread_spin_trylock(&spinlock)) continue;
        see(self, entries++);
        return (void)pthread_spin_unlock(&spinlock);
    case 'M':
        while (sem_trywait(&semaphore)) continue;
        see(self, entries++);
        return (void)sem_post(&semaphore);
    case 'R':
        while (pthread_rwlock_trywrlock(&rwlock)) continue;
        see(self, entries++);
        return (void)pthread_rwlock_unlock(&rwlock);
    case 'P':
        while (!(value = read_guarded())) continue;
        return see(self, value);
    case 'H': return see(self, await_holding_the_lock());
    case 'K': return look_at_each_word(self, cell);
    default: return take_turn(self);
    }
}

static void *run(void *argument) {
    script *self = argument;
    for (const char *at = self->text; *at; at += 2) {
        atomic_uchar *cell = &cells.of[at[1] - '0'];
        switch (*at) {
        case 'r': see(self, *cell); break;
        case 'b': see(self, cells.both); break;
        case 'w': *cell = (unsigned char)self->name; break;
        case 'z': *cell = 0; break;
        case 's': sleep(1); break;
        case 'g':
            pthread_mutex_lock(&lock);
            guarded = self->name;
            pthread_mutex_unlock(&lock);
            break;
        default: spin(self, *at, cell);
        }
    }
    return NULL;
}

int main(int argc, char **argv) {
    script scripts[4] = {0};
    pthread_t threads[4];
    int count = argc - 2;
    pthread_spin_init(&spinlock, PTHREAD_PROCESS_PRIVATE);
    sem_init(&semaphore, 0, 1);
    for (int i = 0; i < count; i++) {
        scripts[i] = (script){argv[i + 2], i + 1, 0};
        pthread_create(&threads[i], NULL, run, &scripts[i]);
    }
    for (int i = 0; i < count; i++) pthread_join(threads[i], NULL);
    if (!*argv[1]) return 0;
    FILE *log = fopen(argv[1], "a");
    for (int i = 0; i < count; i++) fprintf(log, "%d ", scripts[i].seen);
    fprintf(log, "%d %d\n", cells.of[0], cells.of[1]);
    return fclose(log);
}
