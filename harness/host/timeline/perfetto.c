// perfetto.c: a timeline in the Trace Event format. Each cell is written as a millisecond, so the
// viewer's ruler reads as `seq`; virtual time is among each event's arguments.
#include <inttypes.h>

#include "host/base/json.h"
#include "host/timeline/timeline.h"

enum { CELL_US = 1000, SITE_US = CELL_US / (RTK_MAX_SITES + 2) };
enum { THREADS_PID = 1, OBJECTS_PID = 2 };
// Perfetto takes thread 0 for the idle thread, and one with its process's id for the main one.
enum { FRAMES_TID = 10, FIRST_LANE_TID = 11 };

typedef struct entry {
    const char *phase, *category, *name;
    uint64_t pid, tid, ts_us, dur_us, id; // The last two are left out if 0.
} entry;

// Leaves the entry's arguments open.
static void begin(rtk_json *json, entry it) {
    rtk_json_begin_object(json, NULL);
    rtk_json_string(json, "ph", it.phase);
    if (it.category) rtk_json_string(json, "cat", it.category);
    rtk_json_string(json, "name", it.name);
    rtk_json_number(json, "pid", it.pid);
    rtk_json_number(json, "tid", it.tid);
    rtk_json_number(json, "ts", it.ts_us);
    if (it.dur_us) rtk_json_number(json, "dur", it.dur_us);
    if (it.id) rtk_json_number(json, "id", it.id);
    // Otherwise a flow ends at the next slice, not at the one that it is in.
    if (it.phase[0] == 'f') rtk_json_string(json, "bp", "e");
    rtk_json_begin_object(json, "args");
}

static void end(rtk_json *json) {
    rtk_json_end_object(json);
    rtk_json_end_object(json);
}

static void put_name(rtk_json *json, uint64_t pid, uint64_t tid, const char *name) {
    begin(json, (entry){"M", .name = tid ? "thread_name" : "process_name", .pid = pid, .tid = tid});
    rtk_json_string(json, "name", name);
    end(json);
}

static void put_tracks(const rtk_timeline *timeline, rtk_json *json) {
    put_name(json, THREADS_PID, 0, timeline->run->target.path);
    put_name(json, OBJECTS_PID, 0, "objects");
    put_name(json, THREADS_PID, FRAMES_TID, "frames");
    for (size_t i = 0; i < timeline->lanes.strings.count; i++)
        put_name(json, THREADS_PID, FIRST_LANE_TID + i, timeline->lanes.strings.items[i]);
}

static void put_frames(const rtk_timeline *timeline, rtk_json *json) {
    const rtk_trace_row *rows = rtk_trace_rows(timeline->trace);
    for (size_t i = 0, after; i < timeline->events.count; i = after) {
        after = rtk_trace_frame_end(timeline->trace, i, rows[i].frame);
        char name[32];
        snprintf(name, sizeof name, "frame %" PRIu32, rows[i].frame);
        begin(json, (entry){"X", "frame", name, THREADS_PID, FRAMES_TID, (i + 1) * CELL_US,
                            .dur_us = (after - i) * CELL_US});
        rtk_json_number(json, "time_ns", timeline->events.items[i].time_ns);
        end(json);
    }
}

static void put_events(const rtk_timeline *timeline, rtk_json *json) {
    const rtk_trace_row *rows = rtk_trace_rows(timeline->trace);
    rtk_text name = {0};
    for (size_t i = 0; i < timeline->events.count; i++) {
        if (!rtk_timeline_shows(timeline, rows[i].words[RTK_WORD_OBJECT])) continue;
        rtk_trace_event event = rtk_trace_at(timeline->trace, i);
        const rtk_timeline_event *place = &timeline->events.items[i];
        name.size = 0;
        rtk_text_printf(&name, "%s%s%s", event.event, event.object[0] ? " " : "", event.object);
        begin(json, (entry){"X", "event", rtk_text_string(&name), THREADS_PID,
                            FIRST_LANE_TID + place->lane, (i + 1) * CELL_US,
                            .dur_us = (place->last_seq - i) * CELL_US});
        rtk_json_number(json, "seq", i + 1);
        rtk_json_number(json, "frame", event.frame);
        rtk_json_number(json, "time_ns", place->time_ns);
        if (event.object[0]) rtk_json_string(json, "object", event.object);
        if (event.detail[0]) rtk_json_string(json, "detail", event.detail);
        end(json);
    }
    rtk_text_free(&name);
}

