// The heap, libc's own accesses, descriptors, hidden inputs and the ways for a process to end.
#define _GNU_SOURCE 1
#include <poll.h>
#include <pthread.h>
#include <retake/probe.h>
#include <semaphore.h>
#include <setjmp.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <time.h>
#include <unistd.h>

#include "cases.h"

#define THREAD(name) static void *name(__attribute__((unused)) void *argument)

// Not static, or the compiler could see through them.
char *block, text[64];
int data, ends[2];
_Thread_local void *kept_here;

static void twice(void *(*run)(void *)) {
    pthread_t other;
    pthread_create(&other, NULL, run, NULL);
    run(NULL);
    pthread_join(other, NULL);
}

static __attribute__((noinline)) void free_block(void) {
    block = strdup("name");
    free(block);
}

CASE(freed_name_in_a_log_line, "use-after-free") {
    free_block();
    printf("%d %5.1f %.*s %s\n", 1, 2.0, 1, "ab", block); // here
}

CASE(pointer_kept_across_realloc, "use-after-free") {
    block = malloc(4);
    kept_here = realloc(block, 5);
    block[0] = 1; // here
}

CASE(write_past_the_end, "out-of-bounds") {
    block = malloc(16);
    data = 16;
    block[data] = 1; // here
}

CASE(null_pointer_in_libc, "crash") {
    data = atoi(block); // here
}

static __attribute__((noinline)) int recurse(int depth) {
    volatile char room[512] = {0};
    return depth == data - 1 ? 0 : recurse(depth + 1) + room[0];
}

CASE(stack_overflow, "crash") {
    recurse(0);
}

CASE(lost_block, "leak") {
    block = strdup("lost"); // here
    block = NULL;
}

