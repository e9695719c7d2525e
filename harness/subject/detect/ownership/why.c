// why.c: an object's life, and for one that is still alive, its holders and what holds them.
#include "subject/detect/ownership/why.h"

#include <string.h>

#include "subject/base/format.h"
#include "subject/detect/ownership/graph.h"
#include "subject/run/elapsed.h"
#include "subject/run/heap.h"
#include "subject/run/modules.h"
#include "subject/run/objects.h"
#include "subject/run/site.h"
#include "subject/run/thread_table.h"

// Of a long lifetime, only this many of the first and last steps are reported.
enum { KEPT_AT_EACH_END = 32, MOST_HOLDERS = 3 * RTK_MAX_SITES };
// Folding a repeated group removes steps from the end, so the ring keeps more than it reports.
enum { LONGEST_REPEAT = 8, ROOM_AT_END = KEPT_AT_EACH_END + 2 * LONGEST_REPEAT };

typedef struct happening {
    rtk_name role, place;
    rtk_moment at;
    uint64_t times; // More than 1 in a group of steps that came again and again.
    uint32_t last_frame, group_size;
} happening;

static struct {
    uint32_t object;
    uintptr_t address; // Inverted, or the leak check would take it for a pointer to the object.
    happening *life;
    uint64_t count;
    rtk_finding_record *paragraph;
} asked;

static void answer(void);

void rtk_why_adopt(uint32_t object, const void *address) {
    const char *name = rtk_name_text(rtk_object_get(object)->name);
    if (!rtk_run.request->why[0] || strncmp(name, rtk_run.request->why, RTK_MAX_NAME) != 0) return;
    asked.object = object;
    asked.address = ~(uintptr_t)address;
    asked.life = rtk_take(sizeof *asked.life * (KEPT_AT_EACH_END + ROOM_AT_END));
    rtk_run_on_end(answer);
}

static happening *happening_at(uint64_t index) {
    return &asked.life[index < KEPT_AT_EACH_END ? index : KEPT_AT_EACH_END + index % ROOM_AT_END];
}

// Whether the latest `size` steps repeat the group before them.
static bool repeats(uint32_t size) {
    if (asked.count < 2 * (uint64_t)size) return false;
    for (uint64_t i = asked.count - size; i < asked.count; i++) {
        const happening *then = happening_at(i - size), *now = happening_at(i);
        if (now->times > 1 || (then->times > 1 && then->group_size != size) ||
            then->times != happening_at(asked.count - size - 1)->times || then->role != now->role ||
            then->place != now->place || then->at.thread != now->at.thread ||
            then->at.site != now->at.site)
            return false;
    }
    return true;
}

static void add_step(rtk_name role, rtk_name place, rtk_moment at) {
    *happening_at(asked.count++) = (happening){role, place, at, .times = 1};
    uint32_t size = 1;
    while (size <= LONGEST_REPEAT && !repeats(size)) size++;
    if (size > LONGEST_REPEAT) return;
    asked.count -= size;
    for (uint64_t i = asked.count - size; i < asked.count; i++) {
        happening *it = happening_at(i);
        it->times++;
        it->group_size = size;
        it->last_frame = happening_at(i + size)->at.frame;
    }
}

void rtk_why_note(const rtk_thread *thread, uint32_t object, const char *role, const char *place,
                  uintptr_t pc) {
    if (object && object == asked.object)
        add_step(rtk_name_of(role), rtk_name_of(place), rtk_moment_of(thread, pc));
}

static void send(void) {
    rtk_finding_record *it = asked.paragraph;
    if (it)
        rtk_run_send(RTK_RECORD_WHY, it,
                     offsetof(rtk_finding_record, sites) + it->site_count * sizeof *it->sites);
    asked.paragraph = NULL;
}