static void put_lives(const rtk_timeline *timeline, rtk_json *json) {
    for (size_t i = 0; i < timeline->lives.count; i++) {
        const rtk_timeline_life *life = &timeline->lives.items[i];
        const char *name = rtk_trace_word(timeline->trace, life->name);
        entry it = {"b", "life", name, OBJECTS_PID, OBJECTS_PID, .id = i + 1};
        it.ts_us = life->created_seq * CELL_US;
        begin(json, it);
        rtk_json_bool(json, "freed", life->freed_seq != 0);
        end(json);
        it.phase = "e";
        it.ts_us = ((life->freed_seq ? life->freed_seq : timeline->events.count + 1) + 1) * CELL_US;
        begin(json, it);
        end(json);
    }
}

static void put_site(const rtk_timeline *timeline, const rtk_finding *finding, const rtk_site *site,
                     const rtk_timeline_mark *mark, uint64_t ts_us, rtk_json *json) {
    rtk_text name = {0};
    rtk_text_printf(&name, "%s: %s", rtk_verdict_name(finding->kind), site->role);
    begin(json, (entry){"X", "finding", name.bytes, THREADS_PID, FIRST_LANE_TID + mark->lane, ts_us,
                        .dur_us = SITE_US});
    rtk_text_free(&name);
    rtk_json_string(json, "message", finding->message);
    rtk_json_string(json, "object", finding->object);
    rtk_json_string(json, "file", site->line ? timeline->run->target.path : site->native.file);
    rtk_json_optional_number(json, "line", site->line ? site->line : site->native.line, 0);
    rtk_json_string(json, "function", site->native.function);
    rtk_json_string(json, "note", site->note);
    rtk_json_number(json, "earliest_seq", mark->earliest_seq);
    rtk_json_number(json, "latest_seq", mark->latest_seq);
    end(json);
}

// A site lies wholly within a cell, so that slices on a thread always nest.
static uint64_t site_start_us(const rtk_timeline_mark *marks, size_t index) {
    return marks[index].seq * CELL_US + (index + 1) * SITE_US;
}

static void put_arrow(const rtk_finding *finding, const rtk_timeline_mark *marks, size_t to,
                      uint64_t id, rtk_json *json) {
    bool forwards = site_start_us(marks, to - 1) < site_start_us(marks, to);
    size_t ends[] = {forwards ? to - 1 : to, forwards ? to : to - 1};
    for (size_t i = 0; i < 2; i++) {
        begin(json, (entry){i ? "f" : "s", "finding", rtk_verdict_name(finding->kind), THREADS_PID,
                            FIRST_LANE_TID + marks[ends[i]].lane, site_start_us(marks, ends[i]) + 1,
                            .id = id});
        end(json);
    }
}

static void put_findings(const rtk_timeline *timeline, rtk_json *json) {
    for (size_t f = 0, first = 0; f < timeline->run->findings.count; f++) {
        const rtk_finding *finding = &timeline->run->findings.items[f];
        for (size_t i = 0; i < finding->site_count; i++) {
            const rtk_timeline_mark *marks = timeline->marks.items + first;
            put_site(timeline, finding, &finding->sites[i], &marks[i], site_start_us(marks, i),
                     json);
            if (i) put_arrow(finding, marks, i, first + i, json);
        }
        first += finding->site_count;
    }
}

void rtk_timeline_perfetto(const rtk_timeline *timeline, FILE *out) {
    rtk_json json = {.out = out};
    rtk_json_begin_object(&json, NULL);
    rtk_json_begin_array(&json, "traceEvents");
    put_tracks(timeline, &json);
    put_frames(timeline, &json);
    put_events(timeline, &json);
    put_lives(timeline, &json);
    put_findings(timeline, &json);
    rtk_json_end_array(&json);
    rtk_json_begin_object(&json, "otherData");
    rtk_json_string(&json, "verdict", rtk_verdict_name(timeline->run->verdict));
    rtk_json_string(&json, "trace_hash", timeline->run->trace_hash);
    rtk_json_end_object(&json);
    rtk_json_end_object(&json);
}
