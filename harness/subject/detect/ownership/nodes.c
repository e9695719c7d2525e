// nodes.c: what a graph's nodes are, and how a finding speaks of them and of their edges.
#include "common/base/hash.h"
#include "subject/base/format.h"
#include "subject/detect/ownership/containers.h"
#include "subject/detect/ownership/graph.h"
#include "subject/detect/ownership/holds.h"
#include "subject/detect/stores.h"
#include "subject/run/globals.h"
#include "subject/run/objects.h"
#include "subject/run/site.h"

const rtk_heap_block *rtk_node_block(uint32_t node) {
    uint32_t count;
    return &rtk_heap_blocks(&count)[node - 1];
}

static const rtk_object *object_of(uint32_t node) {
    return rtk_object_get(
        rtk_run.scripted ? node : rtk_object_at((const void *)rtk_node_block(node)->address));
}

uint32_t rtk_node_count(void) {
    uint32_t count = rtk_object_count();
    if (!rtk_run.scripted) rtk_heap_blocks(&count);
    return count + 1;
}

uint32_t rtk_node_at(const void *address) {
    if (rtk_run.scripted) return rtk_object_at(address);
    const rtk_heap_block *block = rtk_heap_block_before((uintptr_t)address);
    return block ? (uint32_t)(block - rtk_node_block(1)) + 1 : RTK_ROOT;
}

bool rtk_node_counts(uint32_t node) {
    if (rtk_run.scripted) return object_of(node)->kind && !object_of(node)->freed_at.thread;
    return rtk_node_block(node)->by_program && !rtk_node_block(node)->freed;
}

rtk_name rtk_node_name(uint32_t node) {
    return object_of(node)->name;
}

const rtk_moment *rtk_node_made_at(uint32_t node) {
    return rtk_run.scripted ? &object_of(node)->made_at : &rtk_node_block(node)->made_at;
}

uint64_t rtk_node_shape(uint32_t node) {
    return (uint64_t)rtk_name_hash(rtk_node_name(node)) << 32 |
           rtk_site_key(rtk_node_made_at(node)->site) << 1 | 1;
}

uint64_t rtk_node_kind(uint32_t node) {
    return (rtk_run.scripted ? rtk_name_hash(object_of(node)->kind) : rtk_node_block(node)->size) *
               2 +
           1;
}

void rtk_node_describe(uint32_t node, char *out, size_t size) {
    if (rtk_run.scripted)
        rtk_format(out, size, "'%s'", rtk_name_text(rtk_node_name(node)));
    else
        rtk_object_describe(rtk_node_block(node)->address, out, size);
}

void rtk_node_add_undropped(rtk_finding_record *finding, uint32_t node) {
    if (rtk_run.scripted)
        rtk_finding_add_site(finding, "held", &object_of(node)->held_at,
                             "a reference that was never dropped");
    else
        rtk_holds_add_sites(finding, rtk_node_block(node));
}

// Where a program's edge was taken. A container links a node in the call that makes it.
static bool find_taking(const rtk_edge *edge, rtk_moment *out) {
    const rtk_hold *hold = rtk_hold_at(edge->slot);
    const rtk_heap_block *target = rtk_node_block(edge->to);
    if (hold)
        *out = hold->taken;
    else if (!target->by_program || rtk_is_link_from_head(edge->slot, target))
        *out = target->made_at;
    else
        return rtk_stores_find(edge->slot, out);
    return true;
}

static void describe_edge(const rtk_edge *edge, char *out, size_t size) {
    char from[RTK_MAX_NAME + 32], to[RTK_MAX_NAME + 32];
    rtk_node_describe(edge->to, to, sizeof to);
    if (edge->from) rtk_node_describe(edge->from, from, sizeof from);
    const char *verb = rtk_edge_keeps(edge) ? "holds" : "only points to";
    static const char *const weakly[] = {[RTK_NOT_WEAK] = "",
                                         [RTK_MAYBE_WEAK] = ", perhaps by a weak_ptr",
                                         [RTK_WEAK] = ", by a weak_ptr"};
    if (rtk_run.scripted && edge->from) {
        rtk_format(out, size, "%s %s %s in its field '%s'", from, verb, to, edge->place);
    } else if (rtk_run.scripted) {
        rtk_format(out, size, "'%s' %s %s", edge->place, verb, to);
    } else if (edge->from) {
        rtk_format(out, size, "%s holds %s at offset %lu%s", from, to,
                   edge->slot - rtk_node_block(edge->from)->address, weakly[edge->weakness]);
    } else {
        rtk_object_describe_part(edge->slot, edge->slot, from, sizeof from);
        rtk_format(out, size, "%s holds %s%s", from, to, weakly[edge->weakness]);
    }
}

static void add_edge(rtk_finding_record *finding, const char *role, const rtk_edge *edge) {
    if (!rtk_run.detailed || finding->site_count == RTK_MAX_SITES) return;
    char note[RTK_MAX_NAME];
    describe_edge(edge, note, sizeof note);
    rtk_moment taken;
    if (!rtk_run.scripted && find_taking(edge, &taken) && taken.thread)
        rtk_finding_add_site(finding, role, &taken, note);
    else
        rtk_finding_add_line(finding, role, edge->line, note);
}

void rtk_edge_add_site(rtk_finding_record *finding, const rtk_edge *edge) {
    add_edge(finding, rtk_edge_keeps(edge) ? "holds" : "points", edge);
}

void rtk_edge_add_rivals(rtk_finding_record *finding, const rtk_graph *graph,
                         const rtk_edge *edge) {
    enum { MOST_RIVALS = 4 };
    if (!rtk_run.detailed || edge->weakness != RTK_MAYBE_WEAK) return;
    const rtk_edge *end = graph->edges + graph->firsts[graph->node_count];
    uint32_t count = 0, sites[MOST_RIVALS];
    for (const rtk_edge *it = graph->edges; it < end && count < MOST_RIVALS; it++) {
        // With make_shared, both words of one shared_ptr point into the same block.
        if (it == edge || it->to != edge->to || it->weakness != RTK_MAYBE_WEAK ||
            *(const uintptr_t *)it->slot != *(const uintptr_t *)edge->slot)
            continue;
        rtk_moment taken = {0};
        find_taking(it, &taken);
        uint32_t known = 0;
        while (known < count && sites[known] != taken.site) known++;
        if (known < count) continue;
        sites[count++] = taken.site;
        add_edge(finding, "or", it);
    }
}

uint32_t rtk_path_add_sites(rtk_finding_record *finding, const rtk_edge **paths, uint32_t start,
                            uint32_t node) {
    enum { AT_EACH_END = 6 };
    const rtk_edge *last[AT_EACH_END], *first[AT_EACH_END];
    uint32_t length = 0;
    for (const rtk_edge *edge = paths[node]; edge;
         edge = edge->from == start ? NULL : paths[edge->from]) {
        *(length < AT_EACH_END ? &last[length] : &first[length % AT_EACH_END]) = edge;
        length++;
    }
    for (uint32_t i = length; i-- > 0;) {
        if (i < AT_EACH_END)
            rtk_edge_add_site(finding, last[i]);
        else if (length - i <= AT_EACH_END)
            rtk_edge_add_site(finding, first[i % AT_EACH_END]);
    }
    return length;
}
