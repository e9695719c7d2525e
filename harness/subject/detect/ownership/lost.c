// lost.c: a leak's cause is a node that no other lost node holds, or a cycle that none outside it
// holds. The rest are only kept alive by those. Causes of one shape are one finding.
#include "subject/detect/ownership/lost.h"

#include <string.h>

#include "common/base/hash.h"
#include "subject/base/map.h"

typedef struct group {
    uint64_t shape;
    uint32_t cause; // The first one.
    uint32_t causes, nodes;
    uint32_t commonest, commonest_count; // Of a cycle: its node of which most are lost.
    bool is_cycle;
    struct group *next;
} group;

typedef struct survey {
    const rtk_graph *graph;
    const bool *is_held;
    uint32_t *queue, count;
    uint32_t *flooded_by;
    const rtk_edge **paths;
    rtk_map groups, tallies, counted_edges;
    group *first, **last;
} survey;

static bool is_lost(const survey *it, uint32_t node) {
    return node && !(it->is_held && it->is_held[node - 1]);
}

// A flood is a breadth-first search over lost nodes. ANY follows each edge that keeps a node alive,
// and STRONG only the strong edges. PATHS follows those too, but fills in `paths` instead of
// `flooded_by`.
typedef enum course { ANY, STRONG, PATHS } course;

// Queues `start` and the lost nodes that it leads to, but for those that an earlier flood has had.
static void flood(survey *it, uint32_t start, course by) {
    const rtk_graph *graph = it->graph;
    it->queue[0] = start;
    it->count = 1;
    for (uint32_t i = 0; i < it->count; i++) {
        const rtk_edge *end = graph->edges + graph->firsts[it->queue[i] + 1];
        for (const rtk_edge *edge = graph->edges + graph->firsts[it->queue[i]]; edge < end;
             edge++) {
            if (!(by == ANY ? rtk_edge_keeps(edge) : edge->is_strong) || !is_lost(it, edge->to))
                continue;
            if (by == PATHS ? it->paths[edge->to] != NULL : it->flooded_by[edge->to] != 0) continue;
            if (by == PATHS)
                it->paths[edge->to] = edge;
            else
                it->flooded_by[edge->to] = start;
            if (edge->to != start) it->queue[it->count++] = edge->to;
        }
    }
}

// Marks what `node` leads to, but not `node` itself. After a call for each of several nodes, those
// that no other leads to are still unmarked.
static void flood_from(survey *it, uint32_t node, course by) {
    if (it->flooded_by[node]) return;
    it->flooded_by[node] = node;
    flood(it, node, by);
    it->flooded_by[node] = 0;
}

static void start_afresh(survey *it) {
    memset(it->flooded_by, 0, it->graph->node_count * sizeof *it->flooded_by);
}

// Weak pointers and back pointers form cycles too, so the suspects are the lost nodes that no other
// reaches by strong edges. Among suspects that point to each other, one that lies on a strong cycle
// is preferred as the cause. Returns the number of causes.
static uint32_t find_causes(survey *it, uint32_t *causes) {
    uint32_t suspects = 0, count = 0;
    for (uint32_t node = 1; node < it->graph->node_count; node++)
        if (is_lost(it, node) && rtk_node_counts(node)) flood_from(it, node, STRONG);
    for (uint32_t node = 1; node < it->graph->node_count; node++)
        if (is_lost(it, node) && rtk_node_counts(node) && !it->flooded_by[node])
            causes[suspects++] = node;
    for (uint32_t i = 0; i < suspects; i++) flood(it, causes[i], PATHS);
    start_afresh(it);
    for (uint32_t i = 0; i < suspects; i++)
        if (it->paths[causes[i]]) flood_from(it, causes[i], ANY);
    for (uint32_t i = 0; i < suspects; i++)
        if (!it->paths[causes[i]]) flood_from(it, causes[i], ANY);
    for (uint32_t i = 0; i < suspects; i++)
        if (!it->flooded_by[causes[i]]) causes[count++] = causes[i];
    start_afresh(it);
    return count;
}

static uint64_t shape_of_edge(const rtk_edge *edge) {
    return rtk_hash_pair(rtk_node_shape(edge->from), rtk_node_shape(edge->to) + edge->line * 2) | 1;
}

// The same for every rotation of the cycle, and for any number of like links in a row.
static uint64_t shape_of_cycle(survey *it, uint32_t cause) {
    uint64_t shape = 0;
    for (const rtk_edge *edge = it->paths[cause];; edge = it->paths[edge->from]) {
        uint64_t *counted_for = rtk_map_at(&it->counted_edges, shape_of_edge(edge));
        if (*counted_for != cause) shape += shape_of_edge(edge);
        *counted_for = cause;
        if (edge->from == cause) return shape | 1;
    }
}

static uint64_t tally_key(uint64_t shape, uint32_t node) {
    return rtk_hash_pair(shape, rtk_node_shape(node)) | 1;
}

