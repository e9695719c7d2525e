// weak.c: a shared_ptr and a weak_ptr have the same layout: a pointer to the object, then a pointer
// to a control block. The block's counts say how many references are weak, but not which.
#include "subject/detect/ownership/weak.h"

#include "subject/detect/ownership/counts.h"

enum { WORD = sizeof(uintptr_t) };

typedef struct tally {
    uint32_t outside, own; // References from elsewhere, and from the object itself.
    bool has_own_watcher;
} tally;

// NULL unless the edge leads to a control block that some weak_ptr watches.
static const rtk_counts *watched_by(const rtk_edge *edge) {
    const rtk_heap_block *block = rtk_node_block(edge->to);
    const rtk_counts *it = (const rtk_counts *)block->address;
    bool fits = *(const uintptr_t *)edge->slot == block->address && block->size > 2 * WORD &&
                it->watchers > (it->owners > 0);
    return fits ? rtk_counts_in(block) : NULL;
}

static bool is_own(const rtk_edge *edge, const rtk_counts *it) {
    return edge->from == edge->to || (edge->from && rtk_node_block(edge->to)->size == sizeof *it &&
                                      rtk_node_block(edge->from)->address == it->object);
}

// Whether the edge is the weak_ptr of enable_shared_from_this, which is its object's first member
// after any vtable pointer.
static bool is_own_watcher(const rtk_edge *edge, const rtk_counts *it) {
    uintptr_t pair = edge->slot - WORD;
    return is_own(edge, it) && pair >= rtk_node_block(edge->from)->address &&
           pair - *(const uintptr_t *)pair <= WORD;
}

static void judge(rtk_edge *edge, const rtk_counts *it, const tally *found) {
    uint32_t owners = (uint32_t)it->owners, watchers = (uint32_t)it->watchers - (owners > 0);
    uint32_t all = found->outside + found->own;
    if (all < owners + watchers && !it->table[-1]) return;
    bool knows_one = found->has_own_watcher && all > owners;
    if (!owners || (knows_one && is_own_watcher(edge, it)))
        edge->weakness = RTK_WEAK;
    else if (watchers > knows_one)
        edge->weakness = RTK_MAYBE_WEAK;
    // An object seldom owns itself, so its reference to itself is strong only if the other
    // references are too few to be all the owners.
    edge->is_strong &=
        edge->weakness != RTK_WEAK && !(is_own(edge, it) && found->outside >= owners);
}

void rtk_weak_mark(rtk_edge *edges, uint32_t count) {
    size_t size = rtk_node_count() * sizeof(tally);
    tally *tallies = rtk_take(size);
    for (const rtk_edge *edge = edges; edge < edges + count; edge++) {
        const rtk_counts *it = watched_by(edge);
        if (!it) continue;
        tally *found = &tallies[edge->to];
        ++*(is_own(edge, it) ? &found->own : &found->outside);
        found->has_own_watcher |= is_own_watcher(edge, it);
    }
    for (rtk_edge *edge = edges; edge < edges + count; edge++) {
        const rtk_counts *it = watched_by(edge);
        if (!it) continue;
        judge(edge, it, &tallies[edge->to]);
        if (edge == edges || edge[-1].slot != edge->slot - WORD) continue;
        edge[-1].is_strong &= edge->is_strong;
        edge[-1].weakness = edge->weakness;
    }
    rtk_give(tallies, size);
}
