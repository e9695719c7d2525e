// growth.c: after each repetition of a steady stretch, counts the live nodes of each shape and kind
// (graph.h), the entries of each list, and the bytes in a program's containers. Each count is a
// series. A series is a finding if it rose in each of the last half of the repetitions.
#include "subject/detect/ownership/growth.h"

#include <string.h>

#include "common/base/hash.h"
#include "subject/base/format.h"
#include "subject/base/map.h"
#include "subject/base/system.h"
#include "subject/detect/ownership/containers.h"
#include "subject/detect/ownership/graph.h"
#include "subject/detect/stores.h"
#include "subject/run/objects.h"
#include "subject/run/site.h"
#include "subject/run/thread_table.h"
#include "subject/run/user_fibers.h"

enum { FEWEST_ROUNDS = 3 };

// What a series counts: NODES of one shape, KIN (the nodes of one kind, whichever line made them),
// a list's ENTRIES, a container's BYTES, or ALL nodes.
typedef enum unit { NODES, KIN, ENTRIES, BYTES, ALL } unit;

typedef struct series {
    uint64_t key;
    unit unit;
    uint64_t now, before, at_streak; // `at_streak`: the count before its latest rises in a row.
    uint32_t streak, calm; // For how many rounds in a row it has risen, or stayed the same.
    // The example that a finding shows: the oldest node made in the stretch, or the list's owner,
    // or the largest block.
    uint32_t node;
    uint64_t most; // Of any one list or block, in this round.
    const char *place;
    uint32_t line;
    uint32_t holder;     // The node in which the largest container lies.
    uintptr_t back;      // What that container's end was, a round ago.
    rtk_moment grown_at; // Its latest change.
    // The wider series. For NODES it is their KIN, or ALL if their kinds differ. For BYTES it is
    // the series of the block that contains them.
    struct series *within;
    struct series *told_by; // Another, whose finding explains this one.
    bool is_split;          // Of kin: some line's own count shows the growth.
    struct series *next;
} series;

typedef struct rtk_steady {
    rtk_map by_key;
    series *first, **last;
    series *everything;
    series **counted_in; // For each node of the latest round: its shape's count, or its container.
    uint32_t rounds, first_node, node_count;
    struct rtk_steady *outer;
} rtk_steady;

static rtk_steady *counting;

static series *series_of(uint64_t shape, unit measure) {
    uint64_t key = rtk_hash_pair(shape, measure) | 1, *known = rtk_map_at(&counting->by_key, key);
    if (!*known) {
        series *fresh = *counting->last = rtk_take(sizeof *fresh);
        *fresh = (series){key, measure, .next = NULL};
        counting->last = &fresh->next;
        *known = (uintptr_t)fresh;
    }
    return (series *)*known;
}

// Whether the node has become the example.
static bool add(series *it, uint64_t amount, uint32_t node) {
    it->now += amount;
    bool has_example = it->unit <= KIN && it->most && it->node >= counting->first_node;
    if (amount < it->most || has_example) return false;
    it->most = amount;
    it->node = node;
    return true;
}

static void count_list(const void *owner, const char *place, size_t count, uint32_t line) {
    uint32_t node = rtk_node_at(owner);
    series *it = series_of(rtk_hash_bytes(place, strlen(place)) + (node ? rtk_node_shape(node) : 0),
                           ENTRIES);
    if (add(it, count, node)) it->place = place, it->line = line;
}

// A container is identified by its own address, or by the shape of the block that it lies in. Its
// buffer's shape won't do, since any line may reallocate the buffer.
static void count_container(const rtk_container *found, uint32_t holder) {
    series *it = series_of(holder ? ~rtk_node_shape(holder) : found->address, BYTES);
    uint32_t node = rtk_node_at((const void *)found->block->address);
    counting->counted_in[node] = it;
    for (size_t i = 0; i < found->chunk_count; i++)
        counting->counted_in[rtk_node_at((const void *)found->chunks[i])] = it;
    if (!add(it, found->bytes, node)) return;
    it->holder = holder;
    it->grown_at.thread = 0;
    if (!found->back || !rtk_run.detailed) return;
    uintptr_t back = *(const uintptr_t *)found->back;
    rtk_stores_find(found->front && back == it->back ? found->front : found->back, &it->grown_at);
    it->back = back;
}

