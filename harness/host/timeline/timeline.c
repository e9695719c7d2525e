// timeline.c: works out lanes, the reach of each callback, and lives, from the events alone.
#include "host/timeline/timeline.h"

#include <assert.h>
#include <string.h>

#include "host/report/collect.h"

rtk_timeline *rtk_timeline_create(const rtk_run_result *run, const rtk_turns *turns,
                                  const char *object) {
    rtk_timeline *timeline = rtk_alloc(sizeof *timeline);
    *timeline =
        (rtk_timeline){.run = run, .turns = turns, .object = object, .trace = rtk_trace_create()};
    rtk_timeline_lane(timeline, "main");
    return timeline;
}

void rtk_timeline_free(rtk_timeline *timeline) {
    if (!timeline) return;
    rtk_trace_free(timeline->trace);
    free(timeline->events.items);
    free(timeline->lives.items);
    free(timeline->marks.items);
    rtk_intern_free(&timeline->lanes);
    rtk_arena_free(&timeline->arena);
    free(timeline);
}

uint32_t rtk_timeline_lane(rtk_timeline *timeline, const char *thread) {
    return rtk_intern_add(&timeline->lanes, &timeline->arena, thread, strlen(thread));
}

bool rtk_timeline_shows(const rtk_timeline *timeline, uint32_t object_word) {
    return !timeline->object ||
           strcmp(rtk_trace_word(timeline->trace, object_word), timeline->object) == 0;
}

void rtk_timeline_add(rtk_timeline *timeline, const rtk_event *event) {
    rtk_trace_event line = rtk_trace_event_of(event);
    rtk_trace_add(timeline->trace, &line);
    uint32_t lane = rtk_timeline_lane(timeline, event->thread);
    RTK_PUSH(&timeline->events, (rtk_timeline_event){event->time_ns, event->seq, lane, 0});
}

void rtk_timeline_set_kind(rtk_timeline *timeline, uint64_t seq, const char *kind) {
    assert(seq >= 1 && seq <= timeline->events.count);
    timeline->events.items[seq - 1].kind =
        rtk_trace_intern(timeline->trace, kind, strlen(kind)) + 1;
}

// A callback's return isn't logged. So, going backwards, each event is extended over the deeper
// events that follow it on its thread.
static void nest(rtk_timeline *timeline) {
    const rtk_trace_row *rows = rtk_trace_rows(timeline->trace);
    size_t lane_count = timeline->lanes.strings.count;
    RTK_ARRAY(size_t) *stacks = rtk_alloc(lane_count * sizeof *stacks);
    for (size_t i = timeline->events.count; i-- > 0;) {
        rtk_timeline_event *event = &timeline->events.items[i];
        __typeof__(stacks) later = &stacks[event->lane];
        while (later->count && rows[later->items[later->count - 1]].depth > rows[i].depth)
            event->last_seq = timeline->events.items[later->items[--later->count]].last_seq;
        RTK_PUSH(later, i);
    }
    for (size_t lane = 0; lane < lane_count; lane++) free(stacks[lane].items);
    free(stacks);
}

static void find_lives(rtk_timeline *timeline) {
    rtk_trace *trace = timeline->trace;
    uint32_t made = rtk_trace_intern(trace, "new", 3), freed = rtk_trace_intern(trace, "free", 4);
    uint32_t nothing = rtk_trace_intern(trace, "", 0);
    size_t *open_life = rtk_alloc(rtk_trace_word_count(trace) * sizeof *open_life); // From 1.
    const rtk_trace_row *rows = rtk_trace_rows(trace);
    for (size_t i = 0; i < timeline->events.count; i++) {
        uint32_t event = rows[i].words[RTK_WORD_EVENT], name = rows[i].words[RTK_WORD_OBJECT];
        if (event == made && name != nothing && rtk_timeline_shows(timeline, name)) {
            uint32_t kind = timeline->events.items[i].kind;
            RTK_PUSH(&timeline->lives,
                     (rtk_timeline_life){name, kind ? kind - 1 : nothing, i + 1, 0});
            open_life[name] = timeline->lives.count;
        } else if (event == freed && open_life[name]) {
            timeline->lives.items[open_life[name] - 1].freed_seq = i + 1;
            open_life[name] = 0;
        }
    }
    free(open_life);
}

// A program's `free` logs nothing unless a probe does, but a finding may have seen it.
static void end_life(rtk_timeline *timeline, const char *object, uint64_t seq) {
    for (size_t i = 0; object && i < timeline->lives.count; i++) {
        rtk_timeline_life *life = &timeline->lives.items[i];
        bool open = !life->freed_seq && life->created_seq <= seq;
        if (open && strcmp(rtk_trace_word(timeline->trace, life->name), object) == 0)
            life->freed_seq = seq;
    }
}

void rtk_timeline_finish(rtk_timeline *timeline) {
    nest(timeline);
    find_lives(timeline);
    const rtk_turns *turns = timeline->turns;
    for (size_t i = 0; i < turns->all.count; i++) {
        rtk_timeline_lane(timeline, rtk_turn_name(turns, turns->all.items[i].thread));
        rtk_timeline_lane(timeline, rtk_turn_name(turns, turns->all.items[i].next));
    }
    for (size_t f = 0; f < timeline->run->findings.count; f++) {
        const rtk_finding *finding = &timeline->run->findings.items[f];
        size_t first = timeline->marks.count;
        rtk_timeline_place_sites(timeline, finding);
        for (size_t i = 0; i < finding->site_count; i++)
            if (strcmp(finding->sites[i].role, "freed") == 0)
                end_life(timeline, finding->object, timeline->marks.items[first + i].seq);
    }
}
