// graph.c: collects the edges, sorts them by their holder, and finds paths. Nothing here recurses.
#include "subject/detect/ownership/graph.h"

#include "subject/detect/ownership/containers.h"
#include "subject/detect/ownership/holds.h"
#include "subject/detect/ownership/weak.h"
#include "subject/detect/stores.h"
#include "subject/run/heap.h"
#include "subject/run/objects.h"
#include "subject/run/user_fibers.h"

static struct {
    void (*census)(void);
    rtk_list_visitor *visit_list; // NULL while edges are wanted.
    rtk_edge *edges;
    uint32_t count, capacity;
} found;

static void add(rtk_edge edge) {
    RTK_RESERVE(found.edges, found.capacity, found.count);
    found.edges[found.count++] = edge;
}

void rtk_graph_set_census(void (*census)(void)) {
    found.census = census;
}

void rtk_graph_add_edge(const void *owner, const char *place, const void *target, bool is_strong,
                        uint32_t line) {
    if (!found.visit_list)
        add((rtk_edge){rtk_object_at(owner), rtk_object_at(target), line, is_strong,
                       .place = place});
}

void rtk_graph_add_list(const void *owner, const char *place, size_t count, uint32_t line) {
    if (found.visit_list) found.visit_list(owner, place, count, line);
}

void rtk_graph_each_list(rtk_list_visitor *visit) {
    found.visit_list = visit;
    if (found.census) found.census();
    found.visit_list = NULL;
}

static void scan(uint32_t from, uintptr_t start, uintptr_t end) {
    for (uintptr_t slot = (start + 7) & ~(uintptr_t)7; slot + sizeof slot <= end;
         slot += sizeof slot) {
        const rtk_heap_block *block = rtk_heap_block_pointed_at(*(const uintptr_t *)slot);
        if (!block) continue;
        bool is_strong = rtk_holds_any(block) ? rtk_hold_at(slot) != NULL
                                              : *(const uintptr_t *)slot == block->address;
        if (is_strong && from && rtk_is_link_to_head(slot, rtk_node_block(from), block))
            is_strong = false;
        add((rtk_edge){from, rtk_node_at((const void *)block->address), 0, is_strong,
                       .slot = slot});
    }
}

static void scan_program(const rtk_thread *const *threads) {
    extern const char __data_start[], _end[];
    scan(RTK_ROOT, (uintptr_t)__data_start, (uintptr_t)_end);
    for (; *threads; threads++)
        if ((*threads)->life.alive && (*threads)->stack_pointer)
            scan(RTK_ROOT, rtk_user_fibers_home_in_use(*threads, (*threads)->stack_pointer),
                 (*threads)->stack_base + RTK_STACK_SPAN);
    uint32_t count;
    const rtk_heap_block *blocks = rtk_heap_blocks(&count);
    for (uint32_t i = 0; i < count; i++)
        if (!blocks[i].freed) scan(i + 1, blocks[i].address, blocks[i].address + blocks[i].size);
    rtk_weak_mark(found.edges, found.count);
}

rtk_graph rtk_graph_build(const rtk_thread *const *threads) {
    found.count = 0;
    if (!rtk_run.scripted) scan_program(threads);
    if (found.census) found.census();

    rtk_graph graph = {.node_count = rtk_node_count()};
    graph.edges = rtk_take(found.count * sizeof *graph.edges);
    uint32_t *firsts = graph.firsts = rtk_take((graph.node_count + 2) * sizeof *firsts);
    for (uint32_t i = 0; i < found.count; i++) firsts[found.edges[i].from + 2]++;
    for (uint32_t node = 0; node < graph.node_count; node++) firsts[node + 2] += firsts[node + 1];
    for (uint32_t i = 0; i < found.count; i++)
        graph.edges[firsts[found.edges[i].from + 1]++] = found.edges[i];
    return graph;
}

enum { RANKS = 3 };

// A lower rank makes a better edge to show in a finding. A stack also holds temporaries and spilled
// copies, which have no source line.
static int rank_of(const rtk_edge *edge) {
    if (rtk_run.scripted || edge->from || edge->slot - RTK_STACKS >= RTK_STACKS_SIZE) return 0;
    return rtk_stores_saw(edge->slot) ? 1 : 2;
}

const rtk_edge **rtk_graph_paths(const rtk_graph *graph, uint32_t start) {
    const rtk_edge **paths = rtk_take(graph->node_count * sizeof(void *));
    size_t queue_size = (graph->node_count + 1) * sizeof(uint32_t);
    uint32_t *queue = rtk_take(queue_size);
    queue[0] = start;
    for (int rank = 0; rank < RANKS; rank++) {
        for (uint32_t i = 0, count = 1; i < count; i++) {
            const rtk_edge *end = graph->edges + graph->firsts[queue[i] + 1];
            for (const rtk_edge *edge = graph->edges + graph->firsts[queue[i]]; edge < end;
                 edge++) {
                if (paths[edge->to] || !rtk_edge_keeps(edge) || rank_of(edge) > rank) continue;
                paths[edge->to] = edge;
                queue[count++] = edge->to;
            }
        }
    }
    rtk_give(queue, queue_size);
    return paths;
}