// Opens a tally for each shape on the cycle; nodes that only hang off it get none. A tally's high
// 32 bits are the shape's first node, and its low 32 bits the count.
static void open_tallies(survey *it, uint64_t shape, uint32_t cause) {
    uint32_t node = cause;
    do {
        uint64_t *tally = rtk_map_at(&it->tallies, tally_key(shape, node));
        if (!*tally || node < *tally >> 32) *tally = (uint64_t)node << 32;
        node = it->paths[node]->from;
    } while (node != cause);
}

static group *group_of(survey *it, uint32_t cause) {
    bool is_cycle = it->paths[cause] != NULL;
    uint64_t shape = is_cycle ? shape_of_cycle(it, cause) : rtk_node_shape(cause);
    uint64_t *known = rtk_map_at(&it->groups, shape);
    if (*known) return (group *)*known;
    group *fresh = *it->last = rtk_take(sizeof *fresh);
    *fresh = (group){shape, cause, .is_cycle = is_cycle};
    it->last = &fresh->next;
    *known = (uintptr_t)fresh;
    if (is_cycle) open_tallies(it, shape, cause);
    return fresh;
}

static void tally(survey *it, group *into, uint32_t node) {
    if (!rtk_node_counts(node)) return;
    into->nodes++;
    uint64_t key = tally_key(into->shape, node);
    if (!rtk_map_get(&it->tallies, key)) return;
    uint64_t *tally = rtk_map_at(&it->tallies, key);
    if ((uint32_t)++ * tally <= into->commonest_count) return;
    into->commonest = (uint32_t)(*tally >> 32);
    into->commonest_count = (uint32_t)*tally;
}

static void tell_of_cycle(const survey *it, const group *leak, rtk_finding_record *finding) {
    rtk_finding_add_site(finding, "made", rtk_node_made_at(leak->commonest), NULL);
    uint32_t length = rtk_path_add_sites(finding, it->paths, leak->cause, leak->cause);
    rtk_finding_say(finding, " was never freed, because of a cycle of %u reference%s", length,
                    length == 1 ? "" : "s");
    if (leak->causes > 1) rtk_finding_say(finding, "; there are %u such cycles", leak->causes);
    if (leak->commonest_count > 1)
        rtk_finding_say(finding, "; %u like it are lost", leak->commonest_count);
    if (leak->nodes > leak->commonest_count)
        rtk_finding_say(finding,
                        leak->commonest_count > 1 ? ", of %u in all" : "; %u are lost in all",
                        leak->nodes);
    for (uint32_t i = 0, node = leak->cause; i < length && i < RTK_MAX_SITES; i++) {
        rtk_edge_add_rivals(finding, it->graph, it->paths[node]);
        node = it->paths[node]->from;
    }
}

static void tell_of_loss(const group *leak, rtk_finding_record *finding) {
    rtk_finding_say(finding, " was never freed%s",
                    rtk_run.scripted ? "" : ", and the program can no longer reach it");
    if (leak->causes > 1)
        rtk_finding_say(finding, ", like %u more from the same line", leak->causes - 1);
    if (leak->nodes > leak->causes)
        rtk_finding_say(finding, "; %s %u more alive", leak->causes > 1 ? "they keep" : "it keeps",
                        leak->nodes - leak->causes);
    rtk_finding_add_site(finding, "made", rtk_node_made_at(leak->cause), NULL);
    rtk_node_add_undropped(finding, leak->cause);
}

static bool report(const survey *it, const group *leak) {
    uint32_t node = leak->is_cycle ? leak->commonest : leak->cause;
    rtk_finding_record *finding = rtk_finding_open(RTK_LEAK, rtk_node_name(node), leak->shape);
    if (!finding) return false;
    rtk_node_describe(node, finding->message, sizeof finding->message);
    if (leak->is_cycle)
        tell_of_cycle(it, leak, finding);
    else
        tell_of_loss(leak, finding);
    rtk_finding_send(finding);
    return true;
}

bool rtk_lost_report(const rtk_graph *graph, const bool *is_held) {
    uint32_t count = graph->node_count;
    survey it = {graph,
                 is_held,
                 rtk_take((count + 1) * sizeof(uint32_t)),
                 0,
                 rtk_take(count * sizeof(uint32_t)),
                 rtk_take(count * sizeof(void *)),
                 .last = &it.first};
    uint32_t *causes = rtk_take(count * sizeof *causes), cause_count = find_causes(&it, causes);
    for (const uint32_t *at = causes; at < causes + cause_count; at++) {
        uint32_t cause = *at;
        group *leak = group_of(&it, cause);
        leak->causes++;
        it.flooded_by[cause] = cause;
        flood(&it, cause, ANY);
        for (uint32_t i = 0; i < it.count; i++) tally(&it, leak, it.queue[i]);
    }
    bool reported = false;
    for (const group *leak = it.first; leak; leak = leak->next) reported |= report(&it, leak);
    return reported;
}