static void count_containers_in(uintptr_t start, uintptr_t end, uint32_t holder) {
    rtk_container found;
    for (uintptr_t at = (start + 7) & ~(uintptr_t)7; at < end; at += sizeof at) {
        if (holder && *rtk_unit_state_of(at) != RTK_UNIT_TOUCHED) continue;
        if (!rtk_container_at(at, end, &found)) continue;
        count_container(&found, holder);
        at = found.end - sizeof at; // A deque's end looks like a vector.
    }
}

static void count_containers(const rtk_thread *self, uintptr_t own_stack) {
    extern const char __data_start[], _end[];
    count_containers_in((uintptr_t)__data_start, (uintptr_t)_end, RTK_ROOT);
    for (uint32_t id = 0; id < rtk_threads_started(); id++) {
        const rtk_thread *thread = rtk_thread_with_id(id);
        uintptr_t start = thread == self                 ? own_stack
                          : thread && thread->life.alive ? thread->stack_pointer
                                                         : 0;
        if (start)
            count_containers_in(rtk_user_fibers_home_in_use(thread, start),
                                thread->stack_base + RTK_STACK_SPAN, RTK_ROOT);
    }
    for (uint32_t node = 1; node < counting->node_count; node++) {
        const rtk_heap_block *block = rtk_node_block(node);
        if (rtk_node_counts(node))
            count_containers_in(block->address, block->address + block->size, node);
    }
}

// A buffer's capacity only doubles now and then, but what is written grows with each entry.
static void count_buffer(uint32_t node, series *nodes) {
    const rtk_heap_block *block = rtk_node_block(node);
    series *it = series_of(rtk_node_shape(node), BYTES);
    size_t bytes = rtk_bytes_written(block);
    it->within = nodes;
    if (add(it, bytes, node) && bytes && rtk_run.detailed)
        rtk_stores_find(block->address + bytes - 1, &it->grown_at);
}

static void count_node(uint32_t node) {
    series *it = series_of(rtk_node_shape(node), NODES), *kin = series_of(rtk_node_kind(node), KIN);
    add(it, 1, node);
    add(kin, 1, node);
    counting->everything->now++;
    it->within = !it->within || it->within == kin ? kin : counting->everything;
    counting->counted_in[node] = it;
    if (!rtk_run.scripted) count_buffer(node, it);
}

static void compare(const rtk_steady *stretch, series *it) {
    it->streak = stretch->rounds && it->now > it->before ? it->streak + 1 : 0;
    it->calm = stretch->rounds && it->now == it->before ? it->calm + 1 : 0;
    if (it->streak <= 1) it->at_streak = it->streak ? it->before : it->now;
    it->before = it->now;
    if (it->holder && it->now) it->within = stretch->counted_in[it->holder];
}

static void count(const rtk_thread *self, uintptr_t own_stack) {
    rtk_steady *stretch = counting = self->detect.steady;
    rtk_give(stretch->counted_in, stretch->node_count * sizeof(void *));
    stretch->node_count = rtk_node_count();
    stretch->counted_in = rtk_take(stretch->node_count * sizeof(void *));
    for (series *it = stretch->first; it; it = it->next) it->now = it->most = 0;
    stretch->everything = series_of(0, ALL);
    if (!rtk_run.scripted) count_containers(self, own_stack);
    for (uint32_t node = 1; node < stretch->node_count; node++)
        if (rtk_node_counts(node) && !stretch->counted_in[node]) count_node(node);
    rtk_graph_each_list(count_list);
    for (series *it = stretch->first; it; it = it->next) compare(stretch, it);
}