static rtk_finding_record *begin(const char *heading) {
    send();
    rtk_finding_record *it = asked.paragraph = rtk_take(sizeof *it);
    const char *name = rtk_name_text(rtk_object_get(asked.object)->name);
    it->frame = rtk_elapsed.frame;
    rtk_format(it->object, sizeof it->object, "%s", name);
    rtk_finding_say(it, "'%s' %s", name, heading);
    return it;
}

static rtk_finding_record *with_room(void) {
    return asked.paragraph->site_count < RTK_MAX_SITES ? asked.paragraph : begin("(continued)");
}

static void tell_step(const happening *it) {
    char by[RTK_MAX_NAME] = "", note[RTK_MAX_NAME];
    rtk_moment at = it->at;
    if (it->place)
        rtk_format(by, sizeof by, "by '%s'%s", rtk_name_text(it->place), it->times > 1 ? ", " : "");
    if (it->times == 1) {
        rtk_format(note, sizeof note, "%s", by);
    } else if (it->last_frame == at.frame) {
        rtk_format(note, sizeof note, "%s%lu times", by, it->times);
    } else {
        rtk_format(note, sizeof note, "%s%lu times in frames %u to %u", by, it->times, at.frame,
                   it->last_frame);
        at.frame = RTK_FRAME_UNKNOWN;
    }
    rtk_finding_add_site(with_room(), rtk_name_text(it->role), &at, note[0] ? note : NULL);
}

static void tell_life(bool is_alive) {
    begin(is_alive ? "was still alive when the run ended" : "has been freed");
    uint64_t left_out = asked.count > 2 * KEPT_AT_EACH_END ? asked.count - 2 * KEPT_AT_EACH_END : 0;
    if (left_out)
        rtk_finding_say(asked.paragraph, "; %lu steps in the middle of its life are left out",
                        left_out);
    for (uint64_t i = 0; i < asked.count; i += i + 1 == KEPT_AT_EACH_END ? left_out + 1 : 1)
        tell_step(happening_at(i));
}

static void tell_holders(const rtk_graph *graph, uint32_t node) {
    const rtk_edge *end = graph->edges + graph->firsts[graph->node_count];
    uint32_t count = 0, told = 0;
    for (const rtk_edge *edge = graph->edges; edge < end; edge++) count += edge->to == node;
    if (!count) {
        begin("has no holder in a variable, an object or the collection");
        return;
    }
    rtk_finding_say(begin("has"), " %u reference%s to it", count, count == 1 ? "" : "s");
    for (const rtk_edge *edge = graph->edges; edge < end && told < MOST_HOLDERS; edge++)
        if (edge->to == node && ++told) rtk_edge_add_site(with_room(), edge);
}

static void tell_path(const rtk_graph *graph, uint32_t node) {
    const rtk_edge **paths = rtk_graph_paths(graph, RTK_ROOT);
    if (paths[node]) {
        rtk_path_add_sites(begin("is kept alive from a root, by this path"), paths, RTK_ROOT, node);
        return;
    }
    paths = rtk_graph_paths(graph, node);
    if (paths[node])
        rtk_path_add_sites(begin("has no path from a root, but lies on a cycle"), paths, node,
                           node);
    else
        begin("has no path from a root");
}

static void answer(void) {
    const rtk_thread *const *threads = rtk_threads_list();
    const rtk_object *object = rtk_object_get(asked.object);
    const rtk_heap_block *block = rtk_heap_block_before(~asked.address);
    bool is_gone =
        block && (block->freed || rtk_object_at((const void *)~asked.address) != asked.object);
    if (is_gone && block->freed && !object->freed_at.thread)
        add_step(rtk_name_of("freed"), 0, block->freed_at);
    rtk_modules_send();
    tell_life(!is_gone && !object->freed_at.thread);
    uint32_t node = rtk_node_at((const void *)~asked.address);
    if (node && !is_gone && !object->freed_at.thread) {
        rtk_graph graph = rtk_graph_build(threads);
        tell_holders(&graph, node);
        tell_path(&graph, node);
    }
    send();
}
