// graph.h: who holds what, at one moment. In a scenario the nodes are its objects, and the player
// lists the edges. In a program they are heap blocks, and an edge is a word that points into one.
#ifndef RTK_OWNERSHIP_GRAPH_H
#define RTK_OWNERSHIP_GRAPH_H

#include "subject/run/finding.h"
#include "subject/run/heap.h"

// Nodes count from 1. This one stands for every root.
enum { RTK_ROOT = 0 };

// Whether a program's edge is a std::weak_ptr.
enum { RTK_NOT_WEAK, RTK_MAYBE_WEAK, RTK_WEAK };

typedef struct rtk_edge {
    uint32_t from, to;
    uint32_t line;  // In a scenario, where it was taken.
    bool is_strong; // In a program: declared by a probe, or else a pointer to the block's start.
    uint8_t weakness;
    union {
        const char *place; // In a scenario.
        uintptr_t slot;    // In a program.
    };
} rtk_edge;

typedef struct rtk_graph {
    uint32_t node_count; // With the root.
    rtk_edge *edges;     // Those from node N start at firsts[N], and end at firsts[N + 1].
    uint32_t *firsts;
} rtk_graph;

typedef void rtk_list_visitor(const void *owner, const char *place, size_t count, uint32_t line);

void rtk_graph_set_census(void (*census)(void));
void rtk_graph_add_edge(const void *owner, const char *place, const void *target, bool is_strong,
                        uint32_t line);
void rtk_graph_add_list(const void *owner, const char *place, size_t count, uint32_t line);
void rtk_graph_each_list(rtk_list_visitor *visit);

// `threads` ends in NULL. Their stacks are roots of a program's graph, as are its globals.
rtk_graph rtk_graph_build(const rtk_thread *const *threads);
// For each node that the root leads to, the last edge of a shortest path there, from a global if
// there is one. Otherwise NULL.
const rtk_edge **rtk_graph_paths(const rtk_graph *graph, uint32_t start);

uint32_t rtk_node_count(void);
// RTK_ROOT if no node is there.
uint32_t rtk_node_at(const void *address);
// Whether it is alive, and the program's own.
bool rtk_node_counts(uint32_t node);
// In a program.
const rtk_heap_block *rtk_node_block(uint32_t node);
rtk_name rtk_node_name(uint32_t node);
const rtk_moment *rtk_node_made_at(uint32_t node);
// Not 0, and the same for nodes that were made at one place and differ only in their number.
uint64_t rtk_node_shape(uint32_t node);
// Not 0, and the same for a scenario's objects of one kind, or for blocks of one size.
uint64_t rtk_node_kind(uint32_t node);
void rtk_node_describe(uint32_t node, char *out, size_t size);

// A scenario's raw pointers keep nothing alive. Of a program's, there is no telling.
static inline bool rtk_edge_keeps(const rtk_edge *edge) {
    return edge->is_strong || !rtk_run.scripted;
}

// Adds a site for each counted reference to it that was never dropped, where those are known.
void rtk_node_add_undropped(rtk_finding_record *finding, uint32_t node);
void rtk_edge_add_site(rtk_finding_record *finding, const rtk_edge *edge);
// If the edge may be a weak_ptr, adds those that may be the owner in its place.
void rtk_edge_add_rivals(rtk_finding_record *finding, const rtk_graph *graph, const rtk_edge *edge);
// Adds the path's edges in order, as many of the first and last as there is room for. It ends at
// `node`, and starts at `start`. Returns its length.
uint32_t rtk_path_add_sites(rtk_finding_record *finding, const rtk_edge **paths, uint32_t start,
                            uint32_t node);

#endif
