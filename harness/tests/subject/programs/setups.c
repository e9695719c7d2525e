// setups.c CASE: each case builds a world before it starts two threads, so that runs share it.
#include <assert.h>
#include <fcntl.h>
#include <fenv.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { TILES = 20000, PAGE = 4096 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static int *volatile tiles;
static unsigned order;
static void *volatile sink;

// With --real-files, the log gets a byte for each set-up that is really made.
static void build_world(void) {
    tiles = malloc(TILES * sizeof *tiles);
    for (int i = 0; i < TILES; i++) tiles[i] = i;
    if (!getenv("LOG")) return;
    int log = open(getenv("LOG"), O_WRONLY | O_CREAT | O_APPEND, 0600);
    assert(write(log, "s", 1) == 1);
    close(log);
}

static void *take_turns(void *name) {
    for (int i = 0; i < 4; i++) {
        pthread_mutex_lock(&lock);
        order = order * 2 + (name != NULL);
        pthread_mutex_unlock(&lock);
    }
    return NULL;
}

// Afterwards, `order` tells which of 70 schedules this is.
static void play(void) {
    pthread_t first, second;
    pthread_create(&first, NULL, take_turns, NULL);
    pthread_create(&second, NULL, take_turns, &order);
    pthread_join(first, NULL);
    pthread_join(second, NULL);
}

static unsigned draw(void) {
    unsigned number;
    assert(getrandom(&number, sizeof number, 0) == sizeof number);
    return number;
}

// These are correct, and each run must find the world as the set-up left it.

static void memory(void) {
    static _Thread_local int own;
    static int global;
    volatile int local = 1, array[300] = {[299] = 1};
    int *freed = malloc(sizeof *freed);
    own = global = *freed = 1;
    fesetround(FE_DOWNWARD);
    play();
    assert(own++ + global++ + local++ + array[299]++ + (*freed)++ == 5);
    assert(fegetround() == FE_DOWNWARD);
    fesetround(FE_UPWARD);
    free(freed);
    // The block after it was never touched in the set-up.
    int *fresh = calloc(1, 3 * PAGE);
    assert(fresh[PAGE / 2]++ == 0);
    free(fresh);
}

// Each run writes other pages, so they are opened and protected again.
static void large_heap(void) {
    enum { PAGES = 600 };
    char *zeros = calloc(PAGES, PAGE);
    for (int i = 0; i < PAGES; i += 2) zeros[i * PAGE] = 1;
    play();
    for (unsigned i = 0, page = draw() % (PAGES - 40); i < 40; i++, page++)
        assert(zeros[page * PAGE]++ == (page % 2 == 0));
    free(zeros);
}

