// crowd.c: a binary tree with a leaf for each row of the table of threads, in which a node holds
// the greatest or the sum of the weights below it. The scheduler doesn't tell it of anything.
// Threads that have become ready are found at the end of their queue, and one that no longer is
// loses its leaf when a pick comes upon it.
#include "subject/search/strategies/crowd.h"

#include "subject/base/memory.h"
#include "subject/sched/queues.h"
#include "subject/search/strategies/strategies.h"

static struct {
    uint64_t *nodes; // The root is node 1, and node N has the children 2N and 2N + 1.
    uint32_t leaves;
    rtk_weigher *weigh;
    bool sums;
    uint64_t last_ticket; // Of the threads that it has taken in.
} tree;

static void set_leaf(uint32_t row, uint64_t weight) {
    size_t node = tree.leaves + row;
    tree.nodes[node] = weight;
    for (; node > 1; node /= 2) {
        uint64_t sibling = tree.nodes[node ^ 1];
        weight = tree.sums ? weight + sibling : weight > sibling ? weight : sibling;
        if (tree.nodes[node / 2] == weight) return;
        tree.nodes[node / 2] = weight;
    }
}

static bool is_candidate(const rtk_thread *thread) {
    return thread && thread->state == RTK_THREAD_READY && !thread->sched.held_until;
}

void rtk_crowd_weigh_again(rtk_thread *thread) {
    set_leaf(thread->stack_index, is_candidate(thread) ? tree.weigh(thread) : 0);
}

static void start_over(rtk_weigher *weigh, bool sums) {
    rtk_give(tree.nodes, sizeof *tree.nodes * 2 * tree.leaves);
    uint32_t leaves = 1;
    while (leaves < rtk_thread_table_size()) leaves *= 2;
    tree = (__typeof__(tree)){rtk_take(sizeof *tree.nodes * 2 * leaves), leaves, weigh, sums, 0};
}

static void catch_up(rtk_weigher *weigh, bool sums) {
    if (tree.weigh != weigh || tree.sums != sums || tree.leaves < rtk_thread_table_size())
        start_over(weigh, sums);
    for (rtk_thread *thread = rtk_queues.of[RTK_THREAD_READY].last;
         thread && thread->sched.ticket > tree.last_ticket; thread = thread->sched.previous)
        rtk_crowd_weigh_again(thread);
    tree.last_ticket = rtk_queues.tickets;
}

// NULL if the leaf was out of date.
static rtk_thread *thread_at(size_t node) {
    uint32_t row = (uint32_t)node - tree.leaves;
    rtk_thread *thread = rtk_thread_in_row(row);
    if (is_candidate(thread)) return thread;
    set_leaf(row, 0);
    return NULL;
}

rtk_thread *rtk_crowd_heaviest(rtk_weigher *weigh) {
    catch_up(weigh, false);
    rtk_thread *heaviest = NULL;
    while (!heaviest && tree.nodes[1]) {
        size_t node = 1;
        while (node < tree.leaves) node = node * 2 + (tree.nodes[node * 2] != tree.nodes[1]);
        heaviest = thread_at(node);
    }
    return heaviest;
}

rtk_thread *rtk_crowd_draw(rtk_weigher *weigh, uint64_t weight_of_none) {
    catch_up(weigh, true);
    rtk_thread *drawn = NULL;
    while (!drawn && tree.nodes[1]) {
        uint64_t before = rtk_below(tree.nodes[1] + weight_of_none);
        if (before >= tree.nodes[1]) break;
        size_t node = 1;
        while (node < tree.leaves) {
            uint64_t left = tree.nodes[node * 2];
            node = node * 2 + (before >= left);
            before -= before >= left ? left : 0;
        }
        drawn = thread_at(node);
    }
    return drawn;
}

rtk_thread *rtk_crowd_sample(void) {
    rtk_thread *thread = rtk_thread_in_row(rtk_below(rtk_thread_table_size()));
    return thread && thread->state == RTK_THREAD_READY ? thread : NULL;
}
