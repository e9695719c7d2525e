// free_list.c: a lock-free list of spare voices has the ABA problem. A thread reads the head and
// its successor, the other takes both and gives the first back, and then the swap succeeds.
#include "bench.h"

static struct {
    atomic_uint next;
    atomic_int busy;
} voices[5] = {{0, 0}, {2, 0}, {3, 0}, {4, 0}, {0, 0}};
static atomic_uint spare = 1;

static unsigned take(void) {
    unsigned head = atomic_load(&spare), next;
    do next = atomic_load_explicit(&voices[head].next, memory_order_relaxed);
    while (!atomic_compare_exchange_weak(&spare, &head, next));
    int was_busy = atomic_exchange(&voices[head].busy, 1);
    assert(!was_busy);
    return head;
}

static void give(unsigned slot) {
    atomic_store(&voices[slot].busy, 0);
    unsigned head = atomic_load(&spare);
    do atomic_store_explicit(&voices[slot].next, head, memory_order_relaxed);
    while (!atomic_compare_exchange_weak(&spare, &head, slot));
}

static void *play(void *unused) {
    unsigned first = take(), second = take();
    give(first);
    give(second);
    return unused;
}

int main(void) {
    start(1, play);
    play(NULL);
    join_all();
}