// The only pointer to the block lies in a page that no run writes.
static void mapping(void) {
    void **held = mmap(NULL, 2 * PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    char *other_page = (char *)held + PAGE;
    held[0] = malloc(1);
    play();
    assert((*other_page)++ == 0);
}

static void unmapping(void) {
    char *page = mmap(NULL, PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    *page = 1;
    play();
    assert(*page == 1 && munmap(page, PAGE) == 0);
}

// The kernel writes to pages that no run has yet.
static void reading(void) {
    int file = open("/proc/self/exe", O_RDONLY), ends[2];
    char *bytes = calloc(8, PAGE);
    assert(read(file, bytes, 1) == 1);
    play();
    assert(!bytes[3 * PAGE] && read(file, bytes + 3 * PAGE, 1) == 1 && bytes[3 * PAGE] == 'E');
    assert(pipe(ends) == 0 && write(ends[1], "p", 1) == 1);
    assert(!bytes[6 * PAGE] && read(ends[0], bytes + 6 * PAGE, 1) == 1);
    free(bytes);
}

static void writing(void) {
    FILE *log = fopen("log.txt", "w+");
    assert(log && access("save.txt", F_OK) != 0 && fputs("set-up", log) >= 0 && !fflush(log));
    play();
    FILE *save = fopen("save.new", "wx");
    assert(save && fputs("saved", save) >= 0 && !fclose(save) && !rename("save.new", "save.txt"));
    char text[16] = "";
    assert(fputs(" run", log) >= 0 && !fseek(log, 0, SEEK_SET) && fgets(text, sizeof text, log));
    assert(strcmp(text, "set-up run") == 0 && fclose(log) == 0);
}

static void on_signal(int number) {
    (void)number;
}

static void signals(void) {
    sigset_t blocked, seen;
    sigemptyset(&blocked);
    sigaddset(&blocked, SIGPIPE);
    sigprocmask(SIG_BLOCK, &blocked, NULL);
    signal(SIGUSR1, on_signal);
    signal(SIGCHLD, SIG_IGN);
    play();
    // With the signal unblocked in the kernel, this write would kill the run.
    int ends[2];
    assert(pipe(ends) == 0 && close(ends[0]) == 0 && write(ends[1], "p", 1) == -1);
    assert(sigprocmask(SIG_BLOCK, NULL, &seen) == 0 && sigismember(&seen, SIGPIPE));
    assert(signal(SIGUSR1, SIG_IGN) == on_signal && signal(SIGUSR2, SIG_IGN) == SIG_DFL);
}

// These are correct too, but forks would share what their set-ups leave.

static void full_pipe(void) {
    int ends[2];
    char byte;
    assert(pipe2(ends, O_NONBLOCK) == 0 && write(ends[1], "p", 1) == 1);
    play();
    assert(read(ends[0], &byte, 1) == 1);
}

static void shared_memory(void) {
    char *page = mmap(NULL, PAGE, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    play();
    assert((*page)++ == 0);
}

static void locked_file(void) {
    int file = open("lock", O_RDWR | O_CREAT, 0600);
    assert(flock(file, LOCK_EX) == 0);
    play();
    assert(flock(open("lock", O_RDWR), LOCK_EX | LOCK_NB) != 0 && flock(file, LOCK_UN) == 0);
}

static void child(void) {
    FILE *output = popen("exit 3", "r");
    play();
    assert(WEXITSTATUS(pclose(output)) == 3);
}

// These fail in a few runs.

static bool is_rare(void) {
    return draw() % 40 == 7;
}

static void rare_order(void) {
    play();
    assert(order != 0x33);
}

static void rare_number(void) {
    unsigned number = draw();
    play();
    assert(number % 40 != 7);
}

static void rare_date(void) {
    time_t now = time(NULL);
    play();
    assert(now % 40 != 7);
}

static void failed_swap(void) {
    static atomic_int word;
    bool swapped = atomic_compare_exchange_weak(&word, &(int){0}, 1);
    play();
    assert(swapped);
}

// Whether freed blocks are reused is decided at the first free.
static void reuse(void) {
    free(sink = malloc(24));
    play();
    uintptr_t first = (uintptr_t)(sink = malloc(40));
    free(sink);
    assert((uintptr_t)(sink = malloc(40)) != first);
}

static void reuse_in_setup(void) {
    uintptr_t first = (uintptr_t)(sink = malloc(40));
    free(sink);
    assert((uintptr_t)(sink = malloc(40)) != first);
    play();
}

static void freed_in_setup(void) {
    free(sink = calloc(1, 1));
    play();
    if (is_rare()) order = *(unsigned char *)sink;
}

static void unset_in_setup(void) {
    sink = malloc(sizeof(int));
    play();
    // NOLINTNEXTLINE(clang-analyzer-core.uninitialized.Branch)
    if (is_rare() && *(int *)sink) puts("set");
}

// The first run reads the same unset bytes, to no effect, so later reads of them aren't suspect.
// They are in the set-up's heap, in its stack, or copied from there to a global.
static void decide_by(const volatile int *field) {
    play();
    int value = *field; // NOLINT(clang-analyzer-core.uninitialized.Assign)
    if (order != 0x0f && value) puts("set");
}

static void unset_heap(void) {
    decide_by(sink = malloc(sizeof(int)));
}

static void unset_local(void) {
    int fields[2];
    fields[0] = 1;
    decide_by(fields + 1);
}

static void unset_copy(void) {
    static struct pair { int set, unset; } global;
    struct pair local;
    local.set = 1;
    memcpy(&global, &local, sizeof local);
    decide_by(&global.unset);
}

static void dropped(void) {
    sink = malloc(1);
    play();
    if (is_rare()) sink = NULL;
}

typedef struct link {
    struct link *next, *extra;
    char room[200];
} link_t;

enum { LINKS = 300 };
static link_t *volatile chain;

static link_t *link_at(unsigned place) {
    link_t *at = chain;
    while (place--) at = at->next;
    return at;
}

// Each run rearranges the set-up's blocks in its own way, and loses none.
static void relinking(void) {
    for (int i = 0; i < LINKS; i++) {
        link_t *fresh = calloc(1, sizeof *fresh);
        fresh->next = chain;
        chain = fresh;
    }
    play();
    for (int i = 0; i < 3; i++) {
        link_t *before = link_at(draw() % (LINKS / 2)), *taken = before->next;
        before->next = taken->next;
        if (draw() % 2) {
            free(taken->extra);
            free(taken);
            continue;
        }
        taken->next = chain;
        chain = taken;
        if (!taken->extra) taken->extra = calloc(1, sizeof *taken);
    }
}

// In a late run, each of these loses something deep in the chain.
static bool is_late(void) {
    return draw() % 60 == 7;
}

static void cut_off(void) {
    relinking();
    if (is_late()) link_at(200)->next = NULL;
}

static void holder_freed(void) {
    relinking();
    link_t *before = link_at(200), *holder = before->next;
    if (!is_late()) return;
    before->next = NULL;
    free(holder);
}

// The piece that is cut off points to itself, from a page that the run has written.
static void ring(void) {
    relinking();
    link_t *before = link_at(200), *later = link_at(250);
    if (!is_late()) return;
    later->extra = before->next;
    before->next = NULL;
}

static void new_one_lost(void) {
    relinking();
    link_at(200)->extra = calloc(1, sizeof(link_t));
    if (is_late()) link_at(200)->extra = NULL;
}

#define CASE(name) \
    if (strcmp(argv[1], #name) == 0) return name(), 0

int main(int argc, char **argv) {
    assert(argc == 2);
    build_world();
    CASE(play);
    CASE(memory);
    CASE(large_heap);
    CASE(mapping);
    CASE(unmapping);
    CASE(reading);
    CASE(writing);
    CASE(signals);
    CASE(full_pipe);
    CASE(shared_memory);
    CASE(locked_file);
    CASE(child);
    CASE(rare_order);
    CASE(rare_number);
    CASE(rare_date);
    CASE(failed_swap);
    CASE(reuse);
    CASE(reuse_in_setup);
    CASE(freed_in_setup);
    CASE(unset_in_setup);
    CASE(dropped);
    CASE(unset_heap);
    CASE(unset_local);
    CASE(unset_copy);
    CASE(relinking);
    CASE(cut_off);
    CASE(holder_freed);
    CASE(ring);
    CASE(new_one_lost);
    return 2;
}