void rtk_growth_begin(rtk_thread *self) {
    rtk_steady *stretch = rtk_take(sizeof *stretch);
    stretch->last = &stretch->first;
    stretch->first_node = rtk_node_count();
    stretch->outer = self->detect.steady;
    self->detect.steady = stretch;
    count(self, (uintptr_t)__builtin_frame_address(0));
}

void rtk_growth_round(rtk_thread *self) {
    if (!self->detect.steady) return;
    self->detect.steady->rounds++;
    count(self, (uintptr_t)__builtin_frame_address(0));
}

static bool is_throughout(const rtk_steady *stretch, uint32_t rounds) {
    return stretch->rounds >= FEWEST_ROUNDS && rounds >= (stretch->rounds + 1) / 2;
}

static bool has_grown(const rtk_steady *stretch, const series *it) {
    return it && is_throughout(stretch, it->streak);
}

static bool is_news(const rtk_steady *stretch, const series *it) {
    if (!has_grown(stretch, it) || it->unit == ALL) return false;
    // One line's nodes may only be taking the place of another's.
    if (it->unit == NODES) return !is_throughout(stretch, it->within->calm);
    // More blocks are more bytes too, which needs no second finding.
    if (it->unit == BYTES) return it->within == it || !has_grown(stretch, it->within);
    return true;
}

bool rtk_growth_is_seen(const rtk_thread *self) {
    for (const series *it = self->detect.steady ? self->detect.steady->first : NULL; it;
         it = it->next)
        if (is_news(self->detect.steady, it)) return true;
    return false;
}

static void explain(series *it, series *by) {
    const series *last = by;
    while (last->told_by) last = last->told_by;
    if (!it->told_by && last != it) it->told_by = by;
}

// A KIN series is reported only if none of its lines' own series is, as when the lines take turns
// to allocate.
static void fold_kin(const rtk_steady *stretch) {
    for (uint32_t node = 1; node < stretch->node_count; node++) {
        series *it = stretch->counted_in[node];
        if (!it || it->unit != NODES || !is_news(stretch, it)) continue;
        series *kin =
            (series *)rtk_map_get(&stretch->by_key, rtk_hash_pair(rtk_node_kind(node), KIN) | 1);
        if (kin) kin->is_split = true;
    }
}

// The series that would report this growth: this one, or else its KIN, or NULL.
static series *news_of(const rtk_steady *stretch, series *it) {
    if (it && it->unit == NODES && !is_news(stretch, it))
        it = it->within->is_split ? NULL : it->within;
    return is_news(stretch, it) ? it : NULL;
}

// The blocks that a growing object owns grow with it, and one finding is enough for all.
static void fold_parts(const rtk_steady *stretch, const rtk_graph *graph) {
    const rtk_edge *end = graph->edges + graph->firsts[graph->node_count];
    for (const rtk_edge *edge = graph->edges + graph->firsts[1]; edge < end; edge++) {
        if (edge->from >= stretch->node_count || edge->to >= stretch->node_count) continue;
        series *whole = stretch->counted_in[edge->from], *part = stretch->counted_in[edge->to];
        if (whole && whole->unit == BYTES) whole = whole->within;
        whole = news_of(stretch, whole), part = news_of(stretch, part);
        if (edge->is_strong && whole && whole->unit <= KIN && part && part->node == edge->to &&
            !rtk_node_name(edge->to))
            explain(part, whole);
    }
}

static void say_what(rtk_finding_record *finding, const series *it) {
    char what[RTK_MAX_NAME + 32] = "";
    if (it->node) rtk_node_describe(it->node, what, sizeof what);
    if (it->unit <= KIN) rtk_finding_say(finding, "the count of those like %s", what);
    if (it->unit == KIN) rtk_finding_say(finding, ", made in several places,");
    if (it->unit == BYTES && rtk_node_name(it->node))
        rtk_finding_say(finding, "the container %s", what);
    else if (it->unit == BYTES)
        rtk_finding_say(finding, "a container");
    if (it->unit == ENTRIES)
        rtk_finding_say(finding, "the list '%s'%s%s", it->place, it->node ? " of " : "", what);
    const char *units = it->unit == ENTRIES ? " entries" : it->unit == BYTES ? " bytes" : "";
    uint64_t rise = it->now - it->at_streak;
    rtk_finding_say(finding, " grew from %lu to %lu%s in the last %u repetitions, by %s%lu each",
                    it->at_streak, it->now, units, it->streak, rise % it->streak ? "about " : "",
                    (rise + it->streak / 2) / it->streak);
}

