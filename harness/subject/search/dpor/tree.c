// tree.c: depth-first order: the deepest node that has an untried branch takes it.
#include "subject/search/dpor/tree.h"

#include "subject/base/assert.h"
#include "subject/base/memory.h"
#include "subject/detect/racy.h"

rtk_tree *rtk_schedules;

void rtk_tree_open(uint32_t preemption_limit) {
    if (!rtk_schedules) rtk_schedules = rtk_memory_shared(sizeof *rtk_schedules);
    rtk_tree *tree = rtk_schedules;
    tree->depth = 0;
    tree->preemption_limit = preemption_limit;
    tree->racy_count = rtk_racy_count();
    tree->runs = 0;
    tree->was_bounded = tree->missed_draws = tree->missed_rounds = false;
    tree->must_repeat = tree->must_restart = false;
}

static bool advance(rtk_dpor_node *node) {
    if (node->outcomes) return ++node->chosen < node->outcomes;
    RTK_ASSERT(node->enabled >> node->chosen & 1);
    node->done |= (uint64_t)1 << node->chosen;
    if (node->sleep_count < RTK_SLEEP_SET_SIZE)
        node->sleep_set[node->sleep_count++] =
            (rtk_sleeping_transition){node->chosen, node->footprint};
    uint64_t left = node->wanted & ~node->done;
    RTK_ASSERT(!(left & ~node->enabled));
    if (!left) return false;
    node->chosen = (uint32_t)__builtin_ctzl(left);
    node->footprint = (rtk_footprint){0};
    return true;
}

// True if there were any.
static bool withdraw_presumptions(rtk_tree *tree) {
    bool found = false;
    for (size_t site = 0; tree->has_presumed && site < sizeof tree->presumptions; site++) {
        if (tree->presumptions[site] != RTK_PRESUMED) continue;
        tree->presumptions[site] = RTK_NEVER_PRESUMED;
        found = true;
    }
    return found;
}

bool rtk_tree_advance(void) {
    rtk_tree *tree = rtk_schedules;
    // A race may have made a new place to switch at, which earlier runs went past.
    if (tree->racy_count != rtk_racy_count() || tree->must_restart) {
        rtk_tree_open(tree->preemption_limit);
        return true;
    }
    tree->runs++;
    if (tree->must_repeat) {
        tree->must_repeat = false;
        return true;
    }
    while (tree->depth && !advance(&tree->nodes[tree->depth - 1])) tree->depth--;
    if (tree->depth) return true;
    if (!withdraw_presumptions(tree)) return false;
    rtk_tree_open(tree->preemption_limit);
    return true;
}

rtk_coverage rtk_tree_coverage(void) {
    if (rtk_schedules->missed_rounds) return RTK_COVERED_SOME;
    if (rtk_schedules->missed_draws)
        return rtk_schedules->was_bounded ? RTK_COVERED_SOME : RTK_COVERED_BUT_DRAWS;
    return rtk_schedules->was_bounded ? RTK_COVERED_TO_BOUND : RTK_COVERED_ALL;
}
