// dpor_test.c: which branches a run's races add to the tree, and the order in which it takes them.
#include "subject/run/effects.h"
#include "subject/search/dpor/transitions.h"
#include "support.h"

enum { A, B, C, ALL = 7 };
enum { X = 0x1000, Y = 0x2000, MUTEX = 0x3000 };

#define ONLY(thread) ((uint64_t)1 << (thread))

static void set_up(void) {
    begin_run();
    rtk_tree_open(0);
}

TestSuite(dpor, .init = set_up);

// Adds a node at which all three threads are enabled, and opens this thread's transition.
static rtk_dpor_node *begin(uint32_t thread) {
    rtk_dpor_node *node = &rtk_schedules->nodes[rtk_schedules->depth++];
    *node = (rtk_dpor_node){.chosen = thread, .enabled = ALL, .wanted = ONLY(thread)};
    rtk_transition_begin(thread, node, true);
    return node;
}

static rtk_dpor_node *make(uint32_t thread, uintptr_t key, rtk_effect effect) {
    rtk_dpor_node *node = begin(thread);
    rtk_transition_touch(key, effect);
    node->footprint = rtk_transition_end();
    return node;
}

// The threads that races have added to the node's backtrack set.
static uint64_t added(const rtk_dpor_node *node) {
    return node->wanted & ~ONLY(node->chosen);
}

Test(dpor, independent_transitions_need_no_other_run) {
    make(A, X, RTK_EFFECT_READ);
    make(B, X, RTK_EFFECT_READ);
    make(C, Y, RTK_EFFECT_WRITE);
    cr_expect_not(rtk_tree_advance());
}

Test(dpor, a_write_races_with_each_read_since_the_last_write) {
    const rtk_dpor_node *first = make(A, X, RTK_EFFECT_READ), *second = make(B, X, RTK_EFFECT_READ);
    make(C, X + 4, RTK_EFFECT_WRITE); // The same 8 bytes.
    cr_expect_eq(added(first), ONLY(B));
    cr_expect_eq(added(second), ONLY(C));
}

Test(dpor, an_unknown_effect_races_with_anything) {
    const rtk_dpor_node *node = make(A, X, RTK_EFFECT_READ);
    make(B, 0, RTK_EFFECT_UNKNOWN);
    cr_expect_eq(added(node), ONLY(B));
}

Test(dpor, a_race_is_reversed_by_an_initial_which_need_not_be_the_racing_thread) {
    const rtk_dpor_node *node = make(A, X, RTK_EFFECT_WRITE);
    make(B, Y, RTK_EFFECT_WRITE);
    begin(C);
    rtk_transition_touch(Y, RTK_EFFECT_READ);
    rtk_transition_touch(X, RTK_EFFECT_READ);
    rtk_transition_end();
    cr_expect_eq(added(node), ONLY(B));
}

Test(dpor, a_thread_does_not_race_with_the_transition_that_started_it) {
    const rtk_dpor_node *node = begin(A);
    rtk_transition_touch(X, RTK_EFFECT_WRITE);
    rtk_transition_enables(B);
    rtk_transition_end();
    make(B, X, RTK_EFFECT_WRITE);
    cr_expect_eq(added(node), 0);
}

Test(dpor, a_lock_races_with_the_earlier_lock_and_not_with_its_unlock) {
    const rtk_dpor_node *lock = make(A, MUTEX, RTK_EFFECT_LOCK),
                        *inside = make(A, X, RTK_EFFECT_WRITE),
                        *unlock = make(A, MUTEX, RTK_EFFECT_UNLOCK);
    make(B, MUTEX, RTK_EFFECT_LOCK);
    make(B, X, RTK_EFFECT_WRITE);
    cr_expect_eq(added(lock), ONLY(B));
    cr_expect_eq(added(inside) | added(unlock), 0);
}

Test(dpor, a_lock_that_was_never_got_still_races) {
    const rtk_dpor_node *lock = make(A, MUTEX, RTK_EFFECT_LOCK);
    rtk_transition_never_made(B, MUTEX);
    cr_expect_eq(added(lock), ONLY(B));
}

Test(dpor, where_no_initial_is_enabled_every_enabled_thread_is_tried) {
    rtk_dpor_node *node = make(A, X, RTK_EFFECT_WRITE);
    node->enabled = ONLY(A) | ONLY(C);
    make(B, X, RTK_EFFECT_WRITE);
    cr_expect_eq(added(node), ONLY(C));
}

Test(dpor, the_deepest_branch_goes_first_and_the_explored_thread_joins_the_sleep_set) {
    const rtk_dpor_node *first = make(A, X, RTK_EFFECT_WRITE),
                        *second = make(B, X, RTK_EFFECT_WRITE);
    make(C, X, RTK_EFFECT_WRITE);
    uint64_t writes = second->footprint.writes[0];
    cr_assert(rtk_tree_advance());
    cr_expect(rtk_schedules->depth == 2 && second->chosen == C);
    cr_assert_eq(second->sleep_count, 1);
    cr_expect(second->sleep_set[0].thread == B &&
              second->sleep_set[0].footprint.writes[0] == writes);
    cr_assert(rtk_tree_advance());
    cr_expect(rtk_schedules->depth == 1 && first->chosen == B);
    cr_expect_not(rtk_tree_advance());
}