CASE(held_blocks_are_no_leak, "ok") {
    block = (char *)malloc(32) + 9;
    kept_here = malloc(8);
    void **arena = mmap(NULL, 1 << 20, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    arena[5000] = malloc(8);
    assert(localtime(&(time_t){0}) && malloc(SIZE_MAX / 4) == NULL);
    void *volatile on_stack = malloc(8);
    exit(!on_stack);
}

THREAD(copy_text) {
    memcpy(text, "a fixed size", 13); // here
    return NULL;
}

CASE(race_through_memcpy, "data-race") {
    twice(copy_text);
}

THREAD(use_libc) {
    struct tm parts;
    localtime_r(&(time_t){1000}, &parts);
    flockfile(stdout);
    data++;
    putc_unlocked('x', stdout);
    funlockfile(stdout);
    return NULL;
}

CASE(libc_locks_neither_hang_nor_race, "ok") {
    twice(use_libc);
}

static jmp_buf escape;

static __attribute__((noinline)) void jump_from(int depth) {
    if (depth < data) jump_from(depth + 1);
    if (data) longjmp(escape, 1);
}

CASE(leak_after_a_longjmp, "leak") {
    data = 5;
    if (!setjmp(escape)) jump_from(0);
    block = malloc(3); // here
    block = NULL;
}

THREAD(write_much) {
    static char much[200000];
    data = 7;
    assert(write(ends[1], much, sizeof much) == sizeof much);
    close(ends[1]);
    return NULL;
}

CASE(a_pipe_orders_its_read, "ok") {
    assert(pipe(ends) == 0);
    pthread_t writer;
    pthread_create(&writer, NULL, write_much, NULL);
    static char part[65536];
    assert(poll(&(struct pollfd){ends[0], POLLIN, 0}, 1, 10000) == 1);
    size_t total = 0;
    for (ssize_t size; (size = read(ends[0], part, sizeof part)) > 0; total += size)
        assert(data == 7);
    assert(total == 200000);
    pthread_join(writer, NULL);
}

CASE(an_eventfd_that_nobody_writes, "deadlock") {
    uint64_t value;
    assert(read(eventfd(0, 0), &value, sizeof value) > 0); // here
}

CASE(a_child_process, "inconclusive: read") {
    assert(pipe(ends) == 0);
    if (fork() == 0) _exit((int)sleep(1));
    close(ends[1]);
    assert(read(ends[0], text, 1) == 0);
}

CASE(a_skipped_test, "inconclusive: 77") {
    exit(77);
}

CASE(an_exit_status, "assertion") {
    _exit(3); // here
}

CASE(rare_entropy, "assertion") {
    unsigned char byte;
    assert(getrandom(&byte, 1, 0) == 1);
    assert(byte % 16 != 3); // here
}

CASE(seeded_by_the_time, "assertion") {
    srand((unsigned)time(NULL));
    assert(rand() % 16 != 3); // here
}

CASE(a_fixed_seed_stays_fixed, "ok") {
    srand(42);
    assert(rand() == 71876166 && sysconf(_SC_NPROCESSORS_ONLN) == 4);
}

CASE(a_stale_address_as_a_key, "assertion") {
    block = malloc(8);
    uintptr_t key = (uintptr_t)block;
    free(block);
    block = malloc(8);
    assert((uintptr_t)block != key); // here
}

// Items of 12 bytes, so that neighbours share a word.
static struct item { int x, y, z; } pool[4];
struct item *volatile chosen = &pool[1];

static void empty_pool(void) {
    for (int i = 0; i < 4; i++) rtk_probe_alloc(&pool[i], sizeof *pool);
    rtk_probe_free(chosen, sizeof *pool);
}

CASE(pool_item_used_after_free, "use-after-free") {
    empty_pool();
    chosen->z = 1; // here
}

CASE(pool_item_freed_twice, "double-free") {
    empty_pool();
    rtk_probe_free(chosen, sizeof *pool); // here
}

CASE(pool_neighbours_and_reuse, "ok") {
    empty_pool();
    chosen[-1].z = chosen[1].x = 1;
    rtk_probe_alloc(chosen, sizeof *pool);
    chosen->x = 1;
    rtk_probe_free(chosen, sizeof *pool);
    rtk_probe_forget(pool, sizeof pool);
    chosen->x = 2;
}

typedef struct node {
    struct node *_Atomic next;
    int value;
} node;

typedef struct counted {
    node *to;
    uintptr_t count;
} counted;

static _Atomic counted top __attribute__((aligned(16)));

static void push(node *it) {
    counted old = top;
    do atomic_store_explicit(&it->next, old.to, memory_order_relaxed);
    while (!atomic_compare_exchange_weak(&top, &old, ((counted){it, old.count + 1})));
}

static node *pop(void) {
    counted old = top;
    while (old.to &&
           !atomic_compare_exchange_weak(&top, &old, ((counted){old.to->next, old.count + 1})))
        continue;
    return old.to;
}

THREAD(borrow_nodes) {
    for (int i = 0; i < 3; i++) {
        node *it = pop();
        it->value++;
        push(it);
    }
    return NULL;
}

CASE(wide_compare_and_swap, "ok") {
    static node nodes[2];
    push(&nodes[0]);
    push(&nodes[1]);
    twice(borrow_nodes);
    assert(nodes[0].value + nodes[1].value == 6);
}

CASE(printing_to_a_closed_file, "use-after-free") {
    FILE *log = fopen("/dev/null", "w");
    fclose(log);
    fprintf(log, "%d", data); // here
}

static sem_t posted;

THREAD(post_once) {
    sem_post(&posted);
    return NULL;
}

static void destroy_a_semaphore(int waits) {
    pthread_t other;
    sem_init(&posted, 0, 0);
    pthread_create(&other, NULL, post_once, NULL);
    if (waits) sem_wait(&posted);
    sem_destroy(&posted); // here
    pthread_join(other, NULL);
}

CASE(sem_destroy_during_a_post, "data-race") {
    destroy_a_semaphore(0);
}

CASE(sem_destroy_after_a_wait, "ok") {
    destroy_a_semaphore(1);
}

static int watch_with_a_block(int set) {
    int sides[2];
    assert(pipe(sides) == 0);
    struct epoll_event event = {EPOLLIN, {malloc(8)}}; // here
    assert(epoll_ctl(set, EPOLL_CTL_ADD, sides[0], &event) == 0);
    return sides[0];
}

CASE(epoll_and_a_timer_hold_blocks, "ok") {
    watch_with_a_block(epoll_create1(0));
    struct sigevent event = {.sigev_notify = SIGEV_NONE, .sigev_value.sival_ptr = malloc(8)};
    timer_t timer;
    assert(timer_create(CLOCK_MONOTONIC, &event, &timer) == 0);
}

CASE(a_block_is_lost_with_its_epoll_item, "leak") {
    int set = epoll_create1(0);
    epoll_ctl(set, EPOLL_CTL_DEL, watch_with_a_block(set), NULL);
}