static void tell_holder(rtk_finding_record *finding, const rtk_graph *graph, const rtk_edge **paths,
                        uint32_t node) {
    if (rtk_path_add_sites(finding, paths, RTK_ROOT, node)) return;
    if (!rtk_node_counts(node)) {
        rtk_finding_say(finding,
                        "; it was freed after the last repetition, so its holder is unknown");
        return;
    }
    rtk_finding_say(finding, "; no root owns it, and it has not been freed");
    rtk_node_add_undropped(finding, node);
    for (const rtk_edge *edge = graph->edges;
         edge < graph->edges + graph->firsts[graph->node_count]; edge++)
        if (edge->to == node && finding->site_count < RTK_MAX_SITES / 2)
            rtk_edge_add_site(finding, edge);
}

static bool report(const series *it, const rtk_graph *graph, const rtk_edge **paths,
                   const rtk_moment *end) {
    rtk_name name = it->unit == ENTRIES ? rtk_name_of(it->place) : rtk_node_name(it->node);
    // A stale copy of a container's words is no second container.
    uint64_t key = it->unit == BYTES ? rtk_node_shape(it->node) : it->key;
    rtk_finding_record *finding = rtk_finding_open(RTK_GROWTH, name, key);
    if (!finding) return false;
    say_what(finding, it);
    if (it->unit == ENTRIES)
        rtk_finding_add_line(finding, "grew", it->line, "the latest `append`");
    else
        rtk_finding_add_site(finding, "made", rtk_node_made_at(it->node), NULL);
    rtk_finding_add_site(finding, "grew", &it->grown_at, "its latest change");
    if (paths && it->node) tell_holder(finding, graph, paths, it->node);
    rtk_finding_add_site(finding, "steady", end, NULL);
    rtk_finding_send(finding);
    return true;
}

static bool is_sought(void) {
    return !(rtk_run.request->ignored & RTK_VERDICT_BIT(RTK_GROWTH));
}

void rtk_growth_end(rtk_thread *self, const rtk_thread *const *threads, uintptr_t pc) {
    const rtk_steady *stretch = self->detect.steady;
    if (!stretch) return;
    if (stretch->rounds < FEWEST_ROUNDS && is_sought())
        rtk_run_give_up("a steady stretch needs %d repetitions to show growth, and had %u%s",
                        FEWEST_ROUNDS, stretch->rounds,
                        rtk_run.scripted ? "" : " on the thread that began it");
    bool is_seen = rtk_growth_is_seen(self), reported = false;
    self->detect.steady = stretch->outer;
    if (!is_seen) return;

    rtk_graph graph = rtk_graph_build(threads);
    const rtk_edge **paths = rtk_run.detailed ? rtk_graph_paths(&graph, RTK_ROOT) : NULL;
    fold_kin(stretch);
    if (!rtk_run.scripted) fold_parts(stretch, &graph);
    rtk_moment now = rtk_moment_of(self, pc);
    for (unit kind = NODES; kind <= BYTES; kind++)
        for (const series *it = stretch->first; it; it = it->next)
            if (it->unit == kind && !it->told_by && !it->is_split && is_news(stretch, it))
                reported |= report(it, &graph, paths, &now);
    if (reported) rtk_run_end(RTK_ENDED_BY_FINDING, RTK_GROWTH);
}

void rtk_growth_require_ended(const rtk_thread *const *threads) {
    for (; *threads && is_sought(); threads++)
        if ((*threads)->detect.steady)
            rtk_run_give_up("the run ended inside a steady stretch of the thread '%s'%s",
                            rtk_name_text((*threads)->name),
                            rtk_run.scripted ? "" : ", which never called rtk_probe_steady_end");
}
